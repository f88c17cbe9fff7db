"""What goes into the gateway and what comes out."""

import json
from dataclasses import dataclass, field
from typing import Any

from policies.privacy.levels import Masked


class ModelError(Exception):
    """No usable reply. The message tells the user what to do."""

    def __init__(self, reason: str, *, tokens: int = 0) -> None:
        super().__init__(reason)
        self.tokens = tokens  # charged for attempts whose outcome is unknown


class TooLong(ModelError):
    """The conversation does not fit the model's window."""


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: Masked  # a JSON object
    fault: str = ""  # why the arguments that the model wrote cannot be used
    extra: dict[str, Any] = field(default_factory=dict)


def call_key(name: str, arguments: str) -> str:
    """The same for two calls that ask the same."""
    return name + json.dumps(json.loads(arguments), sort_keys=True)


@dataclass(frozen=True)
class Reply:
    text: Masked
    calls: list[Call] = field(default_factory=list)
    # JSON that this provider needs back with the message, such as reasoning and signatures.
    extra: dict[str, Any] = field(default_factory=dict)
    tokens_in: int = 0
    tokens_out: int = 0
    tokens_lost: int = 0  # charged for earlier attempts whose outcome is unknown
    fault: str = ""  # why there is neither text nor a call
    warning: str = ""


@dataclass(frozen=True)
class Message:
    """One message of a conversation. The gateway masks any text that is not `Masked` yet."""

    role: str  # system, user, assistant or tool
    text: str
    calls: list[Call] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)
    call_id: str = ""


@dataclass
class Draft:
    """A reply as one of the two APIs gave it, before mending and masking."""

    text: Any
    calls: list[dict[str, Any]]  # each with id, name, arguments and extra
    extra: dict[str, Any]
    tokens_in: Any
    tokens_out: Any
    ended: Any  # the finish reason, in the words of Chat Completions


def estimate(text: str) -> int:
    """A token for three bytes, since logs cut up finer than prose; and two for three digits, which are finer still."""
    content = text.encode(errors="replace")
    digits = len(content) - len(content.translate(None, b"0123456789"))
    return (len(content) + digits) // 3 + 4


def estimate_all(messages: list[Message], tools: list[dict[str, Any]]) -> int:
    calls = sum(estimate(call.name + call.arguments) for message in messages for call in message.calls)
    thoughts = sum(estimate(message.extra.get("reasoning_content", "")) - 4 for message in messages if message.extra)
    return (
        calls + thoughts + sum(estimate(message.text) for message in messages) + (estimate(str(tools)) if tools else 0)
    )
