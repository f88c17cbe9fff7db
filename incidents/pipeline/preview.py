"""What a rule would have caught in the last day."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from incidents.models import Alert
from incidents.pipeline.models import PipelineRule
from incidents.sources.models import Event

MOST_READ = 50_000  # of each kind
MOST_EXAMPLES = 5
LONGEST_EXAMPLE = 400  # a longer text is no example: cutting it could hide a secret from the masker


@dataclass
class Preview:
    read: int = 0
    matched: int = 0
    alerts: int = 0  # among those matched
    examples: list[str] = field(default_factory=list)
    complete: bool = True

    def __str__(self) -> str:
        among = f"{self.read:,} events" if self.complete else f"the latest {self.read:,} events"
        alerts = f" Alerts among them: {self.alerts:,}." if self.alerts else ""
        return f"In the last day it would have matched {self.matched:,} of {among}.{alerts}"

    def count(self, rows: list[tuple[bool, str]]) -> int:
        matches = [text for fits, text in rows if fits]
        self.read, self.matched = self.read + len(rows), self.matched + len(matches)
        self.complete &= len(rows) < MOST_READ
        examples = dict.fromkeys([*self.examples, *(text for text in matches[:1000] if len(text) <= LONGEST_EXAMPLE)])
        self.examples = list(examples)[:MOST_EXAMPLES]
        return len(matches)


def preview(rule: PipelineRule, now: datetime) -> Preview:
    found, since = Preview(), now - timedelta(days=1)
    alerts = Alert.objects.filter(source=rule.source_id, last_seen__gte=since, first_seen__lte=now)
    named = alerts.values_list("title", "severity", "labels", named=True)[:MOST_READ]
    found.alerts = found.count([(rule.fits_alert(alert), alert.title) for alert in named])
    for kind in Event.Kind.values:
        events = Event.objects.filter(source=rule.source_id, kind=kind, time__range=(since, now)).order_by("-time")
        rows = events.values_list("text", "service", "level")[:MOST_READ].iterator()
        found.count(
            [(rule.fits(kind, text, service, level, {}), text[: LONGEST_EXAMPLE + 1]) for text, service, level in rows]
        )
    return found
