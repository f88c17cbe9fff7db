"""Carries out what was approved. A worker holds an approval by a lease, and records its start before it sends."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from approvals import services
from approvals.kinds import Failed, Unknown, Waiting, kinds, last_check
from approvals.models import Approval, lapse_time
from policies.base import db

log = logging.getLogger(__name__)
Outcome = Approval.Outcome

LEASE = timedelta(seconds=15)
RENEW_WITHIN = timedelta(seconds=11)
MOST_AT_ONCE = 50
GRACE_SECONDS = 10
INTERRUPTED = "Its worker stopped while it was under way. It may or may not have taken effect, and is not repeated."


class LeaseLost(Exception):
    """Another worker has the approval now."""


async def work() -> None:
    """Executes all that is due, side by side, and takes on what becomes due meanwhile. Returns when idle."""
    held: dict[asyncio.Task[None], Approval] = {}
    try:
        while True:
            with contextlib.suppress(OperationalError, InterfaceError):
                if any(one.due_at and one.due_at - timezone.now() < RENEW_WITHIN for one in held.values()):
                    await db.write(_renew, list(held.values()))
                for approval in await db.read(_due, list(held.values())):
                    if await db.write(_claim, approval):
                        held[asyncio.create_task(_execute(approval))] = approval
            if not held:
                return
            for task in (await asyncio.wait(held, timeout=0.5))[0]:
                del held[task]
    finally:
        if held:  # the worker is stopping: a step that ends soon keeps its known outcome
            await asyncio.wait(held, timeout=GRACE_SECONDS)
        for task in held:
            task.cancel()


async def write(approval: Approval, function: Callable[..., Any], *args: Any) -> Any:
    """One transaction, which is refused unless the lease is still this worker's."""

    def if_held() -> Any:
        db.lock("admission", approval.project_id)
        if not _held(approval).exists():
            raise LeaseLost
        return function(*args)

    return await db.write(if_held)


def _held(approval: Approval) -> Any:
    return Approval.objects.filter(pk=approval.pk, claims=approval.claims, outcome=Outcome.RUNNING)


def _due(held: list[Approval]) -> list[Approval]:
    due = Approval.objects.filter(due_at__lte=timezone.now()).exclude(pk__in=[one.pk for one in held])
    return list(due.order_by("due_at")[: MOST_AT_ONCE - len(held)])


def _renew(held: list[Approval]) -> None:
    for approval in held:
        approval.due_at = timezone.now() + LEASE
        _held(approval).update(due_at=approval.due_at)


def _claim(approval: Approval) -> bool:
    db.lock("admission", approval.project_id)
    # With its project and incident, which an event loop could not fetch.
    approval.refresh_from_db(from_queryset=Approval.objects.select_related("project", "incident"))
    if approval.due_at is None or approval.due_at > timezone.now():
        return False
    if approval.claims and not kinds()[approval.kind].resumes:
        services.finish(approval, Outcome.UNKNOWN, INTERRUPTED)
    elif not approval.claims and (refusal := last_check(approval)):
        services.withdraw(approval, refusal)
    else:
        approval.outcome, approval.result = Outcome.RUNNING, ""
        approval.due_at, approval.claims = timezone.now() + LEASE, approval.claims + 1
        approval.save()
    return approval.outcome == Outcome.RUNNING


async def _execute(approval: Approval) -> None:
    # With the database away nothing can be recorded: the lease runs out, as after a crash.
    with contextlib.suppress(LeaseLost, OperationalError, InterfaceError):
        outcome, result = await _attempt(approval)
        await write(approval, _wait if outcome == Outcome.WAITING else services.finish, approval, outcome, result)


async def _attempt(approval: Approval) -> tuple[str, str]:
    execute: Any = kinds()[approval.kind].execute
    try:
        return Outcome.SUCCEEDED, await execute(approval)
    except Failed as error:
        return Outcome.FAILED, str(error)
    except Unknown as error:
        return Outcome.UNKNOWN, str(error)
    except Waiting as error:
        return Outcome.WAITING, str(error)
    except (LeaseLost, OperationalError, InterfaceError):
        raise
    except Exception as error:
        log.exception("The execution of approval %s failed", approval.pk)
        return Outcome.UNKNOWN, f"An internal error stopped it ({type(error).__name__}). See the server's log."


def _wait(approval: Approval, outcome: str, result: str) -> None:
    _held(approval).update(outcome=outcome, result=result, due_at=lapse_time())
