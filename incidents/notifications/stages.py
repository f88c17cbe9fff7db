"""Takes each incident through its policy's stages. All of it happens under the project's "incidents" lock."""

import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F
from django.dispatch import Signal
from django.utils import timezone

from incidents.models import Incident
from incidents.notifications import follow_ups, outbox, wording
from incidents.notifications.models import Delivery, Progress
from incidents.signals import Change, What
from policies.base import rows
from policies.base.cache import per_revision
from policies.base.db import lock
from policies.base.text import storable
from policies.channels.message import Kind
from policies.models import Project
from policies.routing.models import Stage

log = logging.getLogger(__name__)

# project, incident, stage. Sent inside a transaction. A receiver returns true if it has started a run.
analysis_reached = Signal()

AT_ONCE = 100
ANALYSIS_SECONDS = 0.025  # what one transaction may spend on starting agents
_MOVING = ("round", "cause", "position", "due_at", "unheld_at", "note")


@per_revision
def stages_of(project: Project) -> dict[int | None, list[Stage]]:
    """By policy."""
    found: dict[int | None, list[Stage]] = defaultdict(list)
    for stage in Stage.objects.filter(project=project).select_related("policy", "roster", "channel"):
        found[stage.policy_id].append(stage)
    return dict(found)


def follow(project: Project, changes: list[Change]) -> None:
    """Starts and ends the stages of incidents that have changed, with the same few queries however many have."""
    stages, now = stages_of(project), timezone.now()
    changes = [change for change in changes if change.incident.policy_id in stages]
    known = {change.incident.pk for change in changes if change.what != What.CREATED}
    progress = {one.incident_id: one for one in Progress.objects.filter(incident__in=known)} if known else {}
    for change in changes:
        one = progress.setdefault(change.incident.pk, Progress(incident_id=change.incident.pk))
        one.due_at = one.unheld_at = None
        if change.what not in (What.ACKNOWLEDGED, What.RESOLVED):
            one.round, one.cause, one.position = one.round + 1, change.what, 0
            one.due_at = now + timedelta(seconds=stages[change.incident.policy_id][0].delay_seconds)
            one.note = one.note if change.what == What.ESCALATED else ""
    rows.update([one for one in progress.values() if one.pk], _MOVING)
    rows.insert([one for one in progress.values() if not one.pk])
    if known:
        _withdraw(known)
    if resolved := [change.incident for change in changes if change.incident.is_resolved]:
        follow_ups.send_resolutions(resolved)


@transaction.atomic
def enrich(incident: Incident, note: str) -> None:
    """An agent's note joins the messages that are still to go, and follows those that have gone."""
    lock("incidents", incident.project_id)
    note = storable(note.strip()[: outbox.MOST_STORED])
    if note and Progress.objects.filter(incident=incident, incident__resolved_at=None).update(note=note):
        follow_ups.send_note(incident, note)
        end_hold(incident)


@transaction.atomic
def end_hold(incident: Incident) -> None:
    """Lets a held stage go. Does nothing if none is held."""
    lock("incidents", incident.project_id)
    Progress.objects.filter(incident=incident).exclude(unheld_at=None).update(due_at=F("unheld_at"), unheld_at=None)


def projects_due() -> list[int]:
    return sorted(set(Progress.objects.filter(due_at__lte=timezone.now()).values_list("incident__project", flat=True)))


def advance(project_id: int) -> None:
    """Takes some of the stages that are due: held ones first, and then the worst."""
    lock("incidents", project_id)
    project = Project.objects.get(pk=project_id)
    due = Progress.objects.filter(due_at__lte=timezone.now(), incident__project=project_id).select_related("incident")
    batch = list(due.order_by(F("unheld_at").asc(nulls_last=True), "incident__severity", "due_at")[:AT_ONCE])
    reached, enough = [], time.monotonic() + ANALYSIS_SECONDS
    for one in batch:
        stages = stages_of(project).get(one.incident.policy_id, [])
        if one.position >= len(stages) or one.incident.status != Incident.Status.OPEN:
            one.due_at = one.unheld_at = None  # the policy has been edited
        elif not (stage := stages[one.position]).analysis:
            reached.append((one, stage))
            _move_on(one, stages, hold=0)
        elif time.monotonic() < enough:
            _move_on(one, stages, hold=stage.wait_seconds if _start_analysis(project, one.incident, stage) else 0)
    rows.update(batch, _MOVING)
    if reached:
        _page(project, reached)


def _move_on(one: Progress, stages: list[Stage], hold: int) -> None:
    """Counts from when the stage was due, so that a busy clock adds nothing to a wait."""
    reached_at: datetime = one.due_at  # type: ignore[assignment]
    one.position, one.due_at, one.unheld_at = one.position + 1, None, None
    if one.position < len(stages):
        delay = stages[one.position].delay_seconds
        one.due_at = reached_at + timedelta(seconds=max(delay, hold))
        one.unheld_at = reached_at + timedelta(seconds=delay) if hold > delay else None


def _start_analysis(project: Project, incident: Incident, stage: Stage) -> bool:
    incident.project = project
    try:
        with transaction.atomic():
            answers = analysis_reached.send(Stage, project=project, incident=incident, stage=stage)
    except Exception:
        log.exception("No agent could be started for incident %s, so its next stage goes at once", incident.pk)
        return False
    return any(started for _, started in answers)


def _page(project: Project, reached: list[tuple[Progress, Stage]]) -> None:
    alerts = wording.firing_alerts([one.incident_id for one, _ in reached])
    told = {stage: outbox.recipients(stage.channel, stage.roster) for stage in {stage for _, stage in reached}}
    outbox.put(
        outbox.draft(
            project.pk,
            to,
            Kind.PAGE,
            f"{one.incident_id}:{one.round}:{one.position}",
            one.incident,
            title=wording.page_title(one.incident, one.cause),
            text="\n\n".join(filter(None, [wording.marked(one.note), alerts.get(one.incident_id)])),
            link=wording.link(project.slug, one.incident),
        )
        for one, stage in reached
        for to in told[stage]
    )


def _withdraw(incident_ids: set[int]) -> None:
    """A page or a resolution that has not gone yet is no longer true. One that is on its way is not tried again."""
    outdated = Delivery.objects.filter(incident__in=incident_ids, kind__in=[Kind.PAGE, Kind.RESOLUTION])
    waiting = outdated.filter(status__in=[Delivery.Status.PENDING, Delivery.Status.GATHERED], digest=None)
    waiting.filter(kind=Kind.RESOLUTION).delete()  # frees its key for the next time that the incident resolves
    waiting.update(status=Delivery.Status.WITHDRAWN, due_at=None)
    outdated.filter(status=Delivery.Status.SENDING).update(may_retry=False)
