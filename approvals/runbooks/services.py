from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from approvals import notices, services
from approvals.models import Approval
from approvals.runbooks.models import Attempt
from policies import audit
from policies.base.errors import Conflict


@transaction.atomic
def confirm(approval: Approval, user: User, position: int, *, done: bool) -> None:
    """A person's word on a manual step. It names its step, so that a second click cannot confirm the next one."""
    services.take(approval)
    waiting = approval.attempts.filter(position=position, state=Attempt.State.WAITING)
    state = Attempt.State.SUCCEEDED if done else Attempt.State.FAILED
    note = f"Done by {user}." if done else f"{user} could not do it."
    if approval.outcome != Approval.Outcome.WAITING or not waiting.update(
        state=state, note=note, ended_at=timezone.now()
    ):
        raise Conflict("That step is not waiting for a person.")
    approval.outcome, approval.result, approval.due_at = Approval.Outcome.QUEUED, "", timezone.now()
    approval.save()
    audit.record(
        approval.project_id, user, "MANUAL_STEP", approval.title, approval=approval.pk, step=position, done=done
    )
    notices.log(approval, str(user), "Manual step done" if done else "Manual step failed")
