"""The one way out: every request to a provider, a connection or a webhook is made here."""

import asyncio
import ipaddress
import socket
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import aiohttp
from django.conf import settings
from django.core.exceptions import ValidationError
from yarl import URL

MAX_BYTES = 8 * 2**20
MAX_REDIRECTS = 3
# Cloud metadata services that are not link-local.
_METADATA = {ipaddress.ip_address(address) for address in ("fd00:ec2::254", "fd20:ce::254", "100.100.100.200")}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")  # a gateway dials the IPv4 address in the last four bytes
_sessions: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, aiohttp.ClientSession] = weakref.WeakKeyDictionary()


class OutboundError(Exception):
    """A request that got no answer. The message names the host, and never the rest of the address."""


class Refused(OutboundError, OSError):
    """The address is one that Firstwatch may not dial. Nothing was sent."""


class Unreachable(OutboundError):
    """No connection was made. Nothing was sent."""


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes
    cut: bool

    @property
    def text(self) -> str:
        return self.body.decode(errors="replace")


def validate_url(value: str) -> None:
    try:
        url = URL(value)
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ValidationError("Enter an address that starts with http:// or https://.")
    if url.user or url.password:
        raise ValidationError("Leave the username and password out of the address, which is not stored encrypted.")


def check_address(dialled: str) -> None:
    address = ipaddress.ip_address(dialled.partition("%")[0])
    address = getattr(address, "ipv4_mapped", None) or address
    if address in _NAT64:
        address = ipaddress.IPv4Address(address.packed[-4:])
    if address.is_link_local or address.is_multicast or address.is_unspecified or address in _METADATA:
        raise Refused(f"{address} is a link-local or reserved address, which Firstwatch never contacts.")
    allowed = [ipaddress.ip_network(network, strict=False) for network in settings.OUTBOUND_NETWORKS]
    if allowed and not address.is_global and not any(address in network for network in allowed):
        raise Refused(f"{address} is outside FIRSTWATCH_OUTBOUND_NETWORKS.")


def checked_socket(address: Any) -> socket.socket:
    """Made for each address just before it is dialled, so no second DNS answer can change where we go."""
    family, kind, protocol, _, (host, *_) = address
    check_address(host)
    return socket.socket(family, kind, protocol)


def session() -> aiohttp.ClientSession:
    loop = asyncio.get_running_loop()
    if loop not in _sessions:
        connector = aiohttp.TCPConnector(limit=0, socket_factory=checked_socket)
        _sessions[loop] = aiohttp.ClientSession(
            connector=connector, cookie_jar=aiohttp.DummyCookieJar(), timeout=aiohttp.ClientTimeout(sock_connect=10)
        )
    return _sessions[loop]


async def close() -> None:
    if opened := _sessions.pop(asyncio.get_running_loop(), None):
        await opened.close()


def wait_for(work: Any) -> Any:
    """Runs a coroutine that makes requests, from code that has no event loop."""

    async def closing() -> Any:
        try:
            return await work
        finally:
            await close()

    return asyncio.run(closing())


async def fetch(
    method: str, url: str | URL, *, seconds: float = 20, limit: int = MAX_BYTES, follow: bool = True, **options: Any
) -> Response:
    """Takes aiohttp's `options`. A body over `limit` is cut. Only a GET may `follow` a redirect, within its origin."""
    target = URL(url)
    try:
        async with asyncio.timeout(seconds):
            for _ in range(MAX_REDIRECTS + 1):
                async with session().request(method, target, allow_redirects=False, **options) as reply:
                    if not follow or method != "GET" or reply.status not in (301, 302, 303, 307, 308):
                        return await _read(reply, limit)
                    moved = reply.url.join(URL(reply.headers.get("Location", "")))
                    if moved.origin() != target.origin():
                        raise OutboundError(f"{target.host} redirects to another origin, which is not followed.")
                    target, options = moved, options | {"params": None}
            raise OutboundError(f"{target.host} redirects too many times.")
    except aiohttp.ConnectionTimeoutError:
        raise Unreachable(f"Cannot connect to {target.host}:{target.port} (timed out).") from None
    except TimeoutError:
        raise OutboundError(f"{target.host} did not answer within {seconds:.0f} seconds.") from None
    except aiohttp.ClientConnectorCertificateError as error:
        cause = getattr(error.certificate_error, "verify_message", "not valid")
        raise Unreachable(f"The certificate of {target.host} is not trusted ({cause}).") from None
    except aiohttp.ClientConnectorError as error:
        if isinstance(error.os_error, Refused):
            raise error.os_error from None
        cause = error.os_error.strerror or type(error.os_error).__name__
        raise Unreachable(f"Cannot connect to {target.host}:{target.port} ({cause}).") from None
    except (aiohttp.ClientError, ValueError) as error:
        raise OutboundError(f"The request to {target.host} broke off ({type(error).__name__}).") from None


async def _read(reply: aiohttp.ClientResponse, limit: int) -> Response:
    body = bytearray()
    while len(body) <= limit and (chunk := await reply.content.read(2**16)):
        body += chunk
    return Response(reply.status, reply.headers, bytes(body[:limit]), cut=len(body) > limit)
