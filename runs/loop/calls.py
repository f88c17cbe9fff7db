"""Carries out the tool calls of one reply, side by side. Whatever goes wrong goes back to the model as words."""

import asyncio
import json
import logging
from dataclasses import dataclass, field
from typing import Any

import pydantic

from agents.gateway.messages import Call, call_key
from agents.tools.protocol import Arguments, Result, Tool, ToolError, schema_of
from policies.outbound import OutboundError
from policies.privacy.levels import Masked
from policies.privacy.masker import each_text
from runs.loop.conversation import MOST_SHOWN
from runs.loop.replay import NotRecorded, recorded_result
from runs.loop.session import Effect, Session
from runs.models import Step

log = logging.getLogger(__name__)

MOST_CALLS = 16
TOOL_SECONDS = 45
MOST_STORED = 4_000_000
SAVE_AFTER_SECONDS = 0.25  # quick tools share a transaction with the reply that called them
MASK_ASIDE_FROM = 100_000


class ReadMore(Arguments):
    label: str
    offset: int = pydantic.Field(ge=0)


READ_MORE = {
    "name": "read_more",
    "description": "The rest of evidence that was cut.",
    "parameters": schema_of(ReadMore),
}


@dataclass
class _Outcome:
    text: str
    ok: bool = True
    effect: Effect | None = None
    detail: dict[str, Any] = field(default_factory=dict)


async def carry_out(session: Session, calls: list[Call]) -> None:
    earlier = {call_key(step.name, step.detail["arguments"]): step for step in session.of_kind(Step.Kind.RESULT)}
    tasks: dict[str, asyncio.Task[_Outcome]] = {}
    for call in calls[:MOST_CALLS]:
        key = call_key(call.name, call.arguments)
        if not call.fault and key not in tasks and not (key in earlier and earlier[key].label):
            tasks[key] = asyncio.create_task(_attempt(session, call))
    try:
        if tasks and (await asyncio.wait(tasks.values(), timeout=SAVE_AFTER_SECONDS))[1]:
            await session.save()
            await asyncio.wait(tasks.values())
    finally:
        for task in tasks.values():
            task.cancel()
    if len(tasks) > 1:
        session.masker.learn(*(task.result().text[:MASK_ASIDE_FROM] for task in tasks.values()))
    for call in calls:
        key = call_key(call.name, call.arguments)
        detail: dict[str, Any] = {"name": call.name, "call": call.id, "arguments": call.arguments}
        if not call.fault and key in earlier and (earlier[key].label or key not in tasks):
            session.add(Step.Kind.RESULT, Masked(earlier[key].text), label=earlier[key].label, repeated=True, **detail)
            continue
        refusal = call.fault or f"At most {MOST_CALLS} calls are carried out in one turn."
        outcome = tasks.pop(key).result() if key in tasks and not call.fault else _Outcome(refusal, ok=False)
        # A large text is masked aside, so that the other runs go on meanwhile.
        large = len(outcome.text) > MASK_ASIDE_FROM
        text = (
            await asyncio.to_thread(session.masker.inbound, outcome.text)
            if large
            else session.masker.inbound(outcome.text)
        )
        detail |= outcome.detail | ({"repeated": True} if key in earlier else {})
        label = session.next_label() if outcome.ok else ""
        earlier[key] = session.add(
            Step.Kind.RESULT, Masked(text[:MOST_STORED]), label=label, effect=outcome.effect, **detail
        )


async def _attempt(session: Session, call: Call) -> _Outcome:
    seconds = max(0, min(TOOL_SECONDS, session.seconds_left / 2))
    try:
        if call.name == READ_MORE["name"]:
            return _page(session, ReadMore.model_validate_json(call.arguments))
        async with asyncio.timeout(seconds):
            result = await _call(session, call)
        return _Outcome(result.text, effect=result.effect) if isinstance(result, Result) else _Outcome(result)
    except pydantic.ValidationError as error:
        wrong = "; ".join(f"{'.'.join(map(str, one['loc']))}: {one['msg']}" for one in error.errors())
        return _Outcome(f"The call was not made. Mend its arguments. {wrong}", ok=False)
    except NotRecorded as error:
        return _Outcome(str(error), ok=False, detail={"not_recorded": True})
    except (ToolError, OutboundError) as error:
        return _Outcome(str(error), ok=False)
    except TimeoutError:
        return _Outcome(f"The tool gave no answer in {seconds:.0f} seconds.", ok=False)
    except Exception as error:
        log.exception("The tool %s failed in run %s", call.name, session.run.pk)
        return _Outcome(f"The tool failed ({type(error).__name__}). Try another way.", ok=False)


async def _call(session: Session, call: Call) -> str | Result:
    tool: Tool | None = session.tools.get(call.name)
    if tool is None:
        raise ToolError(f"There is no such tool. The tools are: {', '.join(session.tools) or 'none'}.")
    unmask: Any = {"restore": session.masker.restore, "output": session.masker.reveal, "keep": str}[tool.placeholders]
    arguments = tool.arguments.model_validate(each_text(json.loads(call.arguments), unmask))
    if not session.definition.permits(permission := tool.permission(arguments)):
        raise ToolError(f"The service account {session.definition.account} does not allow {permission}.")
    return recorded_result(session, call, tool) or await tool.function(session.scope, arguments)


def _page(session: Session, asked: ReadMore) -> _Outcome:
    step = session.evidence.get(asked.label.strip("[]"))
    if step is None or asked.offset >= len(step.text):
        raise ToolError("There is nothing at that label and offset. Use those that the cut result names.")
    # One character more than is ever shown, so that the page is cut in turn, and names the next offset.
    return _Outcome(
        Masked(step.text[asked.offset : asked.offset + MOST_SHOWN + 1]), detail={"page_of": (step.label, asked.offset)}
    )
