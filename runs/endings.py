"""The ways in which a run stops. Hold the project's "admission" lock."""

from typing import Any

from django.utils import timezone

from policies import audit
from policies.base import rows
from policies.base.prepared import prepared
from runs.admission import budgets, usage
from runs.models import Run
from runs.signals import run_ended, run_paused
from runs.workers import doorbell

_STOPPED = [
    *["status", "reason", "ended_at", "tokens", "accepted_at", "holds_slot"],
    *["token_limit", "reserved_in", "in_flight", "due_at", "placeholders"],
]


def end(run: Run, status: str, reason: str = "") -> None:
    run.ended_at, run.placeholders = timezone.now(), {}
    _stop(run, status, reason)
    # Before the usage row is locked: a receiver may want the "incidents" lock, under which intake counts usage too.
    run_ended.send(Run, run=run)
    if run.started_at and run.tokens:
        usage.count(run.project, run.started_at, run.agent_slug, run.kind, tokens=run.tokens, cost=run.cost or 0)
    account = run.definition["account"] if run.definition else f"agent:{run.agent_slug}"
    detail = {"run": run.pk, "kind": run.kind, "cause": run.cause, "incident": run.incident_id, "tokens": run.tokens}
    audit.record(run.project_id, account, "AI_AGENT_RUN", str(run), status=status, reason=reason, **detail)


def pause(run: Run, reason: str) -> None:
    """A pending run holds no worker, no slot and no reservation."""
    _stop(run, Run.Status.PENDING, reason)
    run_paused.send(Run, run=run)


def resume(run: Run) -> None:
    run.status, run.reason, run.due_at = Run.Status.QUEUED, "", timezone.now()
    rows.update([run], ["status", "reason", "due_at"], status=Run.Status.PENDING)
    doorbell.ring()


def wake_queue(project_id: int) -> None:
    """Has a runner look at the project's waiting runs again."""
    for pk in _first_waiting(project_id):
        rows.update([Run(pk=pk, due_at=timezone.now())], ["due_at"], status=Run.Status.QUEUED)
        doorbell.ring()


@prepared
def _first_waiting(project_id: Any) -> Any:
    return Run.objects.filter(project=project_id).waiting().values_list("pk", flat=True)[:1]


def _stop(run: Run, status: str, reason: str) -> None:
    freed = run.holds_slot
    run.tokens, run.in_flight = run.tokens + run.in_flight, 0
    run.status, run.reason, run.holds_slot, run.due_at = status, reason, False, None
    budgets.give_back(run)
    rows.update([run], _STOPPED)
    if freed:
        wake_queue(run.project_id)
