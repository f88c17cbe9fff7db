"""How an agent asks for less noise from a source."""

from functools import partial
from typing import Any, Literal

from pydantic import Field

from agents.pipeline import proposals
from agents.tools.protocol import Arguments, Result, Scope, Tool, ToolError
from agents.tools.read_events import may_read, source_id
from incidents.pipeline.preview import preview
from policies.base import db
from policies.base.text import storable
from policies.privacy.masker import Masker, unnumbered


class ProposeRule(Arguments):
    source: str
    action: Literal["drop", "sample", "mute"]
    kind: Literal["log", "reading", "alert"] = "log"
    contains: str = Field(min_length=3, max_length=500)
    reason: str = Field(min_length=1, max_length=1000)


def offer(scope: Scope) -> list[Tool]:
    agent = scope.definition
    if agent.built_in or agent.agent_id is None or scope.kind == "question" or not agent.sources:
        return []
    description = "Proposes filtering a source's future events. Only for plain noise."
    return [Tool("propose_rule", description, ProposeRule, may_read, propose_rule, "output", bounded=True)]


async def propose_rule(scope: Scope, asked: ProposeRule) -> Result:
    fields = {name: storable(value) for name, value in asked.model_dump(exclude={"source"}).items()}
    payload: dict[str, Any] = {
        "rule": fields | {"source_id": source_id(scope, asked.source)},
        "agent": scope.definition.agent_id,
    }
    payload |= await db.read(_tried, scope, payload)
    file = partial(proposals.file, scope.project, payload, scope.incident, scope.run_id, scope.definition.name)
    return Result("\n".join([f"Proposed. {payload['preview']}", *payload["examples"]]), file)


def _tried(scope: Scope, payload: dict[str, Any]) -> dict[str, Any]:
    if refusal := proposals.why_not(scope.project.pk, payload) or proposals.why_not_again(scope.project.pk, payload):
        raise ToolError(refusal)
    found = preview(proposals.rule_of(scope.project.pk, payload), scope.now())
    if not found.matched:
        raise ToolError(
            "Nothing in the last day matches, so it was not proposed. `contains` is part of the text itself."
        )
    # Whoever can see the approval sees these, and may have no other way to read the source.
    examples = [unnumbered(Masker().inbound(text)) for text in found.examples]
    return {"preview": str(found), "examples": examples}
