"""Takes each incident through its policy's stages. All of it happens under the project's "incidents" lock."""

import logging
import time
from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q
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

PAGES_AT_ONCE = 150
ANALYSES_AT_ONCE = 25
ANALYSIS_SECONDS = 0.035  # what one transaction may spend on starting agents
_MOVING = ("round", "cause", "position", "due_at", "unheld_at", "analysis", "analysis_at", "note")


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
        one = progress.setdefault(change.incident.pk, Progress(project_id=project.pk, incident_id=change.incident.pk))
        one.due_at = one.unheld_at = one.analysis_at = None
        if change.what not in (What.ACKNOWLEDGED, What.RESOLVED):
            one.round, one.cause = one.round + 1, change.what
            _aim(one, stages[change.incident.policy_id], 0, now)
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
    held = Progress.objects.filter(incident=incident, analysis_at=None, unheld_at__isnull=False)
    held.update(due_at=F("unheld_at"), unheld_at=None)


def projects_due() -> list[int]:
    now = timezone.now()
    due = Progress.objects.filter(Q(due_at__lte=now) | Q(analysis_at__lte=now))
    return sorted(set(due.values_list("project", flat=True)))


def advance(project_id: int) -> None:
    """One short transaction's worth. Pages come before the start of any agent."""
    lock("incidents", project_id)
    project = Project.objects.get(pk=project_id)
    if batch := _due(project, "due_at", PAGES_AT_ONCE):
        _take_stages(project, batch)
    else:
        _start_analyses(project, _due(project, "analysis_at", ANALYSES_AT_ONCE))


def _take_stages(project: Project, batch: list[Progress]) -> None:
    now, reached = timezone.now(), []
    for one in batch:
        stages = stages_of(project).get(one.incident.policy_id, [])
        while one.due_at and one.due_at <= now:
            # It may have been edited away, or the incident acknowledged while its policy had no stages.
            if one.position < len(stages) and one.incident.status == Incident.Status.OPEN:
                reached.append((one, one.position, stages[one.position]))
                # From when it was due, so that a busy clock adds nothing to a delay.
                _aim(one, stages, one.position + 1, one.due_at)
            else:
                one.due_at = one.unheld_at = None
    rows.update(batch, _MOVING)
    _page(project, reached)


def _start_analyses(project: Project, batch: list[Progress]) -> None:
    enough = time.monotonic() + ANALYSIS_SECONDS
    for one in batch:
        stages = stages_of(project).get(one.incident.policy_id, [])
        stage = next((stage for stage in stages if stage.pk == one.analysis and stage.analysis), None)
        one.analysis_at = None
        rows.update([one], ["analysis_at"])  # first, as a receiver may end the hold itself
        if not stage or not _start_analysis(project, one.incident, stage):
            end_hold(one.incident)
        if time.monotonic() > enough:
            break


def _due(project: Project, column: str, most: int) -> list[Progress]:
    due = Progress.objects.filter(project=project, **{f"{column}__lte": timezone.now()})
    return list(due.select_related("incident").order_by("incident__severity", column)[:most])


def _aim(one: Progress, stages: list[Stage], position: int, since: datetime) -> None:
    """Sets the time of the next stage that tells somebody, and of an analysis stage on the way to it."""
    hold = 0
    if position < len(stages) and (stage := stages[position]).analysis:
        one.analysis, one.analysis_at = stage.pk, since + timedelta(seconds=stage.delay_seconds)
        position, since, hold = position + 1, one.analysis_at, stage.wait_seconds
    one.position, one.due_at, one.unheld_at = position, None, None
    if position < len(stages):
        delay = stages[position].delay_seconds
        one.due_at = since + timedelta(seconds=max(delay, hold))
        one.unheld_at = since + timedelta(seconds=delay) if hold > delay else None


def _start_analysis(project: Project, incident: Incident, stage: Stage) -> bool:
    incident.project = project
    try:
        with transaction.atomic():
            answers = analysis_reached.send(Stage, project=project, incident=incident, stage=stage)
    except Exception:
        log.exception("No agent could be started for incident %s, so its next stage goes at once", incident.pk)
        return False
    return any(started for _, started in answers)


def _page(project: Project, reached: list[tuple[Progress, int, Stage]]) -> None:
    alerts = wording.firing_alerts([one.incident_id for one, *_ in reached])
    told = {stage: outbox.recipients(stage.channel, stage.roster) for stage in {stage for *_, stage in reached}}
    pages = [
        outbox.draft(
            project.pk,
            to,
            Kind.PAGE,
            f"{one.incident_id}:{one.round}:{position}",
            one.incident,
            title=wording.page_title(one.incident, one.cause),
            text="\n\n".join(filter(None, [wording.marked(one.note), alerts.get(one.incident_id)])),
            link=wording.link(project.slug, one.incident),
        )
        for one, position, stage in reached
        for to in told[stage]
    ]
    rows.insert(pages)


def _withdraw(incident_ids: set[int]) -> None:
    """A page or a resolution that has not gone yet is no longer true. One that is on its way is not tried again."""
    outdated = Delivery.objects.filter(incident__in=incident_ids, kind__in=[Kind.PAGE, Kind.RESOLUTION])
    waiting = outdated.filter(status__in=[Delivery.Status.PENDING, Delivery.Status.GATHERED], digest=None)
    waiting.filter(kind=Kind.RESOLUTION).delete()  # frees its key for the next time that the incident resolves
    waiting.update(status=Delivery.Status.WITHDRAWN, due_at=None)
    outdated.filter(status=Delivery.Status.SENDING).update(may_retry=False)
