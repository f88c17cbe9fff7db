"""A call of an MCP tool that no admin has marked read-only. It is made once, after a person approves it."""

import json
import textwrap
from typing import Any

from agents.tools.protocol import Scope
from approvals.kinds import Failed, Kind, Unknown
from approvals.models import Approval
from approvals.services import propose
from incidents.connections import calling
from incidents.connections.mcp import client
from incidents.connections.models import Connection
from policies.base import db
from policies.outbound import OutboundError, Refused, Unreachable
from policies.privacy.levels import Level
from policies.privacy.masker import Masker

KIND = "mcp_call"


def propose_call(scope: Scope, connection: Connection, tool: str, arguments: dict[str, Any]) -> Approval:
    shown = json.dumps(arguments, indent=2, ensure_ascii=False)
    return propose(
        scope.project,
        kind=KIND,
        title=f"Call {tool} on {connection}",
        details=f"With exactly these arguments:\n\n{textwrap.indent(shown, '    ')}",
        payload={"connection": connection.pk, "url": connection.url, "tool": tool, "arguments": arguments},
        incident=scope.incident,
        run_id=scope.run_id,
        proposed_by=scope.definition.account,
    )


def check(approval: Approval) -> str:
    asked = approval.payload
    connection = Connection.objects.filter(project=approval.project_id, pk=asked["connection"]).first()
    if connection is None or connection.url != asked["url"]:
        return "The connection has been deleted, or has another address."
    if not connection.allows(asked["tool"]):
        return f"The connection {connection.slug} no longer allows {asked['tool']}."
    return connection.why_unusable()


async def execute(approval: Approval) -> str:
    asked = approval.payload
    try:
        connection = await db.read(calling.current, asked["connection"])
        worked, text = await client.call(connection, asked["tool"], asked["arguments"])
    except (Refused, Unreachable) as error:
        raise Failed(_for_people(str(error))) from None
    except OutboundError as error:
        raise Unknown(_for_people(str(error))) from None
    if not worked:
        raise Failed(_for_people(text))
    return _for_people(text) or "Done."


def _for_people(text: str) -> str:
    """Without cards and credentials."""
    return str(Masker(Level.UNPROTECTED, Level.UNPROTECTED).inbound(calling.start_of(text, 20_000)))


kinds = [Kind(KIND, check=check, execute=execute, needs_open_incident=True)]
