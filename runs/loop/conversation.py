"""Turns a transcript into messages that fit a number of tokens."""

from dataclasses import dataclass
from typing import Any

from agents.gateway.messages import Call, Message, estimate_all
from policies.privacy.levels import Masked
from runs.models import Step

MOST_SHOWN = 12_000  # characters of one result; the rest can be paged
LEAST_SHOWN = 300


@dataclass(frozen=True)
class Fitted:
    messages: list[Message]
    tokens: int
    shown: int  # the most characters shown of any one piece of evidence
    dropped: int  # how many of the first turns are left out


def fit(steps: list[Step], tools: list[dict[str, Any]], room: int) -> Fitted | None:
    """Cuts the longest evidence first, and then drops whole turns, oldest first. None if nothing would fit."""
    if (whole := _attempt(steps, tools, MOST_SHOWN, 0)).tokens <= room:
        return whole
    replies = sum(step.kind == Step.Kind.REPLY for step in steps)
    for dropped in range(max(1, replies)):
        if (best := _attempt(steps, tools, LEAST_SHOWN, dropped)).tokens > room:
            continue
        too_much = MOST_SHOWN
        while too_much - best.shown > 100:
            middle = _attempt(steps, tools, (best.shown + too_much) // 2, dropped)
            best, too_much = (middle, too_much) if middle.tokens <= room else (best, middle.shown)
        return best
    return None


def _attempt(steps: list[Step], tools: list[dict[str, Any]], shown: int, dropped: int) -> Fitted:
    messages: list[Message] = []
    turn = 0
    for step in steps:
        turn += step.kind == Step.Kind.REPLY
        if not (0 < turn <= dropped) and (message := _message(step, shown)):
            if messages and message.role == messages[-1].role == "user":  # some chat templates demand alternation
                message = Message("user", Masked(f"{messages.pop().text}\n\n{message.text}"))
            messages.append(message)
    return Fitted(messages, estimate_all(messages, tools), shown, dropped)


def _message(step: Step, shown: int) -> Message | None:
    match step.kind:
        case Step.Kind.SYSTEM:
            return Message("system", Masked(step.text))
        case Step.Kind.CONTEXT:
            return Message("user", Masked(f"[{step.label}] {step.name}\n{_cut(step, shown)}"))
        case Step.Kind.REMINDER:
            return Message("user", Masked(step.text))
        case Step.Kind.REPLY if step.text or calls_in(step):
            return Message("assistant", Masked(step.text), calls_in(step), step.detail.get("extra", {}))
        case Step.Kind.RESULT:
            head = f"[{step.label}]" if step.label else "Error:"
            again = " You made this call before. The result is the same:" if step.detail.get("repeated") else ""
            return Message("tool", Masked(f"{head}{again} {_cut(step, shown)}"), call_id=step.detail["call"])
    return None


def _cut(step: Step, shown: int) -> str:
    if len(step.text) <= shown:
        return step.text
    # At a space, so that no placeholder is cut in two.
    end = max(step.text.rfind(" ", shown - 40, shown), step.text.rfind("\n", shown - 40, shown), shown - 40)
    label, offset = step.detail.get("page_of", (step.label, 0))
    how = f' Call read_more(label="{label}", offset={offset + end}) for the rest.' if label else ""
    return f"{step.text[:end]}\n[Cut here.{how}]"


def calls_in(reply: Step) -> list[Call]:
    return [Call(**call | {"arguments": Masked(call["arguments"])}) for call in reply.detail.get("calls", [])]
