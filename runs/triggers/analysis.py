"""An analysis stage starts its agent, and holds the following stage until the agent has answered or cannot."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from agents.actions.models import Action
from agents.definition import Definition
from agents.triggers.models import Trigger
from incidents.models import Incident
from incidents.notifications import stages
from incidents.notifications.models import Progress
from policies.models import Project
from policies.routing.models import Stage
from runs.admission.admit import why_no_runs
from runs.findings.models import Finding
from runs.models import Run
from runs.triggers.firing import Firing, fire, triggers_of
from runs.triggers.incidents import not_yet_fired

PURPOSE = "analysis"
_ANSWERED = (Run.Status.COMPLETED, Run.Status.DEGRADED, Run.Status.PENDING)
_LONGEST_HOLD = timedelta(minutes=1)


def start(project: Project, incident: Incident, stage: Stage) -> bool:
    """Whether there is a run to wait for."""
    place = stages.stages_of(project)[stage.policy_id].index(stage) + 1
    firings = [
        Firing(trigger, incident, purpose=PURPOSE)
        for trigger in triggers_of(project, Trigger.When.STAGE)
        if (trigger.policy_id, trigger.stage) == (stage.policy_id, place)
    ]
    if not firings:
        return False
    fire(project, not_yet_fired(firings))
    return not why_no_runs(project) and _at_work().filter(incident=incident).exists()


def finish(run: Run) -> None:
    """For a run that has ended or paused."""
    if run.is_dry or run.incident is None:
        return
    if note := _note(run):
        stages.enrich(run.incident, note)
    elif not _at_work().filter(incident=run.incident).exists():
        stages.end_hold(run.incident)


def held_in_vain() -> QuerySet[Incident]:
    """Incidents whose next stage waits for a run that has found no slot, or no room in a budget."""
    recent = Run.objects.filter(purpose=PURPOSE, created_at__gt=timezone.now() - _LONGEST_HOLD)
    waiting = recent.waiting().exclude(reason="").order_by().values("incident")
    held = Progress.objects.filter(incident__in=waiting).exclude(unheld_at=None).values("incident")
    return Incident.objects.filter(pk__in=held).exclude(runs__in=_at_work())


def _at_work() -> QuerySet[Run]:
    live = Run.objects.filter(purpose=PURPOSE, kind=Run.Kind.AGENT, status__in=[Run.Status.QUEUED, Run.Status.RUNNING])
    return live.filter(reason="")


def _note(run: Run) -> str:
    """An agent that has an action for this says itself what joins the message, and whether a person is asked."""
    if run.status not in _ANSWERED:
        return ""
    definition = Definition.model_validate(run.definition)
    has_action = any(action["type"] == Action.Type.ENRICH for action in definition.actions)
    if has_action or not definition.permits(f"action:{Action.Type.ENRICH}"):
        return ""
    finding = Finding.objects.filter(run=run, by_model=True).first()
    if finding is None:
        return ""
    note = f"{finding.text}\n\nTake care: {finding.doubt}" if finding.doubt else finding.text
    given_at_a_pause = Progress.objects.filter(incident=run.incident_id, note=note.strip()).exists()
    return "" if given_at_a_pause else note
