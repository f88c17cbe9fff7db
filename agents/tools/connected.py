"""What the tools of every kind of connection share."""

from collections.abc import Awaitable, Callable
from datetime import datetime, timedelta
from typing import Any

import re2
from pydantic import Field

from agents.tools.protocol import Arguments, Scope, Tool, ToolError, schema_of
from incidents.connections import calling
from incidents.connections.models import Connection
from policies.base import db
from policies.base.cache import per_revision
from policies.base.text import shorten
from policies.models import Project

POINTS = 120
_TEXT_OR_COMMENT = re2.compile(r"""(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#[^\r\n]*""")
_MOVES_AHEAD = re2.compile(r"(?i)@|/\*|//|\boffset\b\s*[^\s\d=!,)]")


class Connected(Arguments):
    connection: str = ""


class Query(Connected):
    query: str = Field(min_length=1, max_length=4000)
    minutes: int = Field(60, ge=1, le=43_200, description="How far back")


@per_revision
def _connections_of(project: Project) -> dict[int, Connection]:
    return Connection.objects.filter(project=project).in_bulk()


def given(scope: Scope, kind: str) -> list[Connection]:
    """The agent's connections of one kind."""
    rows = _connections_of(scope.project) if scope.definition.connections else {}
    return [rows[one.id] for one in scope.definition.connections if one.id in rows and rows[one.id].kind == kind]


async def live(scope: Scope, connection: Connection) -> Connection:
    """The connection as it is now, if the agent may still use it."""
    row = await db.read(calling.current, connection.pk)
    if reason := row.why_unusable():
        raise ToolError(reason)
    if scope.definition.built_in and not row.open_to_built_in:
        raise ToolError(f"The connection {row.slug} is no longer open to the built-in agents.")
    return row


def tool(
    connections: list[Connection],
    operation: str | None,
    description: str,
    arguments: type[Connected],
    function: Callable[[Scope, Connection, Any], Awaitable[str]],
    **options: Any,
) -> list[Tool]:
    """One tool, named as its function, for all the connections that allow the operation. A lone one needs no naming."""
    usable = {one.slug: one for one in connections if operation is None or one.allows(operation)}
    if not usable:
        return []
    only = next(iter(usable)) if len(usable) == 1 else ""

    async def call(scope: Scope, asked: Connected) -> str:
        if (slug := asked.connection or only) not in usable:
            raise ToolError(f"Name the connection, one of: {', '.join(usable)}.")
        return await function(scope, await live(scope, usable[slug]), asked)

    schema = schema_of(arguments)
    properties = {name: field for name, field in schema["properties"].items() if name != "connection"}
    schema = schema | {"properties": properties}
    if not only:
        properties["connection"] = {"type": "string", "enum": list(usable)}
        schema["required"] = ["connection", *schema.get("required", [])]
    return [
        Tool(
            function.__name__,
            description,
            arguments,
            lambda asked: f"connection:{asked.connection or only}",
            call,
            schema=schema,
            **options,
        )
    ]


def about(connections: list[Connection]) -> str:
    """What the admin says they hold, for the description of a kind's main tool."""
    return "".join(f" {one.slug}: {shorten(one.description, 400)}" for one in connections if one.description)


def period(scope: Scope, minutes: int) -> tuple[datetime, datetime, float]:
    """Its start, its end, and a step in seconds that lands on both."""
    end = scope.now()
    return end - timedelta(minutes=minutes), end, max(1, minutes * 60 / POINTS)


def keep_to_the_past(scope: Scope, query: str) -> None:
    """PromQL and LogQL can move a selector in time, and so beyond the end of the period."""
    if scope.as_of and _MOVES_AHEAD.search(_TEXT_OR_COMMENT.sub(" ", query)):
        raise ToolError("Leave out @, and give offset only a plain duration such as 1h.")
