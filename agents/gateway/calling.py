"""Masks, calls, mends the reply and counts its tokens, so that no caller can forget to."""

import asyncio
import random
import time
from dataclasses import replace
from typing import Any

import orjson

from agents.definition import Model
from agents.gateway import chat, client, quirks, responses
from agents.gateway.mending import mend
from agents.gateway.messages import Message, ModelError, Reply, TooLong, estimate_all
from agents.gateway.refusals import Refusal
from agents.providers.models import Provider
from policies import outbound
from policies.base.text import shorten
from policies.privacy.masker import Masker, each_text

RETRY_WAITS = (0.5, 2.0)
LONGEST_WAIT = 120
MOST_ADJUSTMENTS = 3


class Gateway:
    """One run's line to its model."""

    def __init__(self, provider: Provider, model: Model, masker: Masker) -> None:
        self.provider, self.model, self.masker = provider, model, masker
        self.api = responses if provider.api == Provider.Api.RESPONSES else chat
        self._masked_tools: dict[str, Any] = {}

    async def ask(
        self, messages: list[Message], tools: list[dict[str, Any]], *, max_tokens: int, seconds: float, spare: int = 0
    ) -> Reply:
        """`spare` is how many tokens may go on attempts whose outcome stays unknown."""
        masked = [replace(message, text=self.masker.inbound(message.text)) for message in messages]
        body = self.api.request(
            self.model, self.provider.kind, masked, [self._tool(tool) for tool in tools], max_tokens
        )
        attempts = _Attempts(self, estimate_all(messages, tools), spare, time.monotonic() + seconds)
        answer = await attempts.post({name: value for name, value in body.items() if value is not None})
        try:
            draft = self.api.draft(answer)
        except (LookupError, TypeError, AttributeError):
            raise attempts.failure("did not answer as a model does. Check its address and its API.") from None
        reply = mend(draft, self.masker, attempts.estimated)
        if self.provider.kind == Provider.Kind.OLLAMA and reply.tokens_in < attempts.estimated / 2 - 500:
            warning = (
                "Ollama seems to have dropped part of the conversation. Raise OLLAMA_CONTEXT_LENGTH on its server."
            )
            reply = replace(reply, warning=warning)
        return replace(reply, tokens_lost=attempts.lost)

    def _tool(self, tool: dict[str, Any]) -> Any:
        if tool["name"] not in self._masked_tools:
            self._masked_tools[tool["name"]] = _described(tool, self.masker)
        return self._masked_tools[tool["name"]]


def _described(schema: Any, masker: Masker) -> Any:
    """A tool with its prose masked. Names and types must reach the model as they are."""
    if not isinstance(schema, dict):
        return [_described(inner, masker) for inner in schema] if isinstance(schema, list) else schema
    prose = ("description", "title", "default", "examples", "enum", "const")
    return {
        key: each_text(inner, masker.inbound)
        if key in prose and not isinstance(inner, dict)
        else _described(inner, masker)
        for key, inner in schema.items()
    }


class _Attempts:
    """One request, tried until it is answered or there is no point in going on."""

    def __init__(self, gateway: Gateway, estimated: int, spare: int, deadline: float) -> None:
        self.provider, self.path = gateway.provider, gateway.api.PATH
        self.estimated, self.spare, self.deadline = estimated, spare, deadline
        self.learnt = quirks.adjustments_for(self.provider.address, gateway.model.name)
        self.waits, self.lost = list(RETRY_WAITS), 0

    async def post(self, body: dict[str, Any]) -> Any:
        for adjust in self.learnt:
            adjust(body)
        trying: list[quirks.Adjustment] = []
        while True:
            try:
                answer = await self._once(body)
            except client.Refused as refused:
                if len(trying) < MOST_ADJUSTMENTS and (adjustment := _adjusted(body, refused.refusal)):
                    trying.append(adjustment)
                else:
                    await self._after_refusal(refused.refusal)
            except outbound.OutboundError as error:
                await self._after_silence(error)
            else:
                if len(self.learnt) < 2 * MOST_ADJUSTMENTS:
                    self.learnt += trying
                return answer

    async def _once(self, body: dict[str, Any]) -> Any:
        content = await client.send(self.provider, self.path, orjson.dumps(body), self.deadline - time.monotonic())
        try:
            answer = orjson.loads(content)
        except orjson.JSONDecodeError:
            return None
        if isinstance(answer, dict) and (error := answer.get("error")) and not answer.get("choices"):
            code = error.get("code") if isinstance(error, dict) else None
            raise client.Refused(Refusal(code if isinstance(code, int) else 502, {}, content.decode()))
        return answer

    async def _after_refusal(self, refusal: Refusal) -> None:
        said = explained(self.provider, refusal)
        if refusal.is_too_long:
            raise self.failure(f"found the conversation too long. Lower its context_window. {said}", TooLong)
        if not (refusal.may_pass and await self._waited(refusal.wait)):
            raise self.failure(f"{refusal.advice()} {said}")

    async def _after_silence(self, error: outbound.OutboundError) -> None:
        if isinstance(error, outbound.Refused):
            raise self.failure(f"has an address that may not be used. {error}")
        if isinstance(error, outbound.Unreachable):
            advice = "cannot be reached. Check that it is running, and its address."
        else:
            self.lost += self.estimated
            advice = "is too slow, or broke off. Check on it, or raise the agent's limit of seconds."
        if self.lost > self.spare or not await self._waited(None):
            raise self.failure(f"{advice} {error}")

    async def _waited(self, asked: float | None) -> bool:
        if not self.waits:
            return False
        usual = self.waits.pop(0) * random.uniform(0.75, 1.25)
        wait = usual if asked is None else max(0, asked)
        if not wait <= min(LONGEST_WAIT, self.deadline - time.monotonic() - 0.1):
            return False
        await asyncio.sleep(wait)
        return True

    def failure(self, advice: str, kind: type[ModelError] = ModelError) -> ModelError:
        return kind(f"The provider {self.provider} {advice}", tokens=self.lost)


def _adjusted(body: dict[str, Any], refusal: Refusal) -> quirks.Adjustment | None:
    """Adjusts the request in the way that the refusal asks for, if that changes it."""
    if refusal.status not in (400, 422) or refusal.is_too_long:
        return None
    before = orjson.dumps(body)
    if adjustment := quirks.adjustment_after(refusal.words, body):
        adjustment(body)
    return adjustment if orjson.dumps(body) != before else None


def explained(provider: Provider, refusal: Refusal) -> str:
    """What the provider said, which may echo our key or our text."""
    said = " ".join(refusal.message.split())
    for secret in filter(None, [provider.api_key, *provider.headers.values()]):
        said = said.replace(secret, "<SECRET>")
    return f"It answered {refusal.status}" + (f": {shorten(str(Masker().inbound(said)), 300)}" if said else ".")
