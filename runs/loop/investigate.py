"""The loop: ask the model, carry out its calls, and go on until it answers or a limit is reached."""

from dataclasses import dataclass

from agents.gateway.messages import ModelError
from policies.base.prompts import prompt
from policies.privacy.levels import Level, Masked
from runs.findings.citations import citations_in, faults_in
from runs.loop.asking import SHORTEST_REPLY, DoesNotFit, take_turn
from runs.loop.calls import carry_out
from runs.loop.conversation import calls_in
from runs.loop.session import Session
from runs.models import Step

MOST_REPEATS = 3


@dataclass(frozen=True)
class Answer:
    text: str  # empty if no model answered
    doubt: str = ""  # why the run is degraded
    remark: str = ""


async def investigate(session: Session) -> Answer:
    """Goes on from the last step, whichever that is."""
    try:
        while not _reminder(session, "fallback"):
            step = session.steps[-1]
            if step.kind != Step.Kind.REPLY:
                await _turn(session)
            elif calls := calls_in(step):
                await carry_out(session, calls)
            elif not step.text:
                raise ModelError(step.detail["fault"] or "The model's answer was blank.")
            elif not _ask_to_mend(session, step):
                remarks = [_reminder(session, "last_turn"), step.detail["warning"]]
                return Answer(step.text, _doubt(session, step.text), " ".join(filter(None, remarks)))
    except DoesNotFit:
        raise
    except ModelError as error:
        _remind(session, "fallback", str(error))
    return await _fallback(session)


async def _turn(session: Session) -> None:
    if not _reminder(session, "last_turn") and (limit := _limit_in_sight(session)):
        _remind(session, "last_turn", limit)
    await take_turn(session, last=bool(_reminder(session, "last_turn")))
    session.run.turns += 1


def _limit_in_sight(session: Session) -> str:
    limits, replies = session.definition.limits, session.of_kind(Step.Kind.REPLY)
    if session.run.turns + 1 >= limits.max_turns:
        return f"It had to answer at its limit of {limits.max_turns} turns."
    if not replies:
        return ""
    latest = replies[-1].detail
    if session.tokens_left < 2 * (max(sum(latest["tokens"]), latest["sent"]["tokens"]) + SHORTEST_REPLY):
        return f"It had to answer near its limit of {session.run.token_limit:,} tokens."
    if session.seconds_left < 2.5 * (limits.max_seconds - session.seconds_left) / len(replies):
        return f"It had to answer near its limit of {limits.max_seconds} seconds."
    if sum(bool(step.detail.get("repeated")) for step in session.steps) >= MOST_REPEATS:
        return "It had to answer because it kept repeating its calls."
    return ""


def _ask_to_mend(session: Session, reply: Step) -> bool:
    """The model gets one chance to mend bad citations, if it has a turn left."""
    if _reminder(session, "mend") or session.run.turns >= session.definition.limits.max_turns:
        return False
    if faults := _faults(session, reply.text):
        _remind(session, "mend", " ".join(faults[:10]))
    return bool(faults)


async def _fallback(session: Session) -> Answer:
    """One reply without tools. Failing that, whatever the model had answered before."""
    trouble = _reminder(session, "fallback")
    try:
        if session.steps[-1].kind != Step.Kind.REPLY:
            await take_turn(session, last=True)
        again = session.steps[-1].detail["fault"]
    except ModelError as error:
        again = str(error)
    trouble = trouble if again[:60] in trouble else f"{trouble} {again}"
    answers = [step.text for step in session.of_kind(Step.Kind.REPLY) if step.text and not calls_in(step)]
    if not answers:
        return Answer("", " ".join(filter(None, [_reminder(session, "last_turn"), trouble])))
    doubts = ["The investigation was cut short.", trouble, _doubt(session, answers[-1])]
    return Answer(answers[-1], " ".join(filter(None, doubts)))


def _faults(session: Session, answer: str) -> list[str]:
    evidence = {label: step.text for label, step in session.evidence.items()}
    faults = faults_in(answer, evidence)
    if faults and session.masker.input == Level.UNPROTECTED:  # the answer is masked, and its evidence is not
        return faults if faults_in(session.masker.restore(answer), evidence) else []
    return faults


def _doubt(session: Session, answer: str) -> str:
    if faults := _faults(session, answer):
        return f"The answer cites evidence that does not bear it out. {' '.join(faults[:3])}"
    succeeded = {step.name for step in session.of_kind(Step.Kind.RESULT) if step.label}
    if not citations_in(answer) and not any(tool.grounds for name, tool in session.tools.items() if name in succeeded):
        return "The answer cites no evidence, and no lookup succeeded."
    return ""


def _remind(session: Session, name: str, why: str) -> None:
    session.add(Step.Kind.REMINDER, Masked(prompt(f"runs/prompts/{name}.txt", why=why)), name=name, why=why)


def _reminder(session: Session, name: str) -> str:
    """Why the model was given that reminder, if it was."""
    return next((step.detail["why"] for step in session.of_kind(Step.Kind.REMINDER) if step.name == name), "")
