"""Claims deliveries and records what became of them. Each function is one transaction, for one project."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef
from django.utils import timezone

from incidents.models import Entry
from incidents.notifications import digests
from incidents.notifications.models import Delivery
from policies.base import rows
from policies.base.db import lock
from policies.channels.message import FOLLOW_UPS, Kind, Undelivered
from policies.channels.models import Channel
from policies.models import Project

LEASE = timedelta(seconds=45)  # well over the time that an attempt may take
RETRY_SECONDS = (5, 15, 30, 60, 120, 300, 600, 900, 1800)
# How many go to one recipient at once. Mail and Apprise take a thread each.
WEBHOOKS_AT_ONCE, OTHERS_AT_ONCE = 200, 8

Status = Delivery.Status
Route = tuple[int, str, int | None, str | None]  # project, route, channel and its kind
Outcome = tuple[Delivery, Undelivered | None]
_STATE = ("status", "attempts", "error", "due_at", "tried_at")
_SUBJECTS: dict[str, str] = {Kind.PAGE: "the page", Kind.NOTE: "the note", Kind.RESOLUTION: "the resolution"}


def routes_due() -> set[Route]:
    due = Delivery.objects.filter(due_at__lte=timezone.now()).order_by()
    return set(due.values_list("project", "route", "channel", "channel__kind").distinct())


def route_of(delivery: Delivery) -> Route:
    return delivery.project_id, delivery.route, delivery.channel_id, getattr(delivery.channel, "kind", None)


def most_at_once(route: Route) -> int:
    return WEBHOOKS_AT_ONCE if route[3] == Channel.Kind.WEBHOOK else OTHERS_AT_ONCE


def claim(route: Route, room: int) -> list[Delivery]:
    """One recipient's worst due deliveries. The lock keeps another worker from claiming them too."""
    project_id, name, channel_id, _ = route
    lock("incidents", project_id)
    now, project = timezone.now(), Project.objects.get(pk=project_id)
    channel = Channel.objects.filter(pk=channel_id).first() if channel_id else None
    due = Delivery.objects.filter(due_at__lte=now, project=project, route=name)
    if abandoned := list(due.filter(status=Status.SENDING)[:room]):
        record(project_id, [(one, Undelivered("The worker stopped while it was sending.")) for one in abandoned])
    pending = due.filter(status=Status.PENDING)
    _keep_follow_ups_behind(pending, now)
    if channel:
        digests.make_if_due(project, channel, due)
        pending = pending if channel.pages else digests.within_rate(channel, pending, now)
    claimed = list(pending.order_by("severity", "pk")[:room])
    for one in claimed:
        one.project, one.channel = project, channel
        one.status, one.attempts, one.tried_at, one.due_at = Status.SENDING, one.attempts + 1, now, now + LEASE
    rows.update(claimed, _STATE)
    return claimed


def record(project_id: int, outcomes: list[Outcome]) -> None:
    lock("incidents", project_id)
    failures = {(delivery.pk, delivery.attempts): failure for delivery, failure in outcomes}
    stored = Delivery.objects.filter(pk__in=[pk for pk, _ in failures], status=Status.SENDING).order_by("pk")
    ours = [one for one in stored.defer("text", "addresses", "items") if (one.pk, one.attempts) in failures]
    lines: list[tuple[int | None, str]] = []
    for one in ours:
        _settle(one, failures[one.pk, one.attempts])
        if one.status == Status.PENDING and one.attempts > 1:
            continue  # the timeline has the first failure and the last
        if one.kind != Kind.DIGEST:
            lines.append((one.incident_id, _line(one, one.kind)))
            continue
        lines += [(incident, _line(one, kind)) for incident, kind in one.gathered.values_list("incident", "kind")]
        if one.status != Status.PENDING:
            one.gathered.update(status=one.status, error=one.error)
    rows.update(ours, _STATE)
    rows.insert([Entry(project_id=project_id, incident_id=incident, text=text) for incident, text in lines if incident])


def _settle(one: Delivery, failure: Undelivered | None) -> None:
    one.error, one.due_at = str(failure or ""), None
    if failure is None:
        one.status = Status.SENT
    elif failure.final or not one.may_retry or one.attempts > len(RETRY_SECONDS):
        one.status = Status.FAILED
    else:
        one.status, one.due_at = Status.PENDING, timezone.now() + timedelta(seconds=RETRY_SECONDS[one.attempts - 1])


def _line(one: Delivery, kind: str) -> str:
    what = f"{_SUBJECTS.get(kind, 'a message')} to {one.recipient}{' in a digest' if one.kind == Kind.DIGEST else ''}"
    if one.status == Status.SENT:
        return f"Sent {what}{f', at attempt {one.attempts}' if one.attempts > 1 else ''}."
    return f"Could not send {what}. {one.error}{' It will be tried again.' if one.status == Status.PENDING else ''}"


def _keep_follow_ups_behind(pending: Any, now: datetime) -> None:
    """A follow-up never overtakes its page, and does not go to somebody whom no page reached."""
    follow_ups = pending.filter(kind__in=FOLLOW_UPS)
    if follow_ups.exists():
        pages = Delivery.objects.filter(incident=OuterRef("incident"), route=OuterRef("route"), kind=Kind.PAGE)
        on_its_way = pages.filter(status__in=Delivery.UNFINISHED, pk__lt=OuterRef("pk"))
        follow_ups.filter(Exists(on_its_way)).update(due_at=now + timedelta(seconds=2))
        follow_ups.filter(~Exists(pages.filter(status=Status.SENT))).update(status=Status.WITHDRAWN, due_at=None)
