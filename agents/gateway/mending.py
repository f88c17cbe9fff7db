"""Makes a usable, masked reply of whatever a server sent."""

import contextlib
import json
import secrets
from typing import Any

import orjson

from agents.gateway.messages import Call, Draft, Reply, estimate
from policies.base.text import storable
from policies.privacy.levels import Masked
from policies.privacy.masker import Masker

MOST_CALLS = 64
SPILLED = (
    "The model wrote a tool call as text. Check that its server has tool calling switched on: "
    "--enable-auto-tool-choice and --tool-call-parser for vLLM, --jinja for llama.cpp."
)
_ENDINGS = {
    "length": "The model used up its reply before it answered. Raise the largest reply, or lower the reasoning effort.",
    "content_filter": "The provider's content filter withheld the answer.",
}
_OPAQUE = ("id", "signature", "thought_signature", "encrypted_content", "data", "format", "type")


def mend(draft: Draft, masker: Masker, estimated: int) -> Reply:
    text, spilled = _without_spilled_calls(_without_thoughts(_joined(draft.text)))
    made = draft.calls or [call for call in spilled if call]
    fault = SPILLED if not made and (spilled or _is_a_call(text)) else ""
    text = "" if fault else text
    calls: list[Call] = []
    for call in made[:MOST_CALLS]:
        calls.append(_call(call, masker, taken={earlier.id for earlier in calls}))
    ending = _ENDINGS.get(str(draft.ended), "")
    return Reply(
        masker.outbound(text),
        calls,
        _masked(draft.extra, masker, _OPAQUE),
        tokens_in=_count(draft.tokens_in) or estimated,
        tokens_out=_count(draft.tokens_out) or estimate(f"{draft.text}{draft.calls}{draft.extra}"),
        fault=fault or ("" if text or calls else ending),
        warning="The answer was cut off at the largest reply." if text and draft.ended == "length" else "",
    )


def _count(tokens: Any) -> int:
    return min(tokens, 10**8) if isinstance(tokens, int) and tokens > 0 else 0


def _joined(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_joined(part.get("text") if isinstance(part, dict) else part) for part in content)
    return content if isinstance(content, str) else ""


def _without_thoughts(text: str) -> str:
    """Some chat templates open the thought themselves, and a reply that is cut off never closes it."""
    return text.rpartition("</think>")[2].partition("<think>")[0].strip()


def _without_spilled_calls(text: str) -> tuple[str, list[dict[str, Any]]]:
    """Calls that the server left in <tool_call> tags. One that cannot be read is empty."""
    before, *tagged = text.split("<tool_call>")
    found = [_loaded(piece.partition("</tool_call>")[0]) for piece in tagged]
    return before.strip(), [call | {"extra": {}} if isinstance(call, dict) and "name" in call else {} for call in found]


def _is_a_call(text: str) -> bool:
    """By its first words, since one that is broken or cut off is no finding either."""
    start = "".join(text[:400].removeprefix("```json").removeprefix("```").split()).lstrip("[")
    return start.startswith("{") and '"name":' in start and ('"arguments":' in start or '"parameters":' in start)


def _loaded(text: str) -> Any:
    with contextlib.suppress(orjson.JSONDecodeError):
        return orjson.loads(text)


def _call(call: dict[str, Any], masker: Masker, taken: set[str]) -> Call:
    given = call.get("id")
    # Nine letters and digits is the one form that every provider takes.
    call_id = storable(given) if isinstance(given, str) and given and given not in taken else secrets.token_hex(5)[:9]
    name, arguments = masker.outbound(str(call.get("name") or "unnamed"))[:128], call.get("arguments")
    for _ in range(2):  # some servers encode twice
        if isinstance(arguments, str):
            arguments = (_loaded(arguments) if arguments.strip() else {}) if arguments != "null" else {}
            arguments = False if arguments is None else arguments
    extra = _masked(call["extra"], masker, _OPAQUE)
    if arguments is not None and not isinstance(arguments, dict):
        fault = "The call was not made: its arguments are not a complete JSON object. Send it again."
        return Call(call_id, name, Masked("{}"), fault, extra)
    return Call(call_id, name, Masked(json.dumps(_masked(arguments or {}, masker), ensure_ascii=False)), extra=extra)


def _masked(value: Any, masker: Masker, opaque: tuple[str, ...] = (), key: str = "") -> Any:
    if isinstance(value, dict):
        return {str(masker.outbound(name)): _masked(inner, masker, opaque, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_masked(inner, masker, opaque, key) for inner in value]
    if key in opaque and isinstance(value, str):
        return storable(value)
    if isinstance(value, str) or (isinstance(value, int) and value > 10**11):  # a card may come as a number
        # Beside its key, since that may be all that marks a value as a password.
        masked = masker.outbound(f"{key}: {value}")
        said = masked.removeprefix(f"{key}: ") if masked.startswith(f"{key}: ") else str(masker.outbound(str(value)))
        return value if said == str(value) else said
    return value
