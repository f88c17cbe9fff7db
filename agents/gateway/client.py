"""The `openai` client, speaking through our outbound client."""

from functools import lru_cache
from urllib.parse import parse_qsl

import httpx2
import openai

from agents.providers.models import Provider
from policies import outbound


class _Transport(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        reply = await outbound.fetch(
            request.method,
            str(request.url),
            headers={name: value for name, value in request.headers.items() if name != "accept-encoding"},
            data=request.content or None,
            seconds=request.extensions["timeout"]["read"],
        )
        headers = [(name, value) for name, value in reply.headers.items() if name.lower() != "content-encoding"]
        return httpx2.Response(reply.status, headers=headers, content=reply.body)


def client_for(provider: Provider) -> openai.AsyncOpenAI:
    return _client(provider.address, provider.api_key, tuple(provider.headers.items()))


@lru_cache(maxsize=256)
def _client(address: str, key: str, headers: tuple[tuple[str, str], ...]) -> openai.AsyncOpenAI:
    base, _, query = address.partition("?")
    return openai.AsyncOpenAI(
        base_url=base,
        api_key=key or "none",  # never empty, or the SDK would send this machine's own key
        default_headers=dict(headers),
        default_query=dict(parse_qsl(query)),
        max_retries=0,
        http_client=httpx2.AsyncClient(transport=_Transport(), trust_env=False),
    )
