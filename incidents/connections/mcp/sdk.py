"""The official MCP client, speaking through our outbound client. Loaded on first use."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

import httpx2
from jsonschema import Draft202012Validator
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError
from yarl import URL

from incidents.connections import calling
from incidents.connections.mcp.schemas import mended
from incidents.connections.models import Connection
from policies.base.text import storable
from policies.outbound import OutboundError, Unreachable

SECONDS = 40
MOST_TOOLS = 500
MOST_PAGES = 50


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.trouble: OutboundError | None = None  # the SDK tells of it in words of its own, which say less

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        if request.method == "GET":  # the standing stream for a server's own messages, which one call does not need
            return httpx2.Response(405)
        headers = {name: value for name, value in request.headers.items() if name not in ("accept-encoding", "host")}
        url, seconds = URL(self.connection.url), 2 if request.method == "DELETE" else SECONDS
        reply = await calling.send(
            self.connection, request.method, url, headers=headers, data=request.content or None, seconds=seconds
        )
        if reply.cut:
            raise calling.too_large(self.connection)
        if request.method == "POST":
            self.trouble = calling.refusal(self.connection, reply) if reply.status >= 300 else None
        kept = [
            (name, value) for name, value in reply.headers.items() if name.lower().startswith(("mcp-", "content-t"))
        ]
        return httpx2.Response(reply.status, headers=kept, content=reply.body)


async def _with_client(connection: Connection, work: Callable[[Client], Awaitable[Any]]) -> Any:
    transport, done, begun = _Transport(connection), [], False
    try:
        async with asyncio.timeout(SECONDS), httpx2.AsyncClient(transport=transport, trust_env=False) as http:
            streams = streamable_http_client(connection.url, http_client=http, max_sse_event_size=None)
            async with Client(streams, cache=None, validate_tool_results=False) as client:
                begun = True
                done.append(await work(client))
    except Exception as error:
        if not done:  # a failure to say goodbye does not undo the answer
            failure = _explained(connection, error, transport.trouble)
            raise (failure if begun else Unreachable(str(failure))) from None
    return done[0]


def _explained(connection: Connection, error: BaseException, trouble: OutboundError | None) -> OutboundError:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, OutboundError):
        return error
    if isinstance(error, TimeoutError):
        return OutboundError(f"{connection.slug} did not answer within {SECONDS} seconds.")
    if isinstance(error, MCPError) and not trouble:
        return calling.Failed(f"{connection.slug} answered: {calling.start_of(str(error), calling.MOST_QUOTED)}")
    return trouble or calling.Failed(f"{connection.slug} did not answer as an MCP server does.")


async def tools(connection: Connection) -> dict[str, Any]:
    async def work(client: Client) -> dict[str, Any]:
        found, cursor = [], None
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            found += page.tools
            if not (cursor := page.next_cursor):
                break
        described = {
            tool.name: {
                "description": calling.start_of((tool.description or "").strip(), 1000),
                "schema": mended(tool.input_schema),
                "claims_read_only": bool(tool.annotations and tool.annotations.read_only_hint),
            }
            for tool in found[:MOST_TOOLS]
        }
        return _storable(described)

    return await _with_client(connection, work)


def _storable(value: Any) -> Any:
    if isinstance(value, dict):
        return {storable(name): _storable(one) for name, one in value.items()}
    if isinstance(value, list):
        return [_storable(one) for one in value]
    return storable(value) if isinstance(value, str) else value


async def call(connection: Connection, tool: str, arguments: dict[str, Any]) -> tuple[bool, str]:
    result = await _with_client(connection, lambda client: client.call_tool(tool, arguments))
    parts = [getattr(getattr(part, "resource", part), "text", f"({part.type} left out)") for part in result.content]
    structured = "" if result.structured_content is None else json.dumps(result.structured_content, ensure_ascii=False)
    return not result.is_error, "\n".join(parts) or structured


def faults(schema: dict[str, Any], arguments: dict[str, Any]) -> list[str]:
    """A mended schema has no pattern to run, and no reference to fetch. Nor does it say where null may go."""
    errors = [error for error in Draft202012Validator(schema).iter_errors(arguments) if error.instance is not None]
    return [f"{'.'.join(map(str, error.path)) or 'arguments'}: {error.message}" for error in errors]
