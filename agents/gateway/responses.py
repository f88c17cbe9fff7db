"""The Responses API, without storing anything at the provider."""

from collections.abc import Iterator
from typing import Any

from agents.definition import Model
from agents.gateway.messages import Draft, Message

PATH = "/responses"


def request(
    model: Model, kind: str, messages: list[Message], tools: list[dict[str, Any]], longest: int
) -> dict[str, Any]:
    return {
        "model": model.name,
        "input": [item for message in messages for item in _items(message)],
        "tools": [{"type": "function", "strict": False, **tool} for tool in tools] or None,
        "max_output_tokens": max(16, longest),
        "temperature": model.temperature,
        "reasoning": {"effort": model.reasoning} if model.reasoning else None,
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }


def _items(message: Message) -> Iterator[dict[str, Any]]:
    if message.role == "tool":
        yield {"type": "function_call_output", "call_id": message.call_id, "output": message.text}
        return
    yield from message.extra.get("reasoning_items", [])
    if message.text:
        yield {"role": message.role, "content": message.text}
    for call in message.calls:
        yield {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}


def draft(answer: dict[str, Any]) -> Draft:
    output, usage = answer["output"], answer.get("usage") or {}
    parts = [part for item in output if item.get("type") == "message" for part in item.get("content") or []]
    calls = [item | {"id": item.get("call_id"), "extra": {}} for item in output if item.get("type") == "function_call"]
    # With nothing stored, reasoning can only be given back in its encrypted form.
    reasoning = [item for item in output if item.get("type") == "reasoning" and item.get("encrypted_content")]
    ended = (answer.get("incomplete_details") or {}).get("reason")
    if any(part.get("type") == "refusal" for part in parts):
        ended = "content_filter"
    extra = {"reasoning_items": reasoning} if reasoning else {}
    return Draft(
        parts,
        calls,
        extra,
        usage.get("input_tokens"),
        usage.get("output_tokens"),
        "length" if ended == "max_output_tokens" else ended,
    )
