"""The brief: what changed around an incident, worked out before any model is called."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from incidents.brief.patterns import pattern_of
from incidents.models import Incident
from incidents.sources.models import Event
from policies.base import db

ONSET = timedelta(minutes=10)
BASELINE = timedelta(hours=1)
MOST_LINES = 20_000


@dataclass(frozen=True)
class Reach:
    """What one brief may draw on."""

    sources: list[int]
    connections: list[int]
    until: datetime


@dataclass(frozen=True)
class Brief:
    text: str  # Markdown, for the model and for the note
    data: dict[str, Any]  # JSON, for the incident's page


async def build(incident: Incident, reach: Reach) -> Brief:
    return await db.read(_build, incident, reach)


def _build(incident: Incident, reach: Reach) -> Brief:
    onset = incident.opened_at - ONSET
    events = Event.objects.filter(source__in=reach.sources, time__range=(onset - BASELINE, reach.until))
    events = events.filter(kind__in=["log", "change"]).order_by("-time")
    before: Counter[tuple[str, str]] = Counter()
    after: Counter[tuple[str, str]] = Counter()
    examples, changes = {}, []
    for kind, time, service, text in events.values_list("kind", "time", "service", "text")[:MOST_LINES]:
        if kind == "change":
            changes.append(f"- {time:%H:%M} UTC, {service}: {text[:200]}")
            continue
        key = (service, pattern_of(text))
        (after if time >= onset else before)[key] += 1
        examples[key] = text[:200]
    logs = [
        f"- {key[0]}: {'surged to' if before[key] else 'new,'} {count} lines like `{examples[key].replace('`', '')}`"
        for key, count in after.most_common()
        if before and count / ONSET.seconds > 5 * before[key] / BASELINE.seconds
    ]
    sections = {"Log patterns": logs[:8], "Recent changes": changes[:5]}
    text = "\n\n".join(f"**{title}**\n" + "\n".join(lines) for title, lines in sections.items() if lines)
    return Brief(text or "Nothing stands out in the logs and changes around this incident.", {})
