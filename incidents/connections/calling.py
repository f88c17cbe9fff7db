"""What every kind of connection sends its requests through."""

import base64
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import orjson
from yarl import URL

from incidents.connections.models import Connection
from incidents.connections.rules import trusting
from policies import outbound

SECONDS = 20
MOST_QUOTED = 1500
_SECRET_HEADERS = ("auth", "key", "token", "secret", "cookie")


class Failed(outbound.OutboundError):
    """The service answered, but not with what was asked for."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status


class NotAllowed(outbound.Refused):
    """The connection's rules forbid the call. Nothing was sent."""


def current(pk: int) -> Connection:
    if found := Connection.objects.filter(pk=pk).first():
        return found
    raise NotAllowed("The connection has been deleted.")


def require(connection: Connection, operation: str) -> None:
    if reason := connection.why_inactive():
        raise NotAllowed(reason)
    if not connection.allows(operation):
        allowed = ", ".join(connection.operations) or "nothing"
        raise NotAllowed(f"The connection {connection.slug} does not allow {operation[:80]}. It allows: {allowed}.")


def address(connection: Connection, path: str) -> URL:
    """`path` is already quoted."""
    base = URL(connection.url)
    return base.with_path(base.raw_path.rstrip("/") + path, encoded=True)


def credentials(connection: Connection) -> dict[str, str]:
    signed = {"authorization": f"Bearer {connection.token}"} if connection.token else {}
    if connection.username:
        pair = base64.b64encode(f"{connection.username}:{connection.password}".encode()).decode()
        signed = {"authorization": f"Basic {pair}"}
    return signed | {name.lower(): value for name, value in connection.headers.items()}


async def fetch(connection: Connection, method: str, url: str | URL, **options: Any) -> outbound.Response:
    """Follows no redirect, which could lead out of what the connection allows."""
    if connection.ca_certificate:
        options["ssl"] = trusting(connection.ca_certificate)
    return await outbound.fetch(method, url, follow=False, **{"seconds": SECONDS} | options)


async def send(
    connection: Connection, method: str, url: URL, *, headers: dict[str, str] | None = None, **options: Any
) -> outbound.Response:
    """With the connection's credentials, which are taken out of a reply that echoes them."""
    own = credentials(connection)
    given = {name.lower(): value for name, value in (headers or {}).items()}
    reply = await fetch(connection, method, url, headers=given | own, **options)
    body = reply.body
    secrets = [value.rpartition(" ")[2] for name, value in own.items() if any(map(name.count, _SECRET_HEADERS))]
    for secret in secrets:
        body = body.replace(secret.encode(), b"(secret)") if len(secret) >= 12 else body
    return replace(reply, body=body)


async def get(connection: Connection, path: str, query: Any = None, **options: Any) -> outbound.Response:
    reply = await send(connection, "GET", address(connection, path), params=query, **options)
    if not 200 <= reply.status < 300:
        raise refusal(connection, reply)
    return reply


async def get_json(connection: Connection, path: str, query: Any = None, **options: Any) -> Any:
    reply = await get(connection, path, query, **options)
    if reply.cut:
        raise too_large(connection)
    with understood(connection):
        return orjson.loads(reply.body)


@contextmanager
def understood(connection: Connection) -> Iterator[None]:
    """Around code that takes a reply apart."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError):
        raise Failed(f"{connection.slug} did not answer as {connection.get_kind_display()} does.") from None


def too_large(connection: Connection) -> Failed:
    return Failed(
        f"The reply of {connection.slug} is too large. Ask for less: filter, aggregate or shorten the period."
    )


def refusal(connection: Connection, reply: outbound.Response) -> Failed:
    """In the service's own words, which usually say how to mend the call."""
    said = reply.body[:20_000].decode(errors="replace").strip()
    try:
        parsed = orjson.loads(said)
        said = str(parsed.get("message") or parsed.get("error") or said)
    except (ValueError, AttributeError):
        said = "" if said.startswith("<") else said
    if 300 <= reply.status < 400:
        said = "It redirects, which is not followed. Its address may be wrong, or a sign-in page may be in the way."
    elif reply.status == 401:
        said = f"It does not accept the connection's credentials. {said}"
    return Failed(f"{connection.slug} answered {reply.status}. {start_of(said, MOST_QUOTED)}".strip(), reply.status)


def start_of(text: str, limit: int) -> str:
    """Ends at a break, since the masker would not know half a credential or half an address."""
    if len(text) <= limit:
        return text
    end = next((at for mark in '\n", ' if (at := text.rfind(mark, limit // 2, limit)) > 0), limit)
    return f"{text[:end]} …"
