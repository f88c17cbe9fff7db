"""What happens to alerts as time passes."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from incidents.intake.grouping import Filing, group_of
from incidents.models import Alert
from policies.base.clock import every
from policies.base.db import lock
from policies.models import Project

AT_ONCE = 100


@every(2)
def review_alerts() -> bool:
    """Ends the alerts that were not repeated in time, and files those whose mute has ended."""
    due = defaultdict(list)
    for project_id, pk in _due().values_list("project", "pk")[:AT_ONCE]:
        due[project_id].append(pk)
    for project_id, ids in due.items():
        _review(project_id, ids)
    return bool(due)


def _due() -> QuerySet[Alert]:
    now = timezone.now()
    return Alert.objects.filter(Q(expires_at__lte=now) | Q(muted_until__lte=now)).order_by()


@transaction.atomic
def _review(project_id: int, ids: list[int]) -> None:
    lock("incidents", project_id)
    project, alerts = Project.objects.get(pk=project_id), list(_due().filter(pk__in=ids).prefetch_related("source"))
    groups = [group_of(project, alert.source, alert) if alert.muted else None for alert in alerts]
    filing = Filing(project, alerts, groups)
    for alert, group in zip(alerts, groups, strict=True):
        if alert.expires_at and alert.expires_at <= filing.now:
            filing.end(alert.source, alert, alert.lapse)
        else:
            filing.place(alert, group)
    filing.save()
