"""A backtest's run sees what the original saw, and nothing that was learnt later."""

from agents.gateway.messages import Call, call_key
from agents.tools.protocol import Tool, ToolError
from policies.privacy.levels import Masked
from runs.loop.session import Session
from runs.models import Step


class NotRecorded(ToolError):
    def __init__(self) -> None:
        super().__init__("Not recorded: this is a replay of a past incident, and that call cannot go back in time.")


def recorded_context(session: Session) -> list[Step]:
    return [step for step in session.recorded if step.kind == Step.Kind.CONTEXT]


def recorded_result(session: Session, call: Call, tool: Tool) -> Masked | None:
    """None if the call should be made: in any run but a replay, or with a tool that keeps to the original time."""
    if session.scope.as_of is None:
        return None
    key = call_key(call.name, call.arguments)
    for step in [] if tool.fresh else session.recorded:
        if step.kind == Step.Kind.RESULT and step.label and call_key(step.name, step.detail["arguments"]) == key:
            return session.masker.replayed(step.text)
    if not (tool.bounded or tool.fresh):
        raise NotRecorded
    return None
