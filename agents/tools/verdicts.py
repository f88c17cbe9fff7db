"""How the agents on triage and on review give their verdicts. Neither tool takes an incident: it is the run's own."""

from typing import Literal

from django.dispatch import Signal
from pydantic import Field

from agents.tools.protocol import Arguments, Result, Scope, Tool
from policies.base.text import storable

# run_id, verdict, reason. Sent in the transaction that saves the call.
verdict_given = Signal()


class Triage(Arguments):
    verdict: Literal["critical", "high", "medium", "low", "info", "noise"]
    reason: str = Field(min_length=1, max_length=500, description="One sentence")


class Review(Arguments):
    verdict: Literal["resolve", "escalate"]
    reason: str = Field(min_length=1, max_length=500, description="One sentence")


_TOOLS: dict[str, tuple[str, str, type[Arguments]]] = {
    "triage": (
        "triage_verdict",
        "Sets this incident's severity, or calls it noise. Call it before you answer.",
        Triage,
    ),
    "review": (
        "review_verdict",
        "Resolves this incident, or escalates it to people. Call it before you answer.",
        Review,
    ),
}


def offer(scope: Scope) -> list[Tool]:
    kind, _, duty = scope.purpose.partition(":")
    if kind != "duty" or duty not in _TOOLS or duty not in scope.definition.duties:
        return []
    return [Tool(*_TOOLS[duty], lambda _: f"action:{duty}", give_verdict, "output", bounded=True)]


async def give_verdict(scope: Scope, asked: Triage | Review) -> Result:
    def record() -> None:
        verdict_given.send(Scope, run_id=scope.run_id, verdict=asked.verdict, reason=storable(asked.reason))

    return Result(f"The verdict “{asked.verdict}” is recorded. It takes effect when you have answered.", record)
