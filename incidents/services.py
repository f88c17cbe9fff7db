"""What people and agents do to incidents and tasks."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from incidents.lifecycle import changing
from incidents.models import Entry, Incident, Task
from policies.audit import Actor
from policies.base.errors import Conflict
from policies.base.text import storable
from policies.models import Project
from policies.severity import Severity

MAX_COMMENT = 20_000


def open_incident(
    project: Project, actor: Actor, *, title: str, severity: int = Severity.MEDIUM, **values: Any
) -> Incident:
    incident = Incident(project=project, title=title, severity=severity, **values)
    incident.full_clean()
    with changing(incident, actor) as changes:
        changes.open(incident, "Opened by hand." if isinstance(actor, User) else "Opened by an agent.")
    return incident


def acknowledge(incident: Incident, actor: Actor) -> None:
    with changing(incident, actor) as changes:
        _require_unresolved(incident)
        if incident.status == Incident.Status.OPEN:
            changes.acknowledge(incident)


def resolve(incident: Incident, actor: Actor) -> None:
    with changing(incident, actor) as changes:
        if not incident.is_resolved:
            changes.resolve(incident, "Resolved.")


def reopen(incident: Incident, actor: Actor) -> None:
    with changing(incident, actor) as changes:
        if incident.is_resolved:
            others = Incident.objects.filter(group_key=incident.group_key, resolved_at=None)
            if incident.group_key and (other := others.first()):
                raise Conflict(f"Incident #{other.pk} is open for the same group of alerts. Go on there.")
            changes.reopen(incident, "Reopened.")


def escalate(incident: Incident, actor: Actor, reason: str = "") -> None:
    with changing(incident, actor) as changes:
        _require_unresolved(incident)
        changes.escalate(incident, f"Escalated: {reason}" if reason else "Escalated.")


def edit(incident: Incident, actor: Actor, **values: Any) -> None:
    """Sets any of `title`, `severity` and `assignee`."""
    with changing(incident, actor) as changes:
        if values.get("title", incident.title) != incident.title:
            changes.edit(incident, f"Renamed from “{incident.title}”.")
            incident.title = values["title"]
        if values.get("assignee", incident.assignee) != incident.assignee:
            incident.assignee = values["assignee"]
            changes.edit(incident, f"Assigned to {incident.assignee or 'nobody'}.")
        if values.get("severity", incident.severity) != incident.severity:
            changes.set_severity(incident, values["severity"])


def comment(incident: Incident, actor: Actor, text: str) -> Entry:
    if not text.strip() or len(text) > MAX_COMMENT:
        raise ValidationError({"text": f"A comment needs between 1 and {MAX_COMMENT:,} characters."})
    return write(incident, Entry.Kind.COMMENT, str(actor), text.strip())


def write(incident: Incident, kind: Entry.Kind, author: str, text: str) -> Entry:
    return Entry.objects.create(
        project_id=incident.project_id, incident=incident, kind=kind, author=author, text=storable(text)
    )


def save_task(task: Task, **values: Any) -> Task:
    for name, value in values.items():
        setattr(task, name, value)
    task.full_clean()
    task.save()
    return task


def _require_unresolved(incident: Incident) -> None:
    if incident.is_resolved:
        raise Conflict("The incident is already resolved.")
