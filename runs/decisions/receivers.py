from typing import Any

from django.dispatch import receiver

from approvals.models import Approval
from approvals.runbooks.models import KIND, Suggestion
from approvals.signals import approval_decided
from runs.decisions.outcomes import ASK_FIRST, go_on
from runs.models import Run
from runs.signals import run_ended


@receiver(approval_decided)
def follow_the_decision(approval: Approval, **_: Any) -> None:
    """A run waits for its actions and its runbook. Its other proposals are decided apart from it."""
    pending = Run.objects.filter(pk=approval.run_id or 0, status=Run.Status.PENDING).select_for_update()
    if approval.kind in (ASK_FIRST, KIND) and (run := pending.first()):
        go_on(run, approval)


@receiver(run_ended)
def forget_the_suggestion(run: Run, **_: Any) -> None:
    if run.definition and run.definition["runbooks"]:
        Suggestion.objects.filter(run_id=run.pk).delete()
