"""Deletes what is older than its project keeps. Incidents and their timelines stay."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from incidents.models import Alert
from incidents.muting.models import Mute
from incidents.notifications.models import Delivery
from incidents.sources.models import Event, RejectedItem, Source
from policies.base.clock import every
from policies.base.db import lock
from policies.models import Project

# One step holds the write lock for a few milliseconds, and the clock leaves a pause before the next.
EVENTS_AT_ONCE = 2000
OTHERS_AT_ONCE = 200


@every(600, slow=True)
def delete_a_step() -> bool:
    for project in Project.objects.all():
        for expired in _expired(project):
            size = EVENTS_AT_ONCE if expired.model is Event else OTHERS_AT_ONCE
            # The search is only a read, which holds up nobody.
            if ids := list(expired.order_by().values_list("pk", flat=True)[:size]):
                _delete(project, expired, ids)
                return True
    return False


@transaction.atomic
def _delete(project: Project, expired: Any, ids: list[int]) -> None:
    found = expired.model.objects.filter(pk__in=ids)
    if expired.model is Alert:  # the only one that can have come back to life since the search
        lock("incidents", project.pk)
        found = found.filter(last_seen__lt=timezone.now() - timedelta(days=project.alert_days))
    found.delete()


def _expired(project: Project) -> Iterator[Any]:
    now = timezone.now()
    logs, alerts = now - timedelta(days=project.log_days), now - timedelta(days=project.alert_days)
    not_in_use = Q(incident=None) | Q(incident__resolved_at__isnull=False)
    sources = list(Source.objects.filter(project=project).values_list("pk", flat=True))
    yield Event.objects.filter(source__in=sources, kind__in=[Event.Kind.LOG, Event.Kind.READING], time__lt=logs)
    yield Event.objects.filter(source__in=sources, kind=Event.Kind.CHANGE, time__lt=alerts)
    yield RejectedItem.objects.filter(project=project, at__lt=logs)
    yield Alert.objects.filter(not_in_use, source__in=sources, last_seen__lt=alerts)
    yield Alert.objects.filter(not_in_use, source=None, project=project, last_seen__lt=alerts)
    yield Delivery.objects.filter(not_in_use, project=project, created_at__lt=alerts, due_at=None)
    yield Mute.objects.filter(project=project, until__lt=alerts)
