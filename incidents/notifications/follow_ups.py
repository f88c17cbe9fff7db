"""Late notes and resolutions, which go without paging to those who were paged."""

from collections.abc import Iterator

from incidents.formats.values import digest
from incidents.models import Incident
from incidents.notifications import outbox, wording
from incidents.notifications.models import Delivery
from policies.channels.message import Kind
from policies.channels.models import Channel


def send_note(incident: Incident, note: str) -> None:
    key, title = digest([incident.pk, note]), f"[Note] {incident}"
    outbox.put(
        _following(page, incident, Kind.NOTE, key, title, wording.marked(note))
        for page in _pages([incident], Kind.NOTE)
    )


def send_resolutions(incidents: list[Incident]) -> None:
    by_id: dict[int | None, Incident] = {incident.pk: incident for incident in incidents}
    outbox.put(
        _following(page, incident, Kind.RESOLUTION, page.key, f"[Resolved] {incident}", "The incident is resolved.")
        for page in _pages(incidents, Kind.RESOLUTION)
        for incident in [by_id[page.incident_id]]
    )


def _pages(incidents: list[Incident], kind: Kind) -> Iterator[Delivery]:
    """The latest page to each recipient. One that is still on its way counts: its follow-up waits for it."""
    pages = Delivery.objects.filter(
        incident__in=incidents, kind=Kind.PAGE, status__in=[*Delivery.UNFINISHED, Delivery.Status.SENT]
    )
    found = pages.defer("text").prefetch_related("channel").order_by("pk")
    for page in {(page.incident_id, page.route): page for page in found}.values():
        if _takes_quietly(page.channel, kind):
            yield page


def _takes_quietly(channel: Channel | None, kind: Kind) -> bool:
    """A pager rings for whatever it gets. A webhook is told that this is no page, and PagerDuty can resolve."""
    if channel is None or channel.is_webhook or not channel.pages:
        return True
    return kind == Kind.RESOLUTION and channel.url.lower().startswith("pagerduty:")


def _following(page: Delivery, incident: Incident, kind: Kind, key: str, title: str, text: str) -> Delivery:
    to = outbox.Recipient(page.recipient, page.route, page.channel_id, tuple(page.addresses))
    return outbox.draft(page.project_id, to, kind, key, incident, title=title, text=text, link=page.link)
