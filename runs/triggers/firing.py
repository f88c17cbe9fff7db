"""Queues the runs that triggers ask for, within the installation's allowance."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from agents.triggers.models import Trigger
from incidents.models import Entry, Incident
from policies.base import rows
from policies.base.cache import per_revision
from policies.base.db import lock
from policies.base.prepared import prepared
from policies.models import Project
from policies.severity import Severity
from runs.admission import usage
from runs.findings.models import WantedBrief
from runs.models import Run
from runs.workers import doorbell

OFFER = " You can run it now."

_NEED_AN_OPEN_INCIDENT = (Trigger.When.INCIDENT_CREATED, Trigger.When.STAGE, Trigger.When.DUTY)


@dataclass
class Firing:
    trigger: Trigger
    incident: Incident | None = None
    subject: str = ""
    purpose: str = ""
    # What came of it. With neither, the trigger had been deleted.
    run: Run | None = None
    dropped: bool = False

    @property
    def severity(self) -> int:
        return self.incident.severity if self.incident else Severity.MEDIUM

    def as_run(self) -> Run:
        return Run(
            project_id=self.trigger.project_id,
            agent_id=self.trigger.agent_id,
            agent_slug=self.trigger.agent.slug,
            incident=self.incident,
            subject=self.subject,
            purpose=self.purpose,
            cause=str(self.trigger)[:255],
            triggered=True,
            trigger_id=self.trigger.pk,
            severity=self.severity,
            only_if_open=self.trigger.when in _NEED_AN_OPEN_INCIDENT,
            due_at=timezone.now(),
        )


@per_revision
def triggers_of(project: Project, when: str) -> list[Trigger]:
    """Those of one kind whose agents are switched on."""
    found = Trigger.objects.filter(project=project, when=when, agent__enabled=True)
    return list(found.select_related("agent", "policy", "source"))


def fire(project: Project, firings: list[Firing]) -> None:
    """Call it in the transaction that stores the cause."""
    if not firings:
        return
    # The caller's triggers may be from before a deletion.
    present = set(_still_there(list({one.trigger.pk for one in firings})))
    firings = [firing for firing in firings if firing.trigger.pk in present]
    _drop_the_excess(firings)
    allowed = [firing for firing in firings if not firing.dropped]
    for firing in allowed:
        firing.run = firing.as_run()
    rows.insert([firing.run for firing in allowed])
    if allowed:
        doorbell.ring()
    if dropped := [firing for firing in firings if firing.dropped]:
        _record_dropped(project, dropped)


def why_dropped() -> str:
    limit = settings.MAX_TRIGGERED_RUNS_PER_MINUTE
    return f"Triggers may start {limit} runs a minute, half of them kept for critical and high incidents."


def _drop_the_excess(firings: list[Firing]) -> None:
    if not (limit := settings.MAX_TRIGGERED_RUNS_PER_MINUTE):
        return
    lock("triggers")
    used = _severities_since(timezone.now() - timedelta(minutes=1))
    total, minor = len(used), sum(severity > Severity.HIGH for severity in used)
    for firing in sorted(firings, key=lambda firing: firing.severity):
        is_minor = firing.severity > Severity.HIGH
        firing.dropped = total >= limit or (is_minor and minor >= limit - limit // 2)
        if not firing.dropped:
            total, minor = total + 1, minor + is_minor


def _record_dropped(project: Project, dropped: list[Firing]) -> None:
    """Each is counted, but an incident says it once for an agent, however often its alarm flaps."""
    notices = {
        (firing.incident.pk, f"{firing.trigger.agent} was not started. {why_dropped()}"): firing.trigger.agent_id
        for firing in dropped
        if firing.incident
    }
    for pk, text in _offers_made([pk for pk, _ in notices]):
        notices.pop((pk, text.removesuffix(OFFER)), None)
    rows.insert([Entry(project_id=project.pk, incident_id=pk, text=why + OFFER) for pk, why in notices])
    rows.insert([WantedBrief(incident_id=pk, agent_id=agent, why=why) for (pk, why), agent in notices.items()])
    for slug, count in sorted(Counter(firing.trigger.agent.slug for firing in dropped).items()):
        usage.count(project, timezone.now(), slug, Run.Kind.AGENT, dropped=count)


@prepared
def _still_there(ids: Any) -> Any:
    return Trigger.objects.filter(pk__in=ids).values_list("pk", flat=True)


@prepared
def _severities_since(moment: Any) -> Any:
    recent = Run.objects.filter(triggered=True, created_at__gt=moment)
    # An incident's duties are one firing: only the run that begins them names a trigger.
    return recent.exclude(purpose__startswith="duty:", trigger=None).order_by().values_list("severity", flat=True)


@prepared
def _offers_made(incident_ids: Any) -> Any:
    incidents = Incident.objects.filter(pk__in=incident_ids)
    return Entry.objects.filter(incident__in=incidents, text__endswith=OFFER).values_list("incident", "text")
