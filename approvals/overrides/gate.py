"""The trust gate. It reads only what admins have set, so a model has no say in it."""

from typing import Any

from approvals.models import Approval
from approvals.overrides.models import Override
from approvals.runbooks.models import KIND, Runbook
from approvals.targets.models import Target
from approvals.trust import RUNS_WITHOUT_ASKING, RunbookMode

STREAK = 5


def why_unasked(plan: dict[str, Any], *, runbook_mode: str, trust: str) -> str:
    """Why the plan may run with no person's approval. Empty if it may not."""
    target = plan["target"] and Target.objects.filter(pk=plan["target"]["id"]).first()
    if runbook_mode != RunbookMode.BY_TRUST or not target or not target.is_live:
        return ""
    if plan["risk"] in RUNS_WITHOUT_ASKING[trust]:
        return f"The trust level {trust} runs the risk {plan['risk']} on a live target without asking."
    if Override.objects.filter(runbook=plan["runbook_id"], target_role=target.role).exists():
        return f"An override lets it run on the role {target.role} without asking."
    return ""


def earned_overrides(target: Target) -> list[Runbook]:
    """The runbooks whose last five proposals on a live target were all approved by a person, and all worked."""
    if not target.is_live:
        return []
    # One that lapsed, was withdrawn or is under way says nothing either way.
    judged = Approval.objects.filter(project=target.project_id, kind=KIND, payload__target__id=target.pk).exclude(
        status__in=[Approval.Status.EXPIRED, Approval.Status.WITHDRAWN]
    )
    columns = ("payload__runbook_id", "outcome", "automatic")
    streaks: dict[int, list[bool]] = {}
    for runbook_id, outcome, automatic in (
        judged.exclude(finished_at=None).order_by("-finished_at", "-pk").values_list(*columns)[:1000]
    ):
        worked = outcome == Approval.Outcome.SUCCEEDED
        if not (automatic and worked):
            streaks.setdefault(runbook_id, []).append(worked)
    earned = [runbook_id for runbook_id, streak in streaks.items() if streak[:STREAK] == [True] * STREAK]
    return list(target.runbook_set.filter(pk__in=earned).exclude(overrides__target_role=target.role))
