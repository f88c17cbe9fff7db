"""Every change of a connection's status."""

from typing import Any

from django.db import transaction
from django.utils import timezone

from incidents.connections import http, loki, prometheus, searxng
from incidents.connections.aws import reading as aws
from incidents.connections.kinds import Kind
from incidents.connections.kubernetes import reading as kubernetes
from incidents.connections.mcp import client as mcp
from incidents.connections.models import Connection
from policies import audit, outbound
from policies.base.errors import Conflict
from policies.base.text import storable

_VERIFIERS: dict[str, Any] = {
    Kind.PROMETHEUS: prometheus.verify,
    Kind.LOKI: loki.verify,
    Kind.KUBERNETES: kubernetes.verify,
    Kind.AWS: aws.verify,
    Kind.MCP: mcp.verify,
    Kind.HTTP: http.verify,
    Kind.SEARXNG: searxng.verify,
}


def verify(connection: Connection, actor: audit.Actor) -> Connection:
    """Makes a real call, so no transaction may be open. A failure leaves the status as it was."""
    try:
        tools = outbound.wait_for(_VERIFIERS[connection.kind](connection))
    except outbound.OutboundError as error:
        _change(connection, actor, problem=storable(str(error)))
        raise Conflict(f"The connection {connection.slug} could not be verified. {storable(str(error))}") from None
    passed = {"verified_at": timezone.now(), "by_hand": False, "suspended": False, "problem": ""}
    return _change(connection, actor, tools=tools or {}, **passed)


def activate(connection: Connection, actor: audit.Actor) -> Connection:
    """Lifts a suspension. One that was never verified can then serve runbooks, but no agent."""
    return _change(connection, actor, suspended=False, by_hand=not connection.verified_at)


def suspend(connection: Connection, actor: audit.Actor) -> Connection:
    return _change(connection, actor, suspended=True)


def standing(connection: Connection) -> str:
    """Its status, in a sentence or two."""
    said = connection.why_unusable() or f"The connection {connection.slug} is verified, and agents can be given it."
    if connection.kind == Kind.MCP and connection.verified_at:
        missing = [name for name in connection.operations if name not in connection.tools]
        said += f" The server does not offer: {', '.join(missing)}." if missing else ""
    return said


@transaction.atomic
def _change(seen: Connection, actor: audit.Actor, **values: Any) -> Connection:
    row = Connection.objects.select_for_update(no_key=True).filter(pk=seen.pk).first()
    if row is None or not (values.get("suspended") or (row.reaches_as(seen) and row.suspended == seen.suspended)):
        raise Conflict(f"The connection {seen.slug} was changed meanwhile. Try again.")
    before = _recorded(row)
    for name, value in values.items():
        setattr(row, name, value)
    row.save(update_fields=[*values, "status"])
    if (after := _recorded(row)) != before:
        audit.record(row.project_id, actor, "CONFIG_CHANGE", f"connection {row.slug}", before=before, after=after)
    return row


def _recorded(row: Connection) -> dict[str, Any]:
    return {"status": str(row.status), "verified_at": row.verified_at and row.verified_at.isoformat()}
