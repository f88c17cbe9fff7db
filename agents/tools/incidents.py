"""The lookup "incidents": the project's incidents, as they stood at the run's time."""

from datetime import datetime, timedelta
from functools import partial
from typing import Literal

from django.db.models import Exists, OuterRef, Q
from pydantic import Field

from agents.tools.protocol import Arguments, Scope, Tool, ToolError
from incidents.models import Alert, Entry, Incident
from incidents.register.words import passage, score, words_in
from policies.base import db

MOST_LISTED = 20
MOST_WORDS = 8
MOST_ALERTS = 50


class SearchIncidents(Arguments):
    text: str = Field("", max_length=500, description="Words in the title, service, notes or comments")
    status: Literal["any", "unresolved", "resolved"] = "any"
    days: int = Field(90, ge=1, le=3650, description="How far back")


class ReadIncident(Arguments):
    incident: int = Field(ge=1, lt=2**63, description="Its number")


def offer(scope: Scope) -> list[Tool]:
    if "incidents" not in scope.definition.lookups:
        return []
    tool = partial(Tool, permission=lambda _: "lookup:incidents", bounded=True)
    return [
        tool("search_incidents", "Counts and lists incidents.", SearchIncidents, function=partial(db.read, _search)),
        tool("read_incident", "An incident with its alerts and notes.", ReadIncident, function=partial(db.read, _read)),
    ]


def _search(scope: Scope, asked: SearchIncidents) -> str:
    now, words = scope.now(), words_in(asked.text)[:MOST_WORDS]
    rows = Incident.objects.filter(project=scope.project, opened_at__range=(now - timedelta(days=asked.days), now))
    if asked.status != "any":
        rows = (rows.filter if asked.status == "resolved" else rows.exclude)(resolved_at__lte=now)
    written = Entry.objects.filter(at__lte=now).exclude(kind=Entry.Kind.EVENT)
    if words:
        own = written.filter(incident=OuterRef("pk"))
        named = [(Q(title__icontains=word) | Q(service__icontains=word), 2) for word in words]
        noted = [(Q(Exists(own.filter(text__icontains=word))), 1) for word in words]
        rows = rows.alias(score=score(named + noted)).filter(score__gt=0).order_by("-score", "-pk")
    found = list(rows[:MOST_LISTED])
    if not found:
        return f"No incident matches in the last {asked.days} days."
    notes = dict(written.filter(incident__in=found, kind=Entry.Kind.NOTE).values_list("incident", "text"))
    total = rows.count() if len(found) == MOST_LISTED else len(found)
    lines = [f"Incidents in the last {asked.days} days: {total}. The {'best matches' if words else 'newest'} first:"]
    for incident in found:
        lines.append(f"- {_heading(incident, now)}")
        lines += [f"  Last note: {passage(notes[incident.pk], words, 240)}"] if incident.pk in notes else []
    return "\n".join(lines + ([f"({total - len(found)} more. Narrow the search.)"] if total > len(found) else []))


def _read(scope: Scope, asked: ReadIncident) -> str:
    now = scope.now()
    incident = Incident.objects.filter(project=scope.project, pk=asked.incident, opened_at__lte=now).first()
    if incident is None:
        raise ToolError("There is no such incident. Use a number that search_incidents gave.")
    alerts = Alert.objects.filter(incident=incident, first_seen__lte=now).order_by("pk")
    lines = [_heading(incident, now), f"Alerts: {alerts.count()}"]
    for alert in alerts[:MOST_ALERTS]:
        lines.append(f"- {alert.title} " + " ".join(f"{name}={value}" for name, value in alert.labels.items()))
    lines.append("Timeline:")
    for entry in incident.timeline.filter(at__lte=now):
        lines.append(f"- {entry.at:%Y-%m-%d %H:%M} {entry.kind}{entry.author and ' by '}{entry.author}: {entry.text}")
    return "\n".join(lines)


def _heading(incident: Incident, now: datetime) -> str:
    ended = incident.resolved_at
    facts = [incident.get_severity_display().lower(), incident.service, f"opened {incident.opened_at:%Y-%m-%d %H:%M}"]
    facts.append(f"resolved {ended:%Y-%m-%d %H:%M}" if ended and ended <= now else "unresolved")
    return f"{incident} ({', '.join(filter(None, facts))})"
