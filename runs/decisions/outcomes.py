"""What a decision means for the run that waited for it."""

from approvals.models import Approval
from runs import endings
from runs.models import Run, Step

ASK_FIRST = "action"
WAITING = "Waiting for approval: {}"


def conclude(run: Run, remark: str) -> None:
    """Ends a run that has answered, with the status that its answer has earned."""
    answer = run.steps.get(kind=Step.Kind.ANSWER).detail
    status = Run.Status.DEGRADED if answer["doubt"] else Run.Status.COMPLETED
    endings.end(run, status, f"{answer['doubt'] or answer['remark']} {remark}".strip())


def in_words(approval: Approval) -> str:
    by = f" by {approval.decided_by}" if approval.status in ("approved", "rejected") and not approval.automatic else ""
    return f"{approval.get_status_display()}{by}: {approval}. {approval.reason}".strip()


def go_on(run: Run, approval: Approval) -> None:
    if approval.status == Approval.Status.REJECTED:
        endings.end(run, Run.Status.REJECTED, in_words(approval))
    elif approval.status == Approval.Status.EXPIRED:
        endings.end(run, Run.Status.APPROVAL_TIMED_OUT, in_words(approval))
    elif approval.status == Approval.Status.APPROVED and approval.kind == ASK_FIRST:
        endings.resume(run)
    else:
        conclude(run, in_words(approval))
