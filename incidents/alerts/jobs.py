"""What happens to alerts as time passes."""

from django.db import transaction
from django.db.models import Q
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
    now = timezone.now()
    due = {
        project_id
        for column in ("expires_at", "muted_until")
        for project_id in Alert.objects.filter(**{f"{column}__lte": now}).order_by().values_list("project")[:AT_ONCE]
    }
    for (project_id,) in due:
        _review(project_id)
    return bool(due)


@transaction.atomic
def _review(project_id: int) -> None:
    lock("incidents", project_id)
    project, now = Project.objects.get(pk=project_id), timezone.now()
    due = Alert.objects.filter(Q(expires_at__lte=now) | Q(muted_until__lte=now), project=project).order_by()
    alerts = list(due.prefetch_related("source")[:AT_ONCE])
    groups = [group_of(project, alert.source, alert) if alert.muted else None for alert in alerts]
    filing = Filing(project, alerts, groups)
    for alert, group in zip(alerts, groups, strict=True):
        if alert.expires_at and alert.expires_at <= now:
            filing.end(alert.source, alert, alert.lapse)
        else:
            filing.place(alert, group)
    filing.save()
