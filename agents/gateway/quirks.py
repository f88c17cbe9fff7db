"""When a 400 names a parameter, the request is adjusted, and that is remembered for the model."""

import hashlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import re2

Body = dict[str, Any]
Adjustment = Callable[[Body], None]
_CEILING = re2.compile(r"(?:at most|less than or equal to|maximum value is|> |\[1, )`?\s*(\d{3,6})")
_LIMITS = ("max_tokens", "max_completion_tokens", "max_output_tokens")
_learnt: dict[tuple[str, str], list[Adjustment]] = {}


def adjustments_for(address: str, model: str) -> list[Adjustment]:
    return _learnt.setdefault((address, model), [])


def adjustment_after(words: str, body: Body) -> Adjustment | None:
    """`words` is the error in lower case, and `body` the request that earned it."""
    if "thought_signature" in words:
        return _stand_in_signatures
    if "reasoning_content" in words:
        everywhere = all(message.get("reasoning_content") for message in _replies(body))
        return _strip_reasoning if everywhere else _pad_reasoning
    if re2.search(r"tool.call.id|tool_calls\[\d+\]\.id", words) and "length" in words:
        return _short_ids
    if limit := next((name for name in _LIMITS if name in body and name in words), None):
        if (ceiling := _CEILING.search(words)) and int(ceiling[1]) < body[limit]:
            return partial(_cap, int(ceiling[1]))
        return partial(_rename, limit, "max_completion_tokens" if limit == "max_tokens" else "max_tokens")
    if "temperature" in body and "temperature" in words:
        return partial(_drop, "temperature")
    if "include" in body and ("encrypted" in words or "include" in words):
        return partial(_drop, "include")
    if "reasoning" in body and "reasoning" in words:
        return partial(_drop, "reasoning")
    if "reasoning_effort" in words or "support thinking" in words:
        # Newer models take tools only with reasoning explicitly off.
        if "tools" in words and body.get("reasoning_effort") != "none":
            return _reasoning_off
        return partial(_drop, "reasoning_effort")
    return None


def _replies(body: Body) -> Iterator[Body]:
    return (message for message in body.get("messages", []) if message["role"] == "assistant")


def _drop(name: str, body: Body) -> None:
    body.pop(name, None)


def _rename(old: str, new: str, body: Body) -> None:
    if old in body:
        body[new] = body.pop(old)


def _cap(ceiling: int, body: Body) -> None:
    body |= {name: min(body[name], ceiling) for name in _LIMITS if name in body}


def _reasoning_off(body: Body) -> None:
    if "tools" in body:
        body["reasoning_effort"] = "none"


def _pad_reasoning(body: Body) -> None:
    for message in _replies(body):
        message["reasoning_content"] = message.get("reasoning_content") or " "  # Kimi refuses an empty one


def _strip_reasoning(body: Body) -> None:
    for message in _replies(body):
        message.pop("reasoning_content", None)


def _stand_in_signatures(body: Body) -> None:
    for message in _replies(body):
        for call in message.get("tool_calls", [])[:1]:
            call.setdefault("extra_content", {"google": {"thought_signature": "skip_thought_signature_validator"}})


def _short_ids(body: Body) -> None:
    for message in body.get("messages", []):
        for holder, key in [(message, "tool_call_id"), *((call, "id") for call in message.get("tool_calls", []))]:
            if key in holder:
                holder[key] = hashlib.sha256(holder[key].encode()).hexdigest()[:9]
