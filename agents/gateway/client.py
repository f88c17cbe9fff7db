"""The `openai` client, speaking through our outbound client."""

from functools import lru_cache
from typing import Any
from urllib.parse import parse_qsl

import httpx2
import openai

from agents.gateway.refusals import Refusal
from agents.providers.models import Provider
from policies import outbound

# The SDK adds headers from this machine's environment, and others that describe the machine.
_PASSED_ON = ("accept", "content-type", "user-agent")


class Refused(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class _Transport(httpx2.AsyncBaseTransport):
    def __init__(self, headers: dict[str, str]) -> None:
        self.headers = headers

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        headers = {name: request.headers[name] for name in _PASSED_ON if name in request.headers} | self.headers
        seconds = request.extensions["timeout"]["read"]
        reply = await outbound.fetch(
            request.method, str(request.url), headers=headers, data=request.content or None, seconds=seconds
        )
        kept = [
            (name, value) for name, value in reply.headers.items() if name.lower().startswith(("retry-", "x-should"))
        ]
        return httpx2.Response(reply.status, headers=kept, content=reply.body)


async def send(provider: Provider, path: str, body: bytes | None, seconds: float, **query: str) -> bytes:
    """A POST, or with no body a GET. Raises `Refused` or an `OutboundError`."""
    client = _client(provider.address, tuple(_headers(provider).items()))
    options: Any = {"timeout": seconds, "params": query}
    try:
        if body is None:
            return (await client.get(path, cast_to=httpx2.Response, options=options)).content
        return (await client.post(path, cast_to=httpx2.Response, content=body, options=options)).content
    except openai.APIStatusError as error:
        raise Refused(Refusal(error.status_code, error.response.headers, error.response.text)) from None
    except openai.APIConnectionError as error:
        raise error.__cause__ or error from None


def _headers(provider: Provider) -> dict[str, str]:
    key = provider.api_key
    headers = {"authorization": f"Bearer {key}"}
    if provider.kind == Provider.Kind.AZURE:
        headers = {"api-key": key}
    if provider.kind == Provider.Kind.ANTHROPIC:  # its list of models is in its native API
        headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
    return (headers if key else {}) | {name.lower(): value for name, value in provider.headers.items()}


@lru_cache(maxsize=256)
def _client(address: str, headers: tuple[tuple[str, str], ...]) -> openai.AsyncOpenAI:
    base, _, query = address.partition("?")
    return openai.AsyncOpenAI(
        base_url=base.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses"),
        api_key="set by the transport",
        default_query=dict(parse_qsl(query)),
        max_retries=0,
        http_client=httpx2.AsyncClient(transport=_Transport(dict(headers)), trust_env=False),
    )
