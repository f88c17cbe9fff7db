from collections.abc import Sequence
from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from agents.triggers.models import Trigger
from incidents.models import Alert, Incident
from incidents.notifications.stages import analysis_reached
from incidents.signals import Change, alerts_changed, events_stored, incidents_changed
from incidents.sources.models import Source
from policies.models import Project
from policies.routing.models import Stage
from runs.models import Run
from runs.signals import run_ended, run_paused
from runs.triggers import analysis, state
from runs.triggers.events import on_alerts, on_events
from runs.triggers.firing import fire
from runs.triggers.incidents import firings_for


@receiver(incidents_changed)
def fire_incident_triggers(project: Project, changes: list[Change], **_: Any) -> None:
    fire(project, firings_for(project, changes))


@receiver(events_stored)
def fire_event_triggers(source: Source, events: Sequence[Any], **_: Any) -> None:
    on_events(source, events)


@receiver(alerts_changed)
def fire_alert_triggers(project: Project, alerts: Sequence[Alert], **_: Any) -> None:
    on_alerts(project, alerts)


@receiver(analysis_reached)
def start_analysis(project: Project, incident: Incident, stage: Stage, **_: Any) -> bool:
    return analysis.start(project, incident, stage)


@receiver([run_ended, run_paused])
def finish_analysis(run: Run, **_: Any) -> None:
    if run.purpose == analysis.PURPOSE:
        analysis.finish(run)


@receiver(post_save, sender=Trigger)
def prepare_state(instance: Trigger, raw: bool, **_: Any) -> None:
    if not raw:
        state.prepare(instance)


@receiver(post_save, sender=Project)
def follow_time_zone(instance: Project, raw: bool, **_: Any) -> None:
    if not raw:
        for trigger in instance.trigger_set.filter(when=Trigger.When.SCHEDULE):
            state.prepare(trigger)
