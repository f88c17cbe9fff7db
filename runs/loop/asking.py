"""One call to the model, within what the run has left."""

from dataclasses import asdict
from typing import Any

from agents.gateway.messages import Message, ModelError, Reply, TooLong, estimate_all
from runs.loop.calls import READ_MORE
from runs.loop.conversation import Fitted, fit
from runs.loop.session import Session
from runs.models import Step

USUAL_REPLY = 8192
SHORTEST_REPLY = 256
TIMES_TO_SHRINK = 3


class DoesNotFit(ModelError):
    """Not even the fixed part of the conversation fits. No other call will do better."""


async def take_turn(session: Session, *, last: bool) -> Step:
    """Asks with the transcript so far, and adds the reply to it. On the last turn no tool is offered."""
    for shrunk in range(TIMES_TO_SHRINK + 1):
        tools = [] if last else [tool.described() for tool in session.tools.values()]
        fitted = _fitted(session, tools if last else [*tools, READ_MORE])
        if not last and any(len(step.text) > fitted.shown for step in session.steps if step.label):
            tools.append(READ_MORE)
        try:
            reply = await ask(session, fitted.messages, tools, share_of_time=1 if last else 0.75)
            break
        except TooLong:
            # Our estimate, or the declared window, was too generous. The same request is never sent again.
            session.refused = fitted.tokens
            if shrunk == TIMES_TO_SHRINK:
                raise
    return session.add(
        Step.Kind.REPLY,
        reply.text,
        name=session.definition.model.name,
        calls=[] if last else [asdict(call) for call in reply.calls],
        extra=reply.extra,
        fault=reply.fault or ("The model called a tool where it had to answer." if last and reply.calls else ""),
        warning=reply.warning,
        provider=session.definition.model.provider,
        tokens=[reply.tokens_in, reply.tokens_out],
        sent={"tokens": fitted.tokens, "shown": fitted.shown, "dropped": fitted.dropped},
    )


async def ask(
    session: Session, messages: list[Message], tools: list[dict[str, Any]], share_of_time: float = 1
) -> Reply:
    """Every model call of a run: saved before it is sent, and charged whatever becomes of it."""
    run, gateway, needed = session.run, session.gateway, estimate_all(messages, tools)
    if gateway is None:
        raise DoesNotFit("The project has no provider.")
    if session.seconds_left <= 0:
        raise ModelError(f"The run reached its limit of {session.definition.limits.max_seconds} seconds.")
    if needed >= session.tokens_left:
        raise ModelError(_out_of_tokens(session))
    longest = min(_reply_room(session), session.tokens_left - needed)
    run.in_flight = needed
    await session.save()
    try:
        reply = await gateway.ask(
            messages,
            tools,
            max_tokens=longest,
            seconds=session.seconds_left * share_of_time,
            spare=session.tokens_left - needed - longest,
        )
    except ModelError as error:
        run.tokens, run.in_flight = run.tokens + min(error.tokens, session.tokens_left), 0
        raise
    run.tokens, run.in_flight, run.interruptions = (
        run.tokens + reply.tokens_in + reply.tokens_out + reply.tokens_lost,
        0,
        0,
    )
    prices = (gateway.provider.input_price, gateway.provider.output_price)
    if prices != (None, None):
        run.cost = (run.cost or 0) + float(
            (prices[0] or 0) * reply.tokens_in + (prices[1] or 0) * reply.tokens_out
        ) / 1e6
    return reply


def _fitted(session: Session, tools: list[dict[str, Any]]) -> Fitted:
    by_window, by_tokens = session.window - _reply_room(session), session.tokens_left - SHORTEST_REPLY
    # While tools are on offer, half of the tokens are kept for the turn that answers, if that can be done.
    rooms = [by_tokens // 2, by_tokens] if tools else [by_tokens]
    if session.refused:
        rooms = [min(room, int(session.refused * share)) for share in (0.5, 0.85) for room in rooms]
    for room in rooms:
        if fitted := fit(session.steps, tools, int(min(room, by_window) / _underestimate(session))):
            return fitted
    if by_tokens < by_window:
        raise ModelError(_out_of_tokens(session))
    raise DoesNotFit(
        "The prompt and the tools do not fit the model's window. Shorten the prompt, link fewer tools, or raise "
        f"context_window on the provider {session.definition.model.provider} and on its server."
    )


def _underestimate(session: Session) -> float:
    """How much more this model counted, last time, than we did."""
    replies = session.of_kind(Step.Kind.REPLY)
    return min(3, max(1, replies[-1].detail["tokens"][0] / replies[-1].detail["sent"]["tokens"])) if replies else 1


def _reply_room(session: Session) -> int:
    window = min(session.window, session.refused or session.window)
    return min(session.definition.model.max_reply_tokens or min(USUAL_REPLY, window // 4), window // 2)


def _out_of_tokens(session: Session) -> str:
    return (
        f"The run's limit of {session.run.token_limit:,} tokens, or what its budgets had left, allows no further turn."
    )
