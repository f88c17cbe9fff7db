"""The Chat Completions API."""

from typing import Any

from agents.definition import Model
from agents.gateway.messages import Draft, Message

PATH = "/chat/completions"
_OURS = {
    "role",
    "content",
    "tool_calls",
    "function_call",
    "refusal",
    "annotations",
    "audio",
    "id",
    "type",
    "function",
    "index",
}


def request(
    model: Model, kind: str, messages: list[Message], tools: list[dict[str, Any]], longest: int
) -> dict[str, Any]:
    """Sends little: whatever is not configured is left to the server."""
    return {
        "model": model.name,
        "messages": [_message(message) for message in messages],
        "tools": [{"type": "function", "function": tool} for tool in tools] or None,
        "max_completion_tokens" if kind in ("openai", "azure") else "max_tokens": longest,
        "temperature": model.temperature,
        "reasoning_effort": model.reasoning or None,
    }


def _message(message: Message) -> dict[str, Any]:
    wire = message.extra | {"role": message.role, "content": message.text}
    if message.calls:
        wire["content"] = message.text or None
        wire["tool_calls"] = [
            call.extra
            | {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    return wire | ({"tool_call_id": message.call_id} if message.call_id else {})


def draft(answer: dict[str, Any]) -> Draft:
    choice, usage = answer["choices"][0], answer.get("usage") or {}
    message = choice["message"]
    made = message.get("tool_calls") or (
        [{"function": message["function_call"]}] if message.get("function_call") else []
    )
    calls = [{"id": call.get("id"), "extra": _unknown(call), **(call.get("function") or {})} for call in made]
    ended = "content_filter" if message.get("refusal") else choice.get("finish_reason")
    return Draft(
        message.get("content"),
        calls,
        _unknown(message),
        usage.get("prompt_tokens"),
        usage.get("completion_tokens"),
        ended,
    )


def _unknown(part: dict[str, Any]) -> dict[str, Any]:
    """Reasoning and signatures, which some providers want back exactly where they put them."""
    return {name: value for name, value in part.items() if name not in _OURS and value is not None}
