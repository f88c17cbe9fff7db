"""One attempt at one delivery. Nothing here touches the database or blocks the loop."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from typing import Any

from incidents.notifications.models import Delivery
from incidents.notifications.outbox import stable_key
from incidents.notifications.wording import BY_AI
from policies.base.text import shorten
from policies.channels import mail, markup, webhook
from policies.channels.message import Kind, Message, Undelivered
from policies.channels.models import Channel, apprise_services
from policies.privacy.logs import scrub

log = logging.getLogger(__name__)

SECONDS = 20
LONGEST_TEXT = 6000
_masking = ThreadPoolExecutor(1, "masking")
_blocking = ThreadPoolExecutor(256, "delivery")  # threads start only when all the others are busy


async def attempt(delivery: Delivery) -> Undelivered | None:
    """Returns what went wrong. The delivery needs its project and its channel loaded."""
    try:
        message = await _on(_masking, _message, delivery)
        async with asyncio.timeout(SECONDS):
            await _send(delivery, message)
    except Undelivered as failure:
        return failure
    except TimeoutError:
        return Undelivered(f"There was no answer within {SECONDS} seconds.")
    except Exception as error:
        log.error("Delivery %s broke off with %s", delivery.pk, type(error).__name__)  # its words may hold the URL
        return Undelivered(f"It broke off ({type(error).__name__}).")
    return None


async def warm_up_apprise() -> None:
    await _on(_blocking, lambda: apprise_services().load())


async def _send(delivery: Delivery, message: Message) -> None:
    channel = delivery.channel
    if channel is None:
        await _on(_blocking, mail.send, delivery.addresses, message)
    elif not channel.enabled:
        raise Undelivered("It is switched off.", final=True)
    elif channel.is_webhook:
        await webhook.post(channel.url, channel.secret, message)
    else:
        await _on(_blocking, _through_apprise, channel, message)


def _through_apprise(channel: Channel, message: Message) -> None:
    apprise_services().send(channel.url, message, channel.pages)


def _message(delivery: Delivery) -> Message:
    about_the_incident = delivery.kind in (Kind.PAGE, Kind.NOTE, Kind.RESOLUTION)
    bare = Message(
        key=delivery.key,
        thread=stable_key("incident", delivery.incident_id) if about_the_incident else delivery.key,
        kind=delivery.kind,
        project=delivery.project.slug,
        title=f"A {delivery.kind} from Firstwatch",
        text="Its text could not be checked for credentials, and is left out.",
        link=delivery.link,
        severity=delivery.severity,
        incident=delivery.incident_id,
    )
    try:
        title, text = _cleaned(delivery.title, 250), _cleaned(delivery.text, LONGEST_TEXT)
        items = [item | {"title": _cleaned(item["title"], 120)} for item in delivery.items]
    except Exception:
        log.exception("Delivery %s could not be masked", delivery.pk)
        return bare  # the page must still go
    if delivery.kind == Kind.MESSAGE or BY_AI in delivery.text:
        title, text = markup.without_links(title), markup.without_links(text)
    return replace(bare, title=" ".join(title.split()), text=text, items=items)


def _cleaned(text: str, limit: int) -> str:
    return shorten(scrub(text), limit)


async def _on(threads: Executor, function: Callable[..., Any], *args: Any) -> Any:
    return await asyncio.get_running_loop().run_in_executor(threads, function, *args)
