"""Every change of an approval's state. Each takes the project's "admission" lock, as a decision may end a run."""

from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from approvals import notices
from approvals.kinds import kinds, last_check
from approvals.models import Approval
from approvals.signals import approval_decided, approval_finished
from incidents.models import Incident
from policies import audit
from policies.access import Access
from policies.base.db import lock
from policies.base.errors import Conflict
from policies.base.text import shorten, storable
from policies.models import Project

Status, Outcome = Approval.Status, Approval.Outcome
SYSTEM = "Firstwatch"
MOST_WORDS = 20_000


@transaction.atomic
def propose(
    project: Project,
    *,
    kind: str,
    title: str,
    payload: dict[str, Any],
    incident: Incident | None = None,
    run_id: int | None = None,
    proposed_by: str,
    details: str = "",
    finding: str = "",
    automatic: bool = False,
    reason: str = "",
) -> Approval:
    """Asks the approvers. An `automatic` one is approved at once, for the `reason` given, if it passes its check."""
    lock("admission", project.pk)
    approval = Approval.objects.create(
        project=project,
        kind=kinds()[kind].name,
        title=shorten(" ".join(storable(title).split()), 255),
        details=storable(details),
        finding=finding,
        payload=payload,
        incident_id=incident.pk if incident else None,
        run_id=run_id,
        proposed_by=proposed_by,
        automatic=automatic,
    )
    if refusal := last_check(approval):
        _decide(approval, Status.WITHDRAWN, SYSTEM, refusal)
    elif automatic:
        _decide(approval, Status.APPROVED, SYSTEM, reason or "The agent's settings allow it without asking.")
    else:
        notices.log(approval, proposed_by, "Waiting for approval")
        notices.ask(approval, "decision", "Approval needed")
    return approval


def approve(approval: Approval, user: User, reason: str = "") -> Approval:
    return _decide_as(user, approval, Status.APPROVED, reason)


def reject(approval: Approval, user: User, reason: str = "") -> Approval:
    return _decide_as(user, approval, Status.REJECTED, reason)


def _decide_as(user: User, approval: Approval, status: str, reason: str) -> Approval:
    Access(user).require(Approval.write_role, approval.project_id)
    with transaction.atomic():
        take(approval)
        if not approval.is_pending:
            raise Conflict(f"It was already {approval.status}, by {approval.decided_by}. {approval.reason}".strip())
        if approval.expires_at <= timezone.now():
            _expire(approval)
        elif status == Status.APPROVED and (refusal := last_check(approval)):
            _decide(approval, Status.WITHDRAWN, SYSTEM, refusal)
        else:
            _decide(approval, status, str(user), shorten(storable(reason.strip()), 1000))
    if approval.status != status:  # raised after the commit, which it must not undo
        raise Conflict(f"It is {approval.status}, and nothing was done. {approval.reason}")
    return approval


@transaction.atomic
def lapse(approval: Approval) -> None:
    """Closes a pending approval if its time is up, or if it can no longer be carried out."""
    take(approval)
    if approval.is_pending and approval.expires_at <= timezone.now():
        _expire(approval)
    elif approval.is_pending and (refusal := last_check(approval)):
        _decide(approval, Status.WITHDRAWN, SYSTEM, refusal)


def take(approval: Approval) -> None:
    """Reads it afresh, and keeps all others from it until the commit."""
    lock("admission", approval.project_id)
    approval.refresh_from_db()


def withdraw(approval: Approval, reason: str) -> None:
    """For one that was approved, and fails its check just before execution."""
    approval.status, approval.outcome, approval.result = Status.WITHDRAWN, "", reason
    _record(approval, SYSTEM, reason)
    _close(approval)


def finish(approval: Approval, outcome: str, result: str) -> None:
    approval.outcome, approval.result = outcome, shorten(storable(result), MOST_WORDS)
    detail = {"approval": approval.pk, "run": approval.run_id, "approved_by": approval.decided_by, "outcome": outcome}
    audit.record(
        approval.project_id, approval.proposed_by, f"{approval.kind.upper()}_EXECUTION", approval.title, **detail
    )
    notices.log(approval, SYSTEM, "Outcome unknown" if outcome == Outcome.UNKNOWN else approval.state, approval.result)
    _close(approval)


def _expire(approval: Approval) -> None:
    _decide(approval, Status.EXPIRED, SYSTEM, "Nobody decided within 24 hours.")


def _decide(approval: Approval, status: str, by: str, reason: str) -> None:
    kind, approved = kinds()[approval.kind], status == Status.APPROVED
    approval.status, approval.decided_by, approval.decided_at, approval.reason = status, by, timezone.now(), reason
    if approved and kind.execute:
        approval.outcome, approval.due_at = Outcome.QUEUED, timezone.now()
    approval.save()
    _record(approval, by, reason)
    approval_decided.send(Approval, approval=approval)
    if approved and kind.apply:
        finish(approval, Outcome.SUCCEEDED, kind.apply(approval))
    elif not approval.outcome:
        _close(approval)


def _record(approval: Approval, by: str, reason: str) -> None:
    detail = {"approval": approval.pk, "kind": approval.kind, "run": approval.run_id, "status": approval.status}
    audit.record(approval.project_id, by, "APPROVAL_DECISION", approval.title, reason=reason, **detail)
    notices.log(approval, by, approval.get_status_display(), reason)


def _close(approval: Approval) -> None:
    approval.finished_at, approval.due_at = timezone.now(), None
    approval.save()
    approval_finished.send(Approval, approval=approval)
