"""How a patrol reports what it found."""

from functools import partial
from typing import Literal

from django.db.models import QuerySet
from pydantic import Field

from agents.tools.protocol import Arguments, Result, Scope, Tool, ToolError
from incidents import services
from incidents.formats.values import digest
from incidents.intake.grouping import policies_of
from incidents.lifecycle import changing
from incidents.models import Entry, Incident
from policies.base import db
from policies.base.db import lock
from policies.base.text import storable
from policies.severity import Severity

PATROL = "patrol"
MOST_OPEN = 5  # of one agent, so that a confused model cannot page without end
SeverityName = Literal["critical", "high", "medium", "low", "info"]


class OpenIncident(Arguments):
    title: str = Field(min_length=1, max_length=200, pattern=r"\S")
    severity: SeverityName = "medium"
    service: str = Field("", max_length=200)
    summary: str = Field(min_length=1, max_length=4000, description="What you saw, and why it needs a person")


def offer(scope: Scope) -> list[Tool]:
    if scope.purpose != PATROL:
        return []
    description = "Opens an incident, which notifies the team. Only for a real problem that is not yet reported."
    return [Tool("open_incident", description, OpenIncident, lambda _: "action:open_incident", open_incident, "output")]


def opened_by(agent_id: int | None) -> QuerySet[Incident]:
    """The agent's unresolved incidents."""
    return Incident.objects.filter(group_key=_key(agent_id), resolved_at=None)


async def open_incident(scope: Scope, asked: OpenIncident) -> Result:
    if refusal := await db.read(_why_not, scope, _title(asked)):
        raise ToolError(refusal)
    return Result(f"The incident “{_title(asked)}” is opened.", partial(_open, scope, asked))


def _why_not(scope: Scope, title: str) -> str:
    titles = [known.casefold() for known in opened_by(scope.definition.agent_id).values_list("title", flat=True)]
    if title.casefold() in titles:
        return "That incident is open already. Say so in your answer."
    if len(titles) >= MOST_OPEN:
        return f"{MOST_OPEN} of your incidents are open, which is the limit. Put what you found in your answer."
    return ""


def _open(scope: Scope, asked: OpenIncident) -> Incident | None:
    project, agent, title = scope.project, scope.definition, _title(asked)
    lock("incidents", project.pk)
    if _why_not(scope, title):  # another call may have got here first
        return None
    project.refresh_from_db(fields=["revision"])
    severity, service = Severity[asked.severity.upper()], storable(asked.service)
    labels = {"alertname": title, "service": service, "patrol": agent.slug}
    policy = next((policy for policy in policies_of(project) if policy.matches("", labels, severity)), None)
    incident = Incident(
        project=project, title=title, severity=severity, service=service, policy=policy, group_key=_key(agent.agent_id)
    )
    with changing(incident, agent.name) as changes:
        changes.open(incident, "Opened on patrol." if policy else "Opened on patrol. No policy matches it.")
    services.write(incident, Entry.Kind.NOTE, agent.name, asked.summary)
    return incident


def _title(asked: OpenIncident) -> str:
    return " ".join(storable(asked.title).split())


def _key(agent_id: int | None) -> str:
    return digest([PATROL, agent_id])
