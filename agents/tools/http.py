from urllib.parse import parse_qsl

from pydantic import Field

from agents.tools.connected import Connected, about, given, tool
from agents.tools.protocol import Scope, Tool
from incidents.connections import calling, http
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection


class Get(Connected):
    path: str = Field(max_length=4000, description="With any ?query")


def offer(scope: Scope) -> list[Tool]:
    ours = given(scope, Kind.HTTP)
    listed = "; ".join(f"{one.slug} {' '.join(one.paths)}" for one in ours)
    return tool(
        ours, None, f"Reads from an HTTP service, at or below these paths: {listed}.{about(ours)}", Get, http_get
    )


async def http_get(scope: Scope, connection: Connection, asked: Get) -> str:
    path, _, query = asked.path.partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    if any(name.lower() == "_method" for name, _ in pairs):  # some frameworks would take the request for that method
        raise calling.NotAllowed("The parameter _method cannot be sent.")
    reply = await http.request(connection, "GET" if connection.allows("GET") else "HEAD", path, query=pairs)
    if 300 <= reply.status < 500:  # a 5xx is evidence about the service, and no fault of the call
        raise calling.refusal(connection, reply)
    if b"\0" in reply.body[:1024]:
        return f"HTTP {reply.status}, with a body that is not text."
    if reply.cut:
        start = calling.start_of(reply.text, len(reply.text) - 1)
        return f"HTTP {reply.status}. The body is over 1 MiB, and is cut there.\n{start}"
    return f"HTTP {reply.status}\n{reply.text or '(The body is empty.)'}"
