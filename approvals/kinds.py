"""What can be proposed. A subject of any app adds to it with a list `kinds` in its `proposals.py`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache

from approvals.models import Approval
from policies.base.discovery import collect


class Failed(Exception):
    """The change is known not to have worked. The message is for people."""


class Unknown(Exception):
    """Something was sent, and nobody can tell what came of it."""


class Waiting(Exception):
    """The execution needs a person before it can go on."""


@dataclass(frozen=True)
class Kind:
    """`apply` is for a change in the database, and `execute` for one outside. Both return the result in words."""

    name: str
    # The last check: why it must be withdrawn, if it must. Runs in a transaction, and sends nothing.
    check: Callable[[Approval], str] = lambda approval: ""
    # Commits with the decision.
    apply: Callable[[Approval], str] | None = None
    # Runs on a worker's event loop, at most once unless it `resumes`.
    execute: Callable[[Approval], Awaitable[str]] | None = None
    # It records its own progress, and so can be called again after a crash or a wait.
    resumes: bool = False
    needs_open_incident: bool = False
    # Shown with the title and the details. It gets `approval`.
    template: str = ""


@cache
def kinds() -> dict[str, Kind]:
    return {kind.name: kind for kind in collect("proposals", "kinds")}


def last_check(approval: Approval) -> str:
    kind = kinds()[approval.kind]
    if kind.needs_open_incident and approval.incident and approval.incident.is_resolved:
        return "The incident has been resolved."
    return kind.check(approval)
