from typing import Any

from django.dispatch import receiver

from agents.triggers.models import Trigger
from incidents.signals import Change, incidents_changed
from policies.base.cache import per_revision
from policies.models import Project
from runs.triggers.firing import Firing, fire


@per_revision
def triggers_of(project: Project) -> list[Trigger]:
    return list(Trigger.objects.filter(project=project).select_related("agent", "policy"))


@receiver(incidents_changed)
def fire_incident_triggers(project: Project, changes: list[Change], **_: Any) -> None:
    firings = [
        Firing(trigger, change.incident)
        for change in changes
        for trigger in triggers_of(project)
        if trigger.when == f"incident_{change.what}" and trigger.policy_id == change.incident.policy_id
    ]
    fire(project, firings)
