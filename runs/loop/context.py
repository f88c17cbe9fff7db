"""What a run is told before its first turn."""

from datetime import datetime, timedelta
from typing import Any

from agents.definition import Definition
from agents.tools.protocol import Scope
from incidents.brief.build import Brief, Reach, build
from incidents.models import Alert, Entry, Incident
from policies.base import db
from policies.base.prepared import prepared
from policies.base.prompts import prompt
from policies.privacy.levels import Masked
from policies.privacy.masker import each_text
from runs.loop.replay import recorded_context
from runs.loop.session import Session
from runs.models import Step

BRIEF = "Brief"
MOST_ALERTS = 500


async def open_context(session: Session) -> None:
    definition, scope, masker, subject = session.definition, session.scope, session.masker, session.run.subject
    job = "\n\n".join(filter(None, [definition.prompt, definition.instructions]))
    recorded, brief, blocks = recorded_context(session), None, [("Goal", subject)]
    if session.incident and not recorded:
        first, *more = await db.read(_blocks, session.incident, scope)
        brief = await brief_for(session.incident, definition, scope.now())
        blocks = [first, (BRIEF, brief.text), *more, *([("Your task", subject)] if subject else [])]
    masker.learn(*(text for _, text in blocks))
    system = Masked(prompt("runs/prompts/system.txt", job=masker.inbound(job)))
    session.add(Step.Kind.SYSTEM, system, tools=list(session.tools))
    for step in recorded:
        session.add(Step.Kind.CONTEXT, masker.replayed(step.text), name=step.name, label=step.label, **step.detail)
    for name, text in [] if recorded else blocks:
        step = session.add(Step.Kind.CONTEXT, text, name=name, label=session.next_label())
        if brief and name == BRIEF:
            step.detail["data"] = each_text(brief.data, masker.inbound)
            masker.take_counts()  # the data is never sent, so the receipt leaves it out


async def brief_for(incident: Incident, definition: Definition, until: datetime) -> Brief:
    sources = [source.id for source in definition.sources if definition.permits(f"source:{source.slug}")]
    connections = [one.id for one in definition.connections if definition.permits(f"connection:{one.slug}")]
    return await build(incident, Reach(sources, connections, until))


def brief_in(session: Session) -> dict[str, Any]:
    """The run's brief, as people may see it."""
    for step in session.of_kind(Step.Kind.CONTEXT):
        if step.name == BRIEF:
            return each_text({"text": step.text, "data": step.detail["data"]}, session.masker.reveal)
    return {}


@prepared
def _alerts_of(incident_id: Any, now: Any) -> Any:
    return Alert.objects.filter(incident=incident_id, first_seen__lte=now).order_by("pk")[:MOST_ALERTS]


@prepared
def _timeline_of(incident_id: Any, now: Any) -> Any:
    return Entry.objects.filter(incident=incident_id, at__lte=now).values_list("at", "author", "text")


def _blocks(incident: Incident, scope: Scope) -> list[tuple[str, str]]:
    definition, now = scope.definition, scope.now()
    alerts, timeline = _alerts_of(incident.pk, now), _timeline_of(incident.pk, now)
    lines = [_heading(incident, now), f"The time is now {now:%Y-%m-%d %H:%M:%S} UTC.", "Alerts:" if alerts else ""]
    lines += [_alert(alert, now) for alert in alerts]
    lines += [
        "Timeline:",
        *(f"- {at:%m-%d %H:%M:%S} {author}: {text}".replace(" : ", " ", 1) for at, author, text in timeline),
    ]
    blocks = [("Incident", "\n".join(filter(None, lines)))]
    if definition.detection_items and alerts:
        blocks.append(("Detection events", "\n".join(_detections(alerts[::-1], definition))))
    if definition.related_items and incident.policy_id and (related := _related(incident, definition, now)):
        blocks.append(("Related incidents", related))
    return blocks


def _heading(incident: Incident, now: datetime) -> str:
    ended = incident.resolved_at
    state = f"resolved {ended:%Y-%m-%d %H:%M}" if ended and ended <= now else "open"
    severity = incident.get_severity_display().lower()
    return f"Incident {incident} ({severity}, opened {incident.opened_at:%Y-%m-%d %H:%M:%S}, {state})"


def _alert(alert: Alert, now: datetime) -> str:
    state = "resolved" if alert.resolved_at and alert.resolved_at <= now else "firing"
    labels = " ".join(f"{name}={value}" for name, value in alert.labels.items())
    notes = [f"  {name}: {value}" for name, value in alert.annotations.items() if value not in alert.title]
    return "\n".join([f"- {alert.title} ({state}) {labels}", *notes])


def _detections(newest_first: Any, definition: Definition) -> list[str]:
    return [
        f"- {alert.first_seen:%Y-%m-%d %H:%M:%S} {alert.title}; rule: {alert.rule or 'not sent'}"
        for alert in newest_first[: definition.detection_items]
    ]


def _related(incident: Incident, definition: Definition, now: datetime) -> str:
    period = (now - timedelta(seconds=definition.related_seconds), now)
    others = Incident.objects.filter(policy=incident.policy_id, opened_at__range=period).exclude(pk=incident.pk)
    lines = []
    for other in others[: definition.related_items]:
        lines.append(_heading(other, now))
        if note := other.timeline.filter(kind=Entry.Kind.NOTE, at__lte=now).last():
            lines.append(f"Its last note: {note.text}")
        if definition.detection_items:
            lines += _detections(other.alerts.filter(first_seen__lte=now), definition)
    return "\n".join(lines)
