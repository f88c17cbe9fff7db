"""Puts messages in the outbox. This only writes rows, in the caller's transaction; the clock sends them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.crypto import salted_hmac

from incidents.models import Incident
from incidents.notifications.models import Delivery
from policies.base.text import shorten, storable
from policies.channels.message import Kind
from policies.channels.models import Channel, Roster
from policies.models import Project
from policies.severity import Severity

MOST_STORED = 50_000  # characters; far more than is sent, since a message is cut only after it has been masked


@dataclass(frozen=True)
class Recipient:
    name: str
    route: str
    channel_id: int | None = None
    addresses: tuple[str, ...] = ()


def recipients(
    channel: Channel | None = None, roster: Roster | None = None, users: Iterable[User] = ()
) -> list[Recipient]:
    found = []
    if channel:
        found.append(Recipient(f"the channel {channel}", f"channel:{channel.pk}", channel.pk))
    if roster:
        found.append(Recipient(f"the roster {roster}", f"roster:{roster.pk}", None, tuple(roster.addresses())))
    if mailable := [user for user in users if user.email and user.is_active]:
        names = ", ".join(sorted(user.username for user in mailable))
        found.append(Recipient(names, "users", None, tuple(sorted({user.email for user in mailable}))))
    return found


def send(
    project: Project,
    *,
    key: str,
    title: str,
    text: str,
    link: str,
    channel: Channel | None = None,
    roster: Roster | None = None,
    users: Iterable[User] = (),
    incident: Incident | None = None,
) -> None:
    """A second call with the same `key` adds nothing. `link` may be a path. The outcome goes on the timeline."""
    put(
        draft(project.pk, to, Kind.MESSAGE, key, incident, title=title, text=text, link=link)
        for to in recipients(channel, roster, users)
    )


def draft(
    project_id: int,
    to: Recipient,
    kind: Kind,
    key: str,
    incident: Incident | None,
    *,
    title: str,
    text: str,
    link: str,
    **more: Any,
) -> Delivery:
    return Delivery(
        project_id=project_id,
        key=stable_key(project_id, kind, key, to.route),
        kind=kind,
        incident_id=incident.pk if incident else None,
        recipient=shorten(to.name, 255),
        route=to.route,
        channel_id=to.channel_id,
        addresses=list(to.addresses),
        title=storable(title[:MOST_STORED]),
        text=storable(text[:MOST_STORED]),
        link=absolute(link),
        **{"severity": incident.severity if incident else Severity.MEDIUM} | more,
    )


def put(drafts: Iterable[Delivery]) -> None:
    Delivery.objects.bulk_create(drafts, ignore_conflicts=True)


def stable_key(*parts: object) -> str:
    """Differs between installations, which may share a receiver."""
    return salted_hmac("firstwatch.delivery", "\n".join(map(str, parts)), algorithm="sha256").hexdigest()[:32]


def absolute(link: str) -> str:
    return f"{settings.LINK_BASE}{link}" if link.startswith("/") else link
