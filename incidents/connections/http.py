"""Any HTTP service, under the connection's listed paths."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from incidents.connections import calling
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.connections.rules import is_plain_path
from policies.base import db
from policies.outbound import Response

MAX_BYTES = 2**20
# With these a request could name another host, path or method than the one that was checked.
_STEERING = {"host", "x-http-method-override", "x-http-method", "x-method-override", "x-original-url", "x-rewrite-url"}


async def request(
    connection: Connection,
    method: str,
    path: str,
    *,
    query: Any = None,
    json: Any = None,
    headers: Mapping[str, str] | None = None,
    seconds: float | None = None,
) -> Response:
    """Checked against the connection as it is now. Any status is returned, a redirect too."""
    live = await db.read(calling.current, connection.pk)
    if reason := why_not(live, method, path) or live.why_inactive():
        raise calling.NotAllowed(reason)
    if steering := _STEERING & {name.lower() for name in headers or {}}:
        raise calling.NotAllowed(f"The header {min(steering)} cannot be set.")
    url = calling.address(live, _quoted(path))
    limits: dict[str, Any] = {"limit": MAX_BYTES, "seconds": seconds or calling.SECONDS}
    return await calling.send(live, method.upper(), url, params=query, json=json, headers=dict(headers or {}), **limits)


def why_not(connection: Connection, method: str, path: str) -> str:
    """Why the connection would refuse the request, whatever its status."""
    if connection.kind != Kind.HTTP:
        return f"{connection.slug} is not an HTTP connection."
    if not connection.allows(method.upper()):
        return f"The connection {connection.slug} does not allow {method.upper()}."
    if not is_plain_path(path):
        return "A path starts with one /, and has no host, query, backslash or dot segment."
    if not any(f"{_quoted(path)}/".startswith(f"{_quoted(listed).rstrip('/')}/") for listed in connection.paths):
        return f"The path is outside those that {connection.slug} allows: {', '.join(connection.paths)}."
    return ""


def _quoted(path: str) -> str:
    return quote(path, safe="/%:@,=+~")


async def verify(connection: Connection) -> None:
    """A listed path is often only a prefix, or takes only POST, so 404, 405 and 501 are answers too."""
    url = calling.address(connection, _quoted(connection.paths[0]))
    reply = await calling.send(connection, "GET" if connection.allows("GET") else "HEAD", url, limit=4096)
    if reply.status in (401, 403, 407, 500) or reply.status > 501:
        raise calling.refusal(connection, reply)
