from typing import Any

from incidents.models import Incident
from incidents.notifications import health
from incidents.notifications.models import Progress
from incidents.notifications.stages import stages_of
from policies.base.pages import PageRequest
from policies.base.panels import panel
from policies.models import Project


@panel("home", 10, "incidents/notification_warnings.html")
def warnings(request: PageRequest, project: Project) -> dict[str, Any]:
    return {
        "silent": health.silent_policies(project),
        "failing": [channel for channel in health.channels(project) if channel.enabled and channel.last_error],
        "mail_error": health.mail_error(project),
    }


@panel("incident_side", 10, "incidents/next_stage.html")
def next_stage(request: PageRequest, incident: Incident) -> dict[str, Any] | None:
    stages = stages_of(request.project).get(incident.policy_id)
    if not stages or not (progress := Progress.objects.filter(incident=incident, due_at__isnull=False).first()):
        return None
    coming = stages[progress.position : progress.position + 1]
    return {"progress": progress, "stage": coming[0]} if coming else None
