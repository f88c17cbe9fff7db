"""What an action is. Each is one file here, with an `ACTION`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.db.models import Model

from agents.actions.models import Action
from policies.base.discovery import plugins
from policies.base.text import shorten
from policies.privacy.logs import scrub
from runs.loop.session import Session


class LeftOut(Exception):
    """The action cannot be done. The message says why."""


@dataclass(frozen=True)
class Act:
    """One action of one run."""

    session: Session
    position: int
    action: Action  # as it was when the run started
    text: str  # as people are shown it

    @property
    def title(self) -> str:
        about = self.session.incident.title if self.session.incident else self.session.definition.name
        return shorten(self.action.title or scrub(about), 255)

    @property
    def cautious_text(self) -> str:
        """For readers who do not see the run's status beside it."""
        doubt = self.session.finding and self.session.finding.doubt
        return f"{self.text}\n\n*Take care: {doubt}*" if doubt else self.text


@dataclass(frozen=True)
class ActionType:
    name: str
    # What it will do, in a sentence. Raises `LeftOut`. On a database thread if `reads`.
    words: Callable[[Act], str]
    # Commits with its step, and never runs in a dry run. What it returns is listed as an output.
    effect: Callable[[Act], Model | None]
    reads: bool = False


@cache
def action_types() -> dict[str, ActionType]:
    found: list[Any] = plugins("runs.actions", "ACTION")
    return {kind.name: kind for kind in found}
