"""Queues the runs that triggers ask for, within the installation's allowance."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from agents.definition import definitions_of
from agents.triggers.models import Trigger
from incidents.models import Entry, Incident
from policies.base import rows
from policies.base.db import lock
from policies.models import Project
from policies.severity import Severity
from runs.admission import usage
from runs.findings.models import WantedBrief
from runs.models import Run
from runs.workers import doorbell


@dataclass(frozen=True)
class Firing:
    trigger: Trigger
    incident: Incident | None = None
    subject: str = ""

    @property
    def severity(self) -> int:
        return self.incident.severity if self.incident else Severity.MEDIUM


def fire(project: Project, firings: list[Firing]) -> list[Run]:
    """Returns the runs that were queued. A trigger of an agent that is switched off does nothing."""
    agents = definitions_of(project)
    firings = [firing for firing in firings if firing.trigger.agent.enabled and firing.trigger.agent_id in agents]
    allowed, dropped = _within_allowance(firings) if firings else ([], [])
    now = timezone.now()
    runs = [
        Run(
            project_id=project.pk,
            agent_id=firing.trigger.agent_id,
            agent_slug=firing.trigger.agent.slug,
            incident=firing.incident,
            subject=firing.subject,
            cause=str(firing.trigger)[:255],
            triggered=True,
            trigger_id=firing.trigger.pk,
            severity=firing.severity,
            only_if_open=firing.trigger.when == Trigger.When.INCIDENT_CREATED,
            due_at=now,
        )
        for firing in allowed
    ]
    rows.insert(runs)
    if runs:
        doorbell.ring()
    if dropped:
        _record_dropped(project, dropped)
    return runs


def _within_allowance(firings: list[Firing]) -> tuple[list[Firing], list[Firing]]:
    """Half of the allowance is kept for critical and high incidents."""
    if not (limit := settings.MAX_TRIGGERED_RUNS_PER_MINUTE):
        return firings, []
    lock("triggers")
    recent = Run.objects.filter(triggered=True, created_at__gt=timezone.now() - timedelta(minutes=1))
    used = list(recent.order_by().values_list("severity", flat=True))
    total, minor = len(used), sum(severity > Severity.HIGH for severity in used)
    allowed, dropped = [], []
    for firing in sorted(firings, key=lambda firing: firing.severity):
        is_minor = firing.severity > Severity.HIGH
        if total < limit and not (is_minor and minor >= limit - limit // 2):
            allowed.append(firing)
            total, minor = total + 1, minor + is_minor
        else:
            dropped.append(firing)
    return allowed, dropped


def _record_dropped(project: Project, dropped: list[Firing]) -> None:
    limit = settings.MAX_TRIGGERED_RUNS_PER_MINUTE
    why = f"Triggers may start {limit} runs a minute, half of them kept for critical and high incidents."
    pairs = [(firing.incident, firing.trigger.agent) for firing in dropped if firing.incident]
    rows.insert(
        [
            Entry(project_id=project.pk, incident=incident, text=f"{agent} was not started. {why} You can run it now.")
            for incident, agent in pairs
        ]
    )
    rows.insert(
        [
            WantedBrief(incident=incident, agent_id=agent.pk, why=f"{agent} was not started. {why}")
            for incident, agent in pairs
        ]
    )
    for slug, count in sorted(Counter(firing.trigger.agent.slug for firing in dropped).items()):
        usage.count(project, timezone.now(), slug, Run.Kind.AGENT, dropped=count)
