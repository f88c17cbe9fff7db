from functools import partial

from pydantic import BaseModel, ConfigDict

from agents.mcp.proposals import propose_call
from agents.tools.connected import given, live
from agents.tools.protocol import Result, Scope, Tool, ToolError
from incidents.connections.kinds import Kind
from incidents.connections.mcp import client
from incidents.connections.mcp.schemas import name_for
from incidents.connections.models import Connection

MOST_OFFERED = 90  # providers take 128 tools in all


class Anything(BaseModel):
    """Checked against the server's own schema when it is called."""

    model_config = ConfigDict(extra="allow")


def offer(scope: Scope) -> list[Tool]:
    return [
        _tool(connection, name)
        for connection in given(scope, Kind.MCP)
        for name in connection.operations
        if name in connection.tools and (name in connection.read_only_tools or scope.kind != "question")
    ][:MOST_OFFERED]


def _tool(connection: Connection, name: str) -> Tool:
    asks = "" if name in connection.read_only_tools else "Files a proposal, which a person must approve. "
    return Tool(
        name_for(connection.slug, name),
        asks + connection.tools[name]["description"],
        Anything,
        lambda _: f"connection:{connection.slug}",
        partial(_call, connection, name),
        placeholders="keep",
        schema=connection.tools[name]["schema"],
    )


async def _call(offered: Connection, name: str, scope: Scope, asked: Anything) -> str | Result:
    connection, arguments = await live(scope, offered), dict(asked.model_extra or {})
    if name in connection.read_only_tools:
        worked, text = await client.call(connection, name, arguments)
        if not worked:
            raise ToolError(text or "The tool failed, and gave no reason.")
        return text or "No data: the tool worked, and returned nothing."
    if scope.kind == "question":
        raise ToolError("This tool may change something, and a question only reads.")
    await client.check(connection, name, arguments)
    return Result(
        "Proposed. Nothing has been done: it happens only if a person approves it. Say so in your answer.",
        effect=partial(propose_call, scope, connection, name, arguments),
    )
