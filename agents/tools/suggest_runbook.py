from functools import partial
from typing import Any

from pydantic import Field

from agents.tools.protocol import Arguments, Result, Scope, Tool, ToolError
from approvals.runbooks import plans
from approvals.runbooks.models import Runbook, Suggestion
from policies.base import db
from policies.base.cache import per_revision
from policies.models import Project

NAME = "suggest_runbook"
NOTED = "Noted, and not yet run. It is put forward with your answer, so answer now. You suggested: "
_OTHER_DUTIES = ("duty:triage", "duty:diagnose", "duty:review")


class SuggestRunbook(Arguments):
    runbook: str
    target: str = Field("", description="Needed if the runbook has several")
    parameters: dict[str, Any] = Field(default_factory=dict)
    reason: str = Field("", max_length=1000, description="Why it will help, in a sentence")


def offer(scope: Scope) -> list[Tool]:
    if not scope.definition.runbooks or scope.definition.built_in or scope.purpose in _OTHER_DUTIES:
        return []
    described = _described(scope.project)
    if not (lines := [described[given.id] for given in scope.definition.runbooks if given.id in described]):
        return []
    chosen = list(Suggestion.objects.filter(run_id=scope.run_id).values_list("plan", flat=True))
    description = "\n".join(["Suggest one runbook, if the evidence shows that it will help. Runbooks:", *lines])
    return [
        Tool(
            NAME,
            description,
            SuggestRunbook,
            lambda asked: f"runbook:{asked.runbook}",
            partial(suggest, chosen),
            "output",
            bounded=True,
        )
    ]


@per_revision
def _described(project: Project) -> dict[int, str]:
    runbooks = Runbook.objects.filter(project=project, enabled=True).prefetch_related("targets", "parameters")
    return {runbook.pk: _describe(runbook) for runbook in runbooks}


def _describe(runbook: Runbook) -> str:
    lines = [f"- {runbook.slug}: {runbook.description or runbook}"]
    if targets := ", ".join(f"{target.slug} ({target.role})" for target in runbook.targets.all()):
        lines.append(f"  targets: {targets}")
    for one in runbook.parameters.all():
        default = f", by default {one.default}" if one.default else ""
        lines.append(f"  parameter {one.name}: {one.expects}{default}. {one.description}".rstrip())
    return "\n".join(lines)


async def suggest(chosen: list[plans.Plan], scope: Scope, asked: SuggestRunbook) -> Result:
    plan = await db.read(_plan, scope, asked)
    if chosen:
        raise ToolError(f"A run suggests one runbook, and you have suggested {chosen[0]['runbook']}. Answer now.")
    chosen.append(plan)
    suggestion = Suggestion(project=scope.project, run_id=scope.run_id, plan=plan, reason=asked.reason)
    return Result(NOTED + plans.title(plan), effect=suggestion.save)


def _plan(scope: Scope, asked: SuggestRunbook) -> plans.Plan:
    given = {linked.slug: linked.id for linked in scope.definition.runbooks}
    runbook = Runbook.objects.filter(project=scope.project, pk=given.get(asked.runbook, 0)).first()
    if runbook is None:
        raise ToolError(f"There is no such runbook. Use one of: {', '.join(given)}.")
    try:
        return plans.make(runbook, asked.target, asked.parameters)
    except plans.Unfit as error:
        raise ToolError(f"Nothing was suggested. {error}") from None
