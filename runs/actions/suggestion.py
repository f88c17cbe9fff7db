"""A suggested runbook takes the place of the ordinary actions."""

from agents.models import Agent
from agents.tools import suggest_runbook
from approvals.models import Approval
from approvals.overrides.gate import why_unasked
from approvals.runbooks import plans
from approvals.runbooks.models import KIND, Suggestion
from approvals.services import propose
from approvals.trust import RunbookMode, Trust
from policies.privacy.levels import Masked
from runs import endings
from runs.actions.annotate import note
from runs.decisions.outcomes import WAITING, conclude, in_words
from runs.loop.session import Session
from runs.models import Step


def suggested_in(session: Session) -> Step | None:
    results = session.of_kind(Step.Kind.RESULT)
    return next((step for step in results if step.name == suggest_runbook.NAME and step.label), None)


async def put_forward(session: Session, suggested: Step) -> bool:
    """Publishes the finding, files the approval, and pauses or ends the run: all of it, or none."""
    filed: list[Approval] = []

    def file() -> Approval:
        filed.append(_submit(session))
        return filed[0]

    def stop() -> None:
        if filed and filed[0].is_pending:
            endings.pause(session.run, WAITING.format(f"{filed[0]}."))
        else:
            conclude(session.run, in_words(filed[0]) if filed else "")

    words = f"Suggest the runbook {suggested.text.removeprefix(suggest_runbook.NOTED)}, in place of the actions."
    session.add(Step.Kind.ACTION, Masked("Show the finding."), name="annotate", effect=lambda: note(session))
    session.add(Step.Kind.ACTION, Masked(words), name=KIND, effect=file)
    await session.save(stop)
    return False


def _submit(session: Session) -> Approval:
    suggestion = Suggestion.objects.get(run_id=session.run.pk)
    # The modes are those of now, not of the run's start. An agent that has lost the runbook meanwhile has to ask.
    agents = Agent.objects.filter(pk=session.run.agent_id or 0, enabled=True, runbooks=suggestion.plan["runbook_id"])
    modes = agents.values("runbook_mode", "trust").first() or {
        "runbook_mode": RunbookMode.SUGGEST,
        "trust": Trust.MANUAL,
    }
    unasked, doubt = why_unasked(suggestion.plan, **modes), session.finding and session.finding.doubt
    return propose(
        session.project,
        kind=KIND,
        title=plans.title(suggestion.plan),
        details=suggestion.reason,
        finding=f"**Not grounded.** {doubt}\n\n{session.run.answer}" if doubt else session.run.answer,
        payload=suggestion.plan | {"agent": modes},
        incident=session.incident,
        run_id=session.run.pk,
        proposed_by=session.definition.account,
        automatic=bool(unasked),
        reason=unasked,
    )
