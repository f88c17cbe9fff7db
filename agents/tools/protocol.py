"""What a tool is. Each is one file here, whose `offer(scope)` returns the tools that an agent gets from it.

A tool either reads or files a proposal. It may not touch the database on the event loop: use `db.read`, and hand
any write back as the result's `effect`.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, Literal

from django.db.models import Model
from django.utils import timezone
from pydantic import BaseModel, ConfigDict

from agents.definition import Definition
from incidents.models import Incident
from policies.base.discovery import plugins
from policies.models import Project


class ToolError(Exception):
    """Tells the model what went wrong, and how to mend the call."""


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True)
class Scope:
    """What one run's tools may see."""

    project: Project
    definition: Definition
    incident: Incident | None
    run_id: int
    kind: str  # the run's `Run.Kind`
    purpose: str = ""
    as_of: datetime | None = None  # a backtest sees nothing later than this

    def now(self) -> datetime:
        return self.as_of or timezone.now()


@dataclass(frozen=True)
class Result:
    text: str
    # Runs in the transaction that saves the step, and never in a dry run. What it returns is listed as an output.
    effect: Callable[[], Model | None] | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    arguments: type[BaseModel]
    permission: Callable[[Any], str]  # from the arguments: what the service account must allow, such as "source:prom"
    function: Callable[[Scope, Any], Awaitable[str | Result]]
    # Placeholders in the arguments: restored for a trusted reader, kept, or treated as the agent's output.
    placeholders: Literal["restore", "keep", "output"] = "restore"
    bounded: bool = False  # it reads nothing later than `scope.now()`, so a backtest may call it
    grounds: bool = True  # its result is a lookup, on which an answer may rest
    fresh: bool = False  # it reads the agent's own settings, so a backtest calls it even where a result was recorded
    schema: dict[str, Any] | None = None  # in place of the one derived from `arguments`

    def described(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "description": self.description,
            "parameters": self.schema or schema_of(self.arguments),
        }


@cache
def _offers() -> list[Callable[[Scope], list[Tool]]]:
    return plugins("agents.tools", "offer")


def tools_for(scope: Scope) -> dict[str, Tool]:
    """Runs on a database thread, once a run."""
    return {tool.name: tool for offer in _offers() for tool in offer(scope)}


@cache
def schema_of(arguments: type[BaseModel]) -> dict[str, Any]:
    """Pydantic's schema without what costs tokens and tells a model nothing."""
    full = arguments.model_json_schema()
    properties = {name: _plain(field) for name, field in full["properties"].items()}
    return {"type": "object", "properties": properties} | ({"required": full["required"]} if "required" in full else {})


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    field = field.get("anyOf", [{}])[0] | field
    return {
        key: field[key]
        for key in ("type", "description", "enum", "items", "default")
        if field.get(key) not in (None, "")
    }
