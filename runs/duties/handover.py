"""Gives an incident's next duty to its agent. Hold the project's "incidents" lock."""

from collections.abc import Sequence

import re2
from django.contrib.auth.models import User

from agents.models import DUTIES
from agents.triggers.models import Trigger
from incidents.models import Incident
from incidents.signals import Change, What
from policies.base import rows
from policies.base.cache import per_revision
from policies.base.prompts import prompt
from policies.base.text import shorten
from policies.models import Project
from runs.duties.models import Duty
from runs.triggers.firing import Firing, fire, why_dropped
from runs.workers import doorbell

LONGEST_FINDING = 6000
_CITATION = re2.compile(r" ?\[E\d+(?:, ?E\d+)*\]")
_HANDED_OVER = ["agent_name", "run", "status", "verdict", "reason", "outcome", "attempts", "resumes"]


@per_revision
def _assignments(project: Project) -> list[Trigger]:
    return list(Trigger.objects.filter(project=project, when=Trigger.When.DUTY).select_related("agent", "policy"))


def assigned(project: Project, incident: Incident, duties: Sequence[str] = DUTIES) -> list[Trigger]:
    """One assignment for each duty that has any, in turn: the first whose agent can take it, or else the first."""
    covering = [
        trigger
        for trigger in _assignments(project)
        if trigger.policy_id == incident.policy_id and trigger.covers(incident.tag, incident.severity)
    ]
    by_duty = ([trigger for trigger in covering if trigger.duty == duty] for duty in duties)
    return [min(found, key=lambda trigger: bool(why_not(trigger))) for found in by_duty if found]


def why_not(trigger: Trigger) -> str:
    if not trigger.agent.enabled:
        return f"{trigger.agent} is switched off."
    return "" if trigger.duty in trigger.agent.duties else f"{trigger.agent} no longer holds this duty."


def after(duty: str) -> Sequence[str]:
    return DUTIES[DUTIES.index(duty) + 1 :]


def begin(project: Project, changes: list[Change]) -> None:
    """Starts the duties of new incidents, and of those that have only now earned them or were cut short."""
    starts = (What.CREATED, What.REOPENED, What.ESCALATED)
    incidents = {
        one.incident.pk: one.incident for one in changes if one.what in starts and assigned(project, one.incident)
    }
    if not incidents:
        return
    latest = {duty.incident_id: duty for duty in Duty.objects.filter(incident__in=incidents)}
    handed = []
    for pk, incident in incidents.items():
        last = latest.get(pk)
        if last is None or last.resumes:
            for trigger in assigned(project, incident, [last.name] if last else DUTIES)[:1]:
                handed.append(_prepare(trigger, incident, last, first=last is None))
    fire(project, [firing for _, firing in handed if firing])
    _save(handed)


def hand_over(trigger: Trigger, incident: Incident, duty: Duty | None = None, user: User | None = None) -> None:
    """Outside the allowance: the firing that began the duties stands for all, so no runbook goes unreviewed."""
    duty, firing = _prepare(trigger, incident, duty)
    if firing:
        firing.run = run = firing.as_run()
        run.trigger = None
        if user:
            run.triggered, run.started_by, run.cause = False, user, f"Started by {user}"
        rows.insert([run])
        doorbell.ring()
    _save([(duty, firing)])


def _prepare(
    trigger: Trigger, incident: Incident, known: Duty | None, first: bool = False
) -> tuple[Duty, Firing | None]:
    duty = Duty(project_id=incident.project_id, incident=incident, name=trigger.duty, agent_name=str(trigger.agent))
    if known:
        duty.pk, duty.attempts = known.pk, known.attempts
    if incident.is_resolved:
        duty.stop("The incident was resolved first.", resumes=True)
    elif reason := why_not(trigger):
        duty.stop(reason)
    else:
        return duty, Firing(trigger, incident, _task(duty, first), f"duty:{duty.name}")
    return duty, None


def _save(handed: list[tuple[Duty, Firing | None]]) -> None:
    for duty, firing in handed:
        if firing and firing.run:
            duty.run, duty.attempts = firing.run, duty.attempts + 1
        elif firing:
            duty.stop(
                f"It was not started. {why_dropped() if firing.dropped else 'Its trigger is gone.'}", resumes=True
            )
    rows.update([duty for duty, _ in handed if duty.pk], _HANDED_OVER)
    rows.insert([duty for duty, _ in handed if not duty.pk])


def _task(duty: Duty, first: bool) -> str:
    earlier = [] if first else list(duty.incident.duties.filter(status=Duty.Status.DONE).select_related("run"))
    # Another run's labels would be taken for this one's.
    findings = [
        (one, shorten(_CITATION.sub("", one.run.answer), LONGEST_FINDING) if one.run else "")
        for one in earlier
        if one.name != duty.name
    ]
    return prompt("runs/prompts/duty.txt", duty=duty.name, findings=findings)
