"""Masks, calls, mends the reply and counts its tokens, so that no caller can forget to."""

import asyncio
import json
import time
from typing import Any

import httpx2
import openai
import orjson

from agents.definition import Model
from agents.gateway.client import client_for
from agents.gateway.messages import Call, Message, ModelError, Reply, TooLong, estimate, estimate_all
from agents.providers.models import Provider
from policies.outbound import OutboundError
from policies.privacy.levels import Masked
from policies.privacy.masker import Masker, each_text

RETRY_WAITS = (0.5, 2)


class Gateway:
    """One run's line to its model."""

    def __init__(self, provider: Provider, model: Model, masker: Masker) -> None:
        self.provider, self.model, self.masker = provider, model, masker
        self._masked_tools: dict[str, Any] = {}

    async def ask(
        self, messages: list[Message], tools: list[dict[str, Any]], *, max_tokens: int, seconds: float
    ) -> Reply:
        body: dict[str, Any] = {"model": self.model.name, "messages": [self._wire(message) for message in messages]}
        body["max_completion_tokens" if self.provider.kind in ("openai", "azure") else "max_tokens"] = max_tokens
        optional = {"temperature": self.model.temperature, "reasoning_effort": self.model.reasoning or None}
        body |= {name: value for name, value in optional.items() if value is not None}
        if tools:
            body["tools"] = [{"type": "function", "function": self._tool(tool)} for tool in tools]
        answer = await self._post(body, time.monotonic() + seconds)
        try:
            return self._reply(orjson.loads(answer), estimate_all(messages, tools))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ModelError(
                f"The provider {self.provider} did not answer as a model does. Check its address."
            ) from None

    async def _post(self, body: dict[str, Any], deadline: float) -> bytes:
        for wait in (*RETRY_WAITS, None):
            try:
                reply = await client_for(self.provider).post(
                    "/chat/completions",
                    cast_to=httpx2.Response,
                    body=body,
                    options={"timeout": deadline - time.monotonic()},
                )
                return reply.content
            except openai.APIStatusError as error:
                said = self.masker.outbound(error.response.text[:2000])[:300]
                if "context" in said.lower():
                    raise TooLong(f"The conversation does not fit the model: {said}") from None
                reason = f"The provider {self.provider} answered {error.status_code}: {said}"
                if error.status_code < 500 and error.status_code != 429:
                    break
            except (openai.APIConnectionError, OutboundError) as error:
                reason = f"The provider {self.provider} is not answering. {error.__cause__ or error}"
            if wait is None or time.monotonic() + wait >= deadline:
                break
            await asyncio.sleep(wait)
        raise ModelError(reason)

    def _tool(self, tool: dict[str, Any]) -> Any:
        if tool["name"] not in self._masked_tools:
            self._masked_tools[tool["name"]] = each_text(tool, self.masker.inbound)
        return self._masked_tools[tool["name"]]

    def _wire(self, message: Message) -> dict[str, Any]:
        wire = message.extra | {"role": message.role, "content": self.masker.inbound(message.text)}
        if message.calls:
            wire["tool_calls"] = [
                {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
                for call in message.calls
            ]
        return wire | ({"tool_call_id": message.call_id} if message.call_id else {})

    def _reply(self, answer: Any, estimated: int) -> Reply:
        message, usage = answer["choices"][0]["message"], answer.get("usage") or {}
        text = self.masker.outbound((message.get("content") or "").strip())
        calls = [self._call(call) for call in message.get("tool_calls") or []]
        tokens_in, tokens_out = (
            usage.get("prompt_tokens") or estimated,
            usage.get("completion_tokens") or estimate(str(message)),
        )
        return Reply(text, calls, tokens_in=tokens_in, tokens_out=tokens_out)

    def _call(self, call: Any) -> Call:
        name = call["function"]["name"]
        try:
            arguments = dict(json.loads(call["function"]["arguments"] or "{}"))
        except (ValueError, TypeError):
            return Call(call["id"], name, Masked("{}"), "The arguments are not a JSON object.")
        return Call(call["id"], name, Masked(json.dumps(each_text(arguments, self.masker.outbound))))
