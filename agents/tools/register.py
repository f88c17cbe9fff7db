"""The lookup "register". It keeps no history, so these tools cannot be bounded to an earlier time."""

from collections.abc import Callable
from typing import Any, Literal

from pydantic import Field, field_validator

from agents.tools.protocol import Arguments, Scope, Tool, ToolError
from incidents.register.lookups import BadLookup, Register
from incidents.register.models import KINDS
from incidents.register.standing import day_in
from policies.base import db

Kind = Literal["controls", "risks", "evidence", "policies", "regulations"]


class ListRecords(Arguments):
    kind: Kind
    framework: str = Field("", max_length=255)
    status: list[str] = Field(default_factory=list, max_length=10, description="Any of these states")
    overdue: bool = Field(False, description="Only those overdue for review")
    offset: int = Field(0, ge=0, le=10**6)

    @field_validator("status", mode="before")
    @classmethod
    def _one_or_several(cls, said: Any) -> Any:
        return [state for state in said.split(",") if state] if isinstance(said, str) else said


class ReadRecord(Arguments):
    kind: Kind
    ref: str = Field(min_length=1, max_length=500)


class SearchRecords(Arguments):
    kind: Kind
    text: str = Field(max_length=1000)
    overdue: bool = Field(False, description="Only those overdue for review")


class CheckClaim(Arguments):
    claim: str = Field(max_length=1000)


def offer(scope: Scope) -> list[Tool]:
    if "register" not in scope.definition.lookups:
        return []
    return [
        _tool(
            "register_summary",
            "Where we stand: records of each kind by state, how much of each framework is implemented, "
            "how the risks are spread and which are worst.",
            Arguments,
            lambda register, _: register.summary(),
        ),
        _tool(
            "list_records",
            f"Records of a kind; risks worst first. States of controls: {', '.join(KINDS['controls'].Status.values)}.",
            ListRecords,
            lambda register, asked: register.listed(**asked.model_dump()),
        ),
        _tool(
            "read_record",
            "All that one record says.",
            ReadRecord,
            lambda register, asked: register.read(asked.kind, asked.ref.strip()),
        ),
        _tool(
            "search_records",
            "Records that mention the words, with the passage: what evidence there is, what a regulation says.",
            SearchRecords,
            lambda register, asked: register.search(asked.text, [asked.kind], asked.overdue),
        ),
        _tool(
            "check_claim",
            "The records of every kind that bear on a claim, with their states and evidence. The verdict is yours.",
            CheckClaim,
            lambda register, asked: register.search(asked.claim, list(KINDS)),
        ),
    ]


def _tool(name: str, description: str, arguments: type[Arguments], answer: Callable[[Register, Any], str]) -> Tool:
    async def look_up(scope: Scope, asked: Any) -> str:
        try:
            return await db.read(answer, Register(scope.project, day_in(scope.project, scope.now())), asked)
        except BadLookup as error:
            raise ToolError(str(error)) from None

    return Tool(name, description, arguments, lambda _: "lookup:register", look_up)
