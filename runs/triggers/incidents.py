"""An incident was created, resolved, reopened or escalated."""

from datetime import timedelta

from django.utils import timezone

from agents.triggers.models import Trigger
from incidents.signals import Change
from policies.models import Project
from runs.models import Run
from runs.triggers.firing import Firing, triggers_of


def firings_for(project: Project, changes: list[Change]) -> list[Firing]:
    return not_yet_fired(
        [
            Firing(trigger, change.incident)
            for change in changes
            for trigger in triggers_of(project, f"incident_{change.what}")
            if trigger.policy_id == change.incident.policy_id
            and trigger.covers(change.incident.tag, change.incident.severity)
        ]
    )


def not_yet_fired(firings: list[Firing]) -> list[Firing]:
    """Once for an incident within the reopen window. The run is the record, so a dropped firing uses nothing up."""
    wanted = {(firing.trigger.pk, firing.incident.pk): firing for firing in firings if firing.incident}
    if repeatable := [key for key, one in wanted.items() if one.trigger.when != Trigger.When.INCIDENT_CREATED]:
        triggers, incidents = map(set, zip(*repeatable, strict=True))
        earlier = Run.objects.filter(incident__in=incidents, trigger__in=triggers).order_by()
        for trigger_id, incident_id, fired_at in earlier.values_list("trigger", "incident", "created_at"):
            firing = wanted.get((trigger_id, incident_id))
            if firing and timezone.now() - fired_at < _window(firing.trigger):
                del wanted[trigger_id, incident_id]
    return list(wanted.values())


def _window(trigger: Trigger) -> timedelta:
    return timedelta(minutes=trigger.policy.reopen_minutes if trigger.policy else 0)
