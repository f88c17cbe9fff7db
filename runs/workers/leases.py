"""Rows are the truth: a runner holds a run by a lease, and an expired lease makes the run claimable again."""

from datetime import timedelta
from typing import Any

from django.db.models import F
from django.utils import timezone

from policies.base import rows
from policies.base.db import lock
from policies.base.prepared import prepared
from runs import endings
from runs.admission.admit import admit, current
from runs.findings.services import want_brief
from runs.models import Run

LEASE = timedelta(seconds=20)
CLAIMS_AT_ONCE = 50
SUSPECT_AFTER = 3  # interruptions at one step, after which it is never tried beside another suspect
FAIL_AFTER = 5
_CLAIMED = ["status", "due_at", "claims", "interruptions", "tokens", "in_flight"]


@prepared
def _due(now: Any, trusted_below: Any) -> Any:
    runs = Run.objects.filter(due_at__lte=now).exclude(status=Run.Status.RUNNING, interruptions__gte=trusted_below)
    return runs.order_by("severity", "due_at").values_list("project", "pk")[:CLAIMS_AT_ONCE]


@prepared
def _still_due(ids: Any, now: Any) -> Any:
    runs = Run.objects.filter(pk__in=ids, due_at__lte=now).select_related("incident")
    return runs.select_for_update(of=["self"]).order_by()


def due(most: int, *, suspects: bool) -> dict[int, list[int]]:
    """Ids of the runs that want attention, by project. This only reads."""
    found: dict[int, list[int]] = {}
    for project_id, pk in _due(timezone.now(), FAIL_AFTER if suspects else SUSPECT_AFTER - 1)[:most]:
        found.setdefault(project_id, []).append(pk)
    return found


def claim(project_id: int, ids: list[int], suspects: bool) -> list[Run]:
    """Admits, and leases what is admitted or has lost its runner. At most one suspect is taken."""
    lock("admission", project_id)
    now = timezone.now()
    project, runs = current(project_id), _still_due(ids, now)
    claimed = []
    for run in (run for run in runs if run.holds_slot):
        run.project = project
        if run.status == Run.Status.RUNNING:
            if run.interruptions + 1 >= SUSPECT_AFTER:
                if not suspects:
                    continue
                suspects = False
            if not _recover(run):
                continue
        claimed.append(run)
    if waiting := [run for run in runs if run.status == Run.Status.QUEUED and not run.holds_slot]:
        claimed += admit(project, waiting)
    for run in claimed:
        run.status, run.due_at, run.claims = Run.Status.RUNNING, now + LEASE, run.claims + 1
    rows.update(claimed, _CLAIMED)
    return claimed


def _recover(run: Run) -> bool:
    run.interruptions += 1
    run.tokens, run.in_flight = run.tokens + run.in_flight, 0
    if run.interruptions < FAIL_AFTER:
        return True
    want_brief(run)
    endings.end(
        run, Run.Status.FAILED, f"Its worker stopped {FAIL_AFTER} times at the same step. See the server's log."
    )
    return False


def renew(held: list[Run]) -> None:
    for run in held:
        run.due_at = timezone.now() + LEASE
    for claims in {run.claims for run in held}:
        rows.update([run for run in held if run.claims == claims], ["due_at"], status=Run.Status.RUNNING, claims=claims)


def lost(held: list[Run]) -> list[Run]:
    """Those that were cancelled, or claimed by another runner."""
    stored = Run.objects.filter(pk__in=[run.pk for run in held]).order_by().values_list("pk", "claims", "status")
    gone = {pk: (claims, status == Run.Status.CANCELLED) for pk, claims, status in stored}
    return [run for run in held if gone.get(run.pk) != (run.claims, False)]


def release(held: list[Run]) -> None:
    """Hands runs back without counting an interruption."""
    for run in held:
        Run.objects.filter(pk=run.pk, status=Run.Status.RUNNING, claims=run.claims).update(
            status=Run.Status.QUEUED, due_at=timezone.now(), tokens=F("tokens") + F("in_flight"), in_flight=0
        )
