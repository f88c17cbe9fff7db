"""Walks an approved plan: pre-check, steps, post-check and, if either of the last two fails, the rollback.

The walk starts from the top each time, and takes the saved outcome of every step that has one.
"""

from typing import Any

from django.utils import timezone

from approvals import executor, notices
from approvals.kinds import Failed, Unknown, Waiting
from approvals.models import LAPSES_AFTER, Approval
from approvals.runbooks.models import Attempt, Runbook
from approvals.runbooks.sending import Sent, send
from approvals.runbooks.steps import Phase, RunbookStep
from policies.base.text import shorten

State = Attempt.State


async def execute(approval: Approval) -> str:
    phases = {step["phase"] for step in approval.payload["steps"]}
    if trouble := await _walk(approval, Phase.PRE_CHECK):
        raise Failed(f"{trouble} Nothing was changed.")
    if not (trouble := await _walk(approval, Phase.STEP) or await _walk(approval, Phase.POST_CHECK)):
        return "Every step worked, and the post-check passed." if Phase.POST_CHECK in phases else "Every step worked."
    if Phase.ROLLBACK not in phases:
        raise Failed(f"{trouble} The runbook has no rollback.")
    try:
        second = await _walk(approval, Phase.ROLLBACK)
    except Unknown as error:
        raise Unknown(f"{trouble} {error}") from None
    raise Failed(f"{trouble} {second or 'It was rolled back.'}")


async def _walk(approval: Approval, phase: Phase) -> str:
    """What went wrong in the phase, if anything."""
    for position, step in enumerate(approval.payload["steps"]):
        if step["phase"] != phase:
            continue
        attempt, is_new = await executor.write(approval, _begin, approval, position, step)
        if is_new and attempt.state == State.RUNNING:
            await executor.write(approval, record, attempt, await send(approval, step))
        which = f"{phase.label.lower()} “{shorten(step['text'], 120)}”"
        if attempt.state == State.WAITING:
            raise Waiting(f"The {which} is for a person to do.")
        if attempt.state == State.UNKNOWN:
            raise Unknown(f"Check by hand what became of the {which}. {attempt.note}")
        if attempt.state == State.FAILED:
            return f"The {which} failed. {attempt.note}"
    return ""


def _begin(approval: Approval, position: int, step: dict[str, Any]) -> tuple[Attempt, bool]:
    manual = step["type"] == RunbookStep.Type.MANUAL
    attempt, is_new = approval.attempts.get_or_create(
        position=position, defaults={"state": State.WAITING if manual else State.RUNNING}
    )
    if is_new and not Runbook.objects.filter(pk=approval.payload["runbook_id"], enabled=True).exists():
        attempt.delete()
        raise Failed("The runbook was switched off or deleted midway. Nothing more was sent, and nothing rolled back.")
    if is_new and manual:
        notices.log(approval, "", "Waiting for a manual step", step["text"])
        notices.ask(approval, f"step-{position}", "Manual step needed")
    elif not is_new and attempt.state == State.RUNNING:
        record(attempt, Sent(State.UNKNOWN, executor.INTERRUPTED))
    elif attempt.state == State.WAITING and attempt.started_at + LAPSES_AFTER <= timezone.now():
        record(attempt, Sent(State.UNKNOWN, "Nobody confirmed it within 24 hours."))
    return attempt, is_new


def record(attempt: Attempt, sent: Sent) -> None:
    attempt.state, attempt.note, attempt.output, attempt.ended_at = *sent, timezone.now()
    attempt.save()
