"""Every change of an incident's state, with its line on the timeline and its news for the apps above."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from incidents.models import Entry, Incident
from incidents.signals import Change, What, incidents_changed
from policies.base import rows
from policies.base.db import lock
from policies.models import Project
from policies.severity import Severity


class Changes:
    """Gathers changes to a project's incidents and writes them together. Hold the project's "incidents" lock."""

    def __init__(self, project: Project, author: str = "") -> None:
        self.project, self.author = project, author
        self._unsaved: dict[int, Incident] = {}
        self._entries: list[Entry] = []
        self._news: list[Change] = []

    def open(self, incident: Incident, text: str) -> None:
        self._change(incident, What.CREATED, text)

    def acknowledge(self, incident: Incident, text: str = "Acknowledged.") -> None:
        incident.status = Incident.Status.ACKNOWLEDGED
        self._change(incident, What.ACKNOWLEDGED, text)

    def resolve(self, incident: Incident, text: str) -> None:
        incident.status, incident.resolved_at = Incident.Status.RESOLVED, timezone.now()
        self._change(incident, What.RESOLVED, text)

    def reopen(self, incident: Incident, text: str) -> None:
        incident.status, incident.resolved_at = Incident.Status.OPEN, None
        self._change(incident, What.REOPENED, text)

    def escalate(self, incident: Incident, text: str) -> None:
        incident.status = Incident.Status.OPEN
        self._change(incident, What.ESCALATED, text)

    def raise_severity(self, incident: Incident, severity: int) -> None:
        if severity < incident.severity and not incident.is_resolved:
            self.set_severity(incident, severity)

    def set_severity(self, incident: Incident, severity: int) -> None:
        rose, incident.severity = severity < incident.severity, severity
        if rose and incident.pk and not incident.is_resolved:
            self.escalate(incident, f"Escalated: the severity rose to {Severity(severity).label.lower()}.")
        else:
            self._change(incident, None, f"The severity is now {Severity(severity).label.lower()}.")

    def edit(self, incident: Incident, text: str) -> None:
        """For a title or an assignee that the caller has set."""
        self._change(incident, None, text)

    def log(self, incident: Incident, text: str) -> None:
        self._entries.append(Entry(project_id=self.project.pk, incident=incident, author=self.author, text=text))

    def save_incidents(self) -> None:
        unsaved, self._unsaved = list(self._unsaved.values()), {}
        rows.update(
            [incident for incident in unsaved if incident.pk],
            ["title", "status", "severity", "assignee", "resolved_at"],
        )
        rows.insert([incident for incident in unsaved if not incident.pk])

    def save(self) -> None:
        self.save_incidents()
        rows.insert(self._entries)
        if self._news:
            incidents_changed.send(Incident, project=self.project, changes=self._news)

    def _change(self, incident: Incident, what: What | None, text: str) -> None:
        self._unsaved[id(incident)] = incident
        self.log(incident, text)
        if what:
            self._news.append(Change(incident, what))


@contextmanager
def changing(incident: Incident, author: object) -> Iterator[Changes]:
    """For a change to one incident, which is read afresh under the lock."""
    with transaction.atomic():
        lock("incidents", incident.project_id)
        project = incident.project
        if incident.pk:
            incident.refresh_from_db()
        changes = Changes(project, str(author))
        yield changes
        changes.save()
