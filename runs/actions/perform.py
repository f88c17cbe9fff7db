"""Takes a run through the actions that follow its answer. Its steps say how far it has come, so none is done twice."""

from dataclasses import replace
from functools import partial
from typing import Any

from agents.actions.models import Action
from agents.gateway.messages import ModelError
from approvals.models import Approval
from approvals.services import propose
from policies.base import db
from policies.base.prompts import prompt
from policies.privacy.levels import Masked
from runs import endings
from runs.actions.protocol import Act, LeftOut, action_types
from runs.actions.suggestion import put_forward, suggested_in
from runs.decisions.outcomes import ASK_FIRST, WAITING, conclude
from runs.loop.asking import take_turn
from runs.loop.session import Session
from runs.models import Run, Step

_NOTES = (Action.Type.ANNOTATE, Action.Type.SAVE_REPORT)


async def perform(session: Session) -> bool:
    """Adds a step for each action not yet done. False if the run has paused, or has been ended, on the way."""
    if suggested := suggested_in(session):
        return await put_forward(session, suggested)
    for position, action in enumerate(_actions(session)):
        act = Act(session, position, action, session.run.answer)
        if any(not step.detail.get("asks") for step in _steps(act, Step.Kind.ACTION)):
            continue
        try:
            if not await _take(act):
                return False
        except LeftOut as why:
            _add(act, f"Left out: {why}", left_out=True)
    if missed := [f"{step.name}: {step.text}" for step in session.steps if step.detail.get("left_out")]:
        await session.save(lambda: conclude(session.run, " ".join(missed)))
    return not missed


def _actions(session: Session) -> list[Action]:
    actions = [Action(**columns) for columns in session.definition.actions]
    has_no_home = session.incident is None and session.run.kind == Run.Kind.AGENT
    return [Action(), *actions] if has_no_home and not any(one.type in _NOTES for one in actions) else actions


async def _take(act: Act) -> bool:
    session, kind = act.session, action_types()[act.action.type]
    if not session.definition.permits(f"action:{kind.name}"):
        raise LeftOut(f"the service account {session.definition.account} does not allow it.")
    words = await db.read(kind.words, act) if kind.reads else kind.words(act)
    masked, shown = session.masker.inbound(words), ""  # the words may hold the incident's title
    if act.action.instruction:
        written = await _write(act)
        act, shown = replace(act, text=session.masker.reveal(written)), f"\n\n{written}"
    # A paused run is queued again only by an approval, so an action that has asked has been allowed.
    if act.action.ask_approval and not _steps(act, Step.Kind.ACTION):
        _add(act, f"Ask for approval: {masked}", asks=True, effect=partial(_ask, act, words))
        if not session.run.is_dry:
            await session.save(lambda: endings.pause(session.run, WAITING.format(words)))
            return False
    _add(act, masked + shown, effect=partial(kind.effect, act))
    return True


async def _write(act: Act) -> str:
    """The text that the instruction asks for. It is written before asking, so that people approve the very words."""
    session = act.session
    if not _steps(act, Step.Kind.REMINDER):
        what = act.action.get_type_display()
        request = prompt("approvals/prompts/action.txt", action=what, instruction=act.action.instruction)
        session.add(Step.Kind.REMINDER, request, name="action", why=what, action=act.position)
    if not _steps(act, Step.Kind.REPLY):
        try:
            (await take_turn(session, last=True)).detail["action"] = act.position
        except ModelError as error:
            return _without_text(act, session.masker.outbound(str(error)))
    return _steps(act, Step.Kind.REPLY)[0].text or _without_text(act, "The model's reply was blank.")


def _without_text(act: Act, why: str) -> str:
    """What stays in Firstwatch can take the answer instead. What leaves it may be meant for other readers."""
    if act.action.type in (Action.Type.NOTIFY, Action.Type.EMAIL, Action.Type.ENRICH) or act.action.ask_approval:
        raise LeftOut(f"its text could not be written. {why}")
    return act.session.of_kind(Step.Kind.ANSWER)[0].text


def _ask(act: Act, words: str) -> Approval:
    session = act.session
    return propose(
        session.project,
        kind=ASK_FIRST,
        title=words.rstrip("."),
        details=act.text,
        payload={"type": act.action.type, "position": act.position, "text": act.text},
        incident=session.incident,
        run_id=session.run.pk,
        proposed_by=session.definition.account,
    )


def _steps(act: Act, kind: Step.Kind) -> list[Step]:
    return [step for step in act.session.of_kind(kind) if step.detail.get("action") == act.position]


def _add(act: Act, words: str, **detail: Any) -> None:
    act.session.add(Step.Kind.ACTION, Masked(words), name=act.action.type, action=act.position, **detail)
