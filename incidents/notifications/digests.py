"""Beyond ten messages a minute, a chat channel gets one digest a minute."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Q
from django.urls import reverse

from incidents.notifications import outbox
from incidents.notifications.models import Delivery
from policies.channels.message import Kind
from policies.channels.models import Channel
from policies.models import Project

MOST_A_MINUTE = 10
MOST_GATHERED = 500
MOST_LINES = 15
MINUTE = timedelta(minutes=1)


def within_rate(channel: Channel, pending: Any, now: datetime) -> Any:
    """Those of the `pending` deliveries that may go by themselves. The others are gathered."""
    recent: Any = Delivery.objects.filter(channel=channel, tried_at__gt=now - MINUTE).order_by("-tried_at")
    singles = list(recent.exclude(kind=Kind.DIGEST).values_list("tried_at", flat=True)[:MOST_A_MINUTE])
    fresh = pending.filter(attempts=0).exclude(kind=Kind.DIGEST)
    allowed = list(fresh.order_by("severity", "pk").values_list("pk", flat=True)[: MOST_A_MINUTE - len(singles)])
    if len(singles) == MOST_A_MINUTE:
        last_digest = recent.filter(kind=Kind.DIGEST).values_list("tried_at", flat=True)[:1]
        fresh.update(status=Delivery.Status.GATHERED, due_at=max([singles[-1], *last_digest]) + MINUTE)
    return pending.filter(Q(pk__in=allowed) | Q(attempts__gt=0) | Q(kind=Kind.DIGEST))


def make_if_due(project: Project, channel: Channel, due: Any) -> None:
    if not due.filter(status=Delivery.Status.GATHERED).exists():
        return
    (to,) = outbox.recipients(channel)
    waiting = Delivery.objects.filter(
        project=project, route=to.route, status=Delivery.Status.GATHERED, due_at__isnull=False
    )
    gathered = list(waiting.order_by("severity", "pk").values("pk", "title", "link", "severity")[:MOST_GATHERED])
    count = len(gathered)
    digest = outbox.draft(
        project.pk,
        to,
        Kind.DIGEST,
        str(gathered[0]["pk"]),
        None,
        title=f"{count} more message{'' if count == 1 else 's'} from {project}",
        text=f"The worst {MOST_LINES}:" if count > MOST_LINES else "Worst first:",
        link=reverse("incidents", args=[project.slug]),
        severity=gathered[0]["severity"],
        items=[{"title": one["title"], "link": one["link"]} for one in gathered[:MOST_LINES]],
        due_at=due.filter(status=Delivery.Status.GATHERED).values_list("due_at", flat=True)[0],
    )
    digest.save()
    Delivery.objects.filter(pk__in=[one["pk"] for one in gathered]).update(digest=digest, due_at=None)
