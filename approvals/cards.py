"""Approvals as pages show them."""

import json
from dataclasses import dataclass
from typing import Any

from approvals.kinds import kinds
from approvals.models import Approval
from approvals.runbooks.steps import Phase

MOST_CARDS = 20


@dataclass(frozen=True)
class Card:
    approval: Approval

    @property
    def template(self) -> str:
        return kinds()[self.approval.kind].template

    @property
    def steps(self) -> list[tuple[dict[str, Any], Any]]:
        """A runbook's steps, each with its attempt if it has one."""
        attempts = {attempt.position: attempt for attempt in self.approval.attempts.all()}
        return [
            (step | {"phase": Phase(step["phase"]).label, "json": json.dumps(step.get("body"))}, attempts.get(position))
            for position, step in enumerate(self.approval.payload["steps"])
        ]


def cards(approvals: Any, most: int = MOST_CARDS) -> dict[str, Any] | None:
    """The values of `approvals/panel.html`, or None if there is nothing to show."""
    found = list(approvals.select_related("incident").prefetch_related("attempts")[:most])
    found.sort(key=lambda approval: not approval.needs_a_person)
    return {"cards": list(map(Card, found)), "busy": any(approval.is_live for approval in found)} if found else None
