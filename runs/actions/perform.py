"""The actions that follow an answer, in order. Each is one file here, with an `ACTION`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

from django.db.models import Model

from policies.base.discovery import plugins
from policies.privacy.levels import Masked
from runs.loop.session import Session
from runs.models import Step


@dataclass(frozen=True)
class ActionType:
    name: str
    words: str
    effect: Callable[[Session, dict[str, Any]], Model | None]


@cache
def _types() -> dict[str, ActionType]:
    return {found.name: found for found in plugins("runs.actions", "ACTION")}


async def perform(session: Session) -> bool:
    """Adds a step for each action not yet done. False if the run has paused, or has been ended, on the way."""
    for action in session.definition.actions[len(session.of_kind(Step.Kind.ACTION)) :]:
        kind = _types()[action["type"]]
        if session.definition.permits(f"action:{kind.name}"):
            session.add(
                Step.Kind.ACTION, Masked(kind.words), name=kind.name, effect=partial(kind.effect, session, action)
            )
        else:
            refusal = f"Left out: the service account {session.definition.account} does not allow it."
            session.add(Step.Kind.ACTION, Masked(refusal), name=kind.name)
    return True
