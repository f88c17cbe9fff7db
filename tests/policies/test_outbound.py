import asyncio
import socket

import pytest
from aiohttp import web

from policies import outbound
from tests.support.loopback import Service


@pytest.fixture
def resolving_to(monkeypatch):
    """Makes every name resolve to one address, and makes connecting impossible."""

    async def never(*_):
        pytest.fail("A connection was attempted.")

    def set_up(address):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET

        async def resolve(self, host, port=0, *_, **__):
            return [{"hostname": host, "host": address, "port": port, "family": family, "proto": 6, "flags": 0}]

        monkeypatch.setattr("aiohttp.resolver.DefaultResolver.resolve", resolve)
        monkeypatch.setattr("asyncio.selector_events.BaseSelectorEventLoop.sock_connect", never)

    return set_up


@pytest.mark.parametrize("address", ["169.254.7.7", "fe80::7", "::ffff:169.254.7.7", "64:ff9b::169.254.7.7", "0.0.0.0"])
def test_a_name_that_resolves_to_a_link_local_address_is_never_dialled(resolving_to, address):
    resolving_to(address)
    with pytest.raises(outbound.Refused, match="link-local"):
        outbound.wait_for(outbound.fetch("GET", "http://innocent.test/"))


def test_the_operator_can_narrow_the_private_addresses(resolving_to, settings):
    settings.OUTBOUND_NETWORKS = ["127.0.1.0/24"]
    resolving_to("127.0.2.1")
    with pytest.raises(outbound.Refused, match="FIRSTWATCH_OUTBOUND_NETWORKS"):
        outbound.wait_for(outbound.fetch("GET", "http://inside.test/"))


@pytest.fixture
def service():
    async def handle(request):
        if "to" in request.query:
            raise web.HTTPFound(request.query["to"])
        await asyncio.sleep(float(request.query.get("wait", 0)))
        return web.Response(body=b"x" * 5000)

    made = Service(handle)
    yield made
    made.close()


def test_a_redirect_is_followed_only_within_its_origin(service):
    assert outbound.wait_for(outbound.fetch("GET", f"{service.url}/?to=/here")).status == 200
    with pytest.raises(outbound.OutboundError, match="another origin"):
        outbound.wait_for(
            outbound.fetch("GET", service.url, params={"to": service.url.replace("127.0.0.1", "localhost")})
        )


def test_a_reply_is_limited_in_size_and_time(service):
    reply = outbound.wait_for(outbound.fetch("GET", service.url, limit=1000))
    assert (len(reply.body), reply.cut) == (1000, True)
    with pytest.raises(outbound.OutboundError, match="did not answer"):
        outbound.wait_for(outbound.fetch("GET", f"{service.url}/?wait=60", seconds=0.1))
