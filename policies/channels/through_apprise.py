"""Chat and paging services, through Apprise. Loaded on first use. It blocks, so call it on a thread."""

import logging
import sys
import threading
from functools import partial
from typing import Any

import apprise
import re2
from django.core.exceptions import ValidationError

from policies import outbound
from policies.base.text import shorten
from policies.channels import markup
from policies.channels.message import Kind, Message, Undelivered
from policies.severity import Severity

# A URL may name a template or a key file. It may read neither this machine's files nor another address.
_ASSET = apprise.AppriseAsset(allow_path="", allow_url="", image_url_mask="", image_url_logo="", app_id="Firstwatch")
# These render as Markdown what Apprise takes for plain text.
_MARKDOWN_ANYWAY = ("Discord", "Guilded", "Mattermost")
_sending = threading.local()


def validate(url: str) -> None:
    try:
        _service(url)
    except Undelivered as error:
        raise ValidationError({"url": str(error)}) from None


def load() -> None:
    """Apprise imports its services when it meets its first URL."""
    _service("json://localhost")


def send(url: str, message: Message, paging: bool) -> None:
    service = _service(url)
    service.redirects = False
    if service.service_name == "Pager Duty":
        service.dedup, service.click = message.thread, message.link
        service.action = "resolve" if message.kind == Kind.RESOLUTION else "trigger"
    title, body = _worded(service, message)
    _sending.causes, _sending.refusal = [], None
    try:
        if service.notify(
            title=title, body=body, notify_type=_tone(message, paging), body_format="text", overflow="truncate"
        ):
            return
    except outbound.Refused:
        pass
    finally:
        causes, _sending.causes = _sending.causes, None
    if _sending.refusal:
        raise Undelivered(str(_sending.refusal), final=True)
    # Apprise's own words may hold part of the URL, so only the status is taken from them.
    status = re2.search(r"error=(\d{3})\b", " ".join(causes))
    raise Undelivered(f"{service.service_name} {f'answered {status[1]}' if status else 'did not take the message'}.")


def _service(url: str) -> Any:
    service = apprise.Apprise.instantiate(url, asset=_ASSET)
    if service is None:
        raise Undelivered("Apprise cannot read this URL. For a plain address, choose the kind webhook.", final=True)
    # The others run programs, write to this machine, or dial from threads that the guard does not watch.
    own = [kind for kind in type(service).__mro__ if kind not in apprise.NotifyBase.__mro__]
    uses = {name for kind in own for name in vars(sys.modules[kind.__module__])}
    if "requests" not in uses or uses & {"socket", "subprocess"}:
        raise Undelivered(f"{service.service_name} is not reached over HTTP, so it cannot be a channel.", final=True)
    return service


def _worded(service: Any, message: Message) -> tuple[str, str]:
    escape = service.service_name in _MARKDOWN_ANYWAY and service.resolve_format("text") == "text"
    inert = partial(markup.for_chat, escape_markdown=escape)
    # The link goes first, and the title leaves it room, as a service cuts a long message from the end.
    title = shorten(inert(message.title), max(40, service.body_maxlen - len(message.link) - 8))
    lines = [f"{inert(item['title'])} {item['link']}" for item in message.items]
    return title, "\n".join(filter(None, [message.link, inert(message.text), *lines]))


def _tone(message: Message, paging: bool) -> str:
    if message.kind == Kind.RESOLUTION:
        return "success"
    if message.kind in (Kind.PAGE, Kind.DIGEST):
        return "failure" if message.severity <= Severity.HIGH else "warning"
    return "warning" if paging else "info"


def _guard(event: str, arguments: tuple[Any, ...]) -> None:
    """Sees each address just before a socket dials it, whichever library made the socket."""
    if event == "socket.connect" and getattr(_sending, "causes", None) is not None:
        try:
            outbound.check_address(arguments[1][0])
        except outbound.Refused as refusal:
            _sending.refusal = refusal
            raise


class _Causes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (causes := getattr(_sending, "causes", None)) is not None:
            causes.append(record.getMessage())


sys.addaudithook(_guard)
logging.getLogger("apprise").addHandler(_Causes())
logging.getLogger("apprise").propagate = False  # what it logs may hold a channel's URL
