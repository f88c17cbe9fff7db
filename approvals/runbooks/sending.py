"""Sends one HTTP or SSH step of a plan, and says what came of it."""

import asyncio
import time
from typing import Any, NamedTuple

from approvals.models import Approval
from approvals.runbooks import plans
from approvals.runbooks.models import Attempt
from approvals.runbooks.steps import CHECKS, RunbookStep, reach_of
from approvals.targets.models import Target, ssh
from incidents.connections import http
from incidents.connections.models import Connection
from policies.base import db
from policies.base.text import shorten, storable
from policies.outbound import OutboundError, Refused, Unreachable
from policies.privacy.logs import scrub

State = Attempt.State
PAUSE_SECONDS = 2
MOST_SCANNED = 2**16
MOST_KEPT = 4000


class Sent(NamedTuple):
    state: str
    note: str
    output: str = ""


async def send(approval: Approval, step: dict[str, Any]) -> Sent:
    last_try = time.monotonic() + step["retry_seconds"]
    while (sent := await _once(approval, step)).state != State.SUCCEEDED and time.monotonic() < last_try:
        await asyncio.sleep(min(PAUSE_SECONDS, last_try - time.monotonic()))
    without_secrets = scrub(storable(sent.output[:MOST_SCANNED]))
    return sent._replace(output=shorten(without_secrets.strip(), MOST_KEPT))


async def _once(approval: Approval, step: dict[str, Any]) -> Sent:
    try:
        worked, note, output = await (_request if step["type"] == RunbookStep.Type.HTTP else _command)(approval, step)
    except (Unreachable, Refused) as error:
        return Sent(State.FAILED, str(error))
    except OutboundError as error:
        # A check changes nothing, so one that gets no answer has simply not passed.
        return Sent(State.FAILED if step["phase"] in CHECKS else State.UNKNOWN, str(error))
    if worked and step["expect"] not in output:
        return Sent(State.FAILED, f"{note} The answer does not hold “{step['expect']}”.", output)
    return Sent(State.SUCCEEDED if worked else State.FAILED, note, output)


async def _request(approval: Approval, step: dict[str, Any]) -> tuple[bool, str, str]:
    connection = await db.read(Connection.objects.filter(project=approval.project_id, slug=step["connection"]).first)
    if connection is None or reach_of(connection) != step["reaches"]:
        raise Refused(f"The connection {step['connection']} has been changed or deleted.")
    response = await http.request(
        connection,
        step["method"],
        step["path"],
        query=step["query"],
        json=step["body"],
        seconds=step["timeout_seconds"],
    )
    return 200 <= response.status < 300, f"HTTP {response.status}.", response.text


async def _command(approval: Approval, step: dict[str, Any]) -> tuple[bool, str, str]:
    approved = approval.payload["target"]
    target = await db.read(Target.objects.filter(pk=approved["id"]).first)
    if target is None or plans.identity(target) != approved:
        raise Refused(f"The target {approved['slug']} has been changed or deleted.")
    status, output = await (await asyncio.to_thread(ssh)).run(target, step["text"], step["timeout_seconds"])
    return status == 0, f"Exit status {status}.", output
