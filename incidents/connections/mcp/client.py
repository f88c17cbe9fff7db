"""MCP servers over Streamable HTTP. Each call is a session of its own."""

import asyncio
from importlib import import_module
from typing import Any

from incidents.connections import calling
from incidents.connections.models import Connection


async def _sdk() -> Any:
    return await asyncio.to_thread(import_module, "incidents.connections.mcp.sdk")


async def verify(connection: Connection) -> dict[str, Any]:
    """Returns its tools. Agents are shown these, so a server cannot change a description unseen."""
    return await (await _sdk()).tools(connection)


async def check(connection: Connection, tool: str, arguments: dict[str, Any]) -> None:
    calling.require(connection, tool)
    if tool not in connection.tools:
        raise calling.NotAllowed(f"{connection.slug} did not offer {tool} when it was verified.")
    if faults := (await _sdk()).faults(connection.tools[tool]["schema"], arguments):
        raise calling.NotAllowed(f"The call was not made. Mend its arguments. {'; '.join(faults[:10])}")


async def call(connection: Connection, tool: str, arguments: dict[str, Any]) -> tuple[bool, str]:
    """Whether the tool says that it worked, and its answer. `Unreachable` and `Refused` mean that it was not called."""
    await check(connection, tool, arguments)
    return await (await _sdk()).call(connection, tool, arguments)
