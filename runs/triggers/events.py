"""Signal triggers and tag conditions: what a source's events set off, in the transaction that stores them."""

from collections.abc import Sequence

from agents.triggers.models import Trigger
from incidents.formats.protocol import EventIn
from incidents.models import Alert
from incidents.sources.models import Event, Source
from policies.base.db import lock
from policies.base.text import shorten
from policies.models import Project
from runs.triggers import conditions, patterns
from runs.triggers.firing import Firing, fire, triggers_of
from runs.triggers.models import TriggerState

LONGEST_SUBJECT = 4000


def on_events(source: Source, events: Sequence[EventIn]) -> None:
    project = source.project
    for trigger in triggers_of(project, Trigger.When.TAG_CONDITION):
        readings = conditions.readings_for(trigger, events) if trigger.source_id in (None, source.pk) else []
        if readings and (state := _locked_state(trigger)):
            conditions.watch(project, trigger, state, readings)
    for trigger in triggers_of(project, Trigger.When.SIGNAL):
        if trigger.source_id != source.pk:
            continue
        if not trigger.new_patterns:
            fire(project, [Firing(trigger, subject=_subject(source, _event(event))) for event in events])
        elif (lines := [event for event in events if event.kind == Event.Kind.LOG]) and (
            state := _locked_state(trigger)
        ):
            _on_lines(source, trigger, state, lines)


def on_alerts(project: Project, alerts: Sequence[Alert]) -> None:
    firings = [
        Firing(trigger, alert.incident, _subject(trigger.source, _alert(alert)))
        for trigger in triggers_of(project, Trigger.When.SIGNAL)
        if not trigger.new_patterns
        for alert in alerts
        if alert.source_id == trigger.source_id
    ]
    fire(project, firings)


def _on_lines(source: Source, trigger: Trigger, state: TriggerState, lines: list[EventIn]) -> None:
    firings = {
        digest: Firing(trigger, subject=_subject(source, f"a log line of a new pattern:\n{_line(line)}"))
        for digest, line in patterns.unseen(state, lines).items()
    }
    fire(source.project, list(firings.values()))
    # A pattern whose firing was dropped is still new when it next comes.
    patterns.remember(state, [digest for digest, firing in firings.items() if not firing.dropped])


def _locked_state(trigger: Trigger) -> TriggerState | None:
    lock("triggers")
    return TriggerState.objects.filter(trigger=trigger).first()


def _subject(source: Source | None, what: str) -> str:
    return shorten(f"You were started because the source {source and source.slug} sent {what}", LONGEST_SUBJECT)


def _event(event: EventIn) -> str:
    if event.kind == Event.Kind.LOG:
        return f"this log line:\n{_line(event)}"
    if event.kind == Event.Kind.READING:
        return f"this reading:\n{_line(event)} = {event.value:.12g}"
    return "\n".join(
        [f"this change:\n{_line(event)}", *(f"{key}: {said}" for key, said in (event.detail or {}).items())]
    )


def _line(event: EventIn) -> str:
    return " ".join(
        filter(None, [event.time.isoformat(" ", "seconds"), event.service, event.level.upper(), event.text])
    )


def _alert(alert: Alert) -> str:
    labels = " ".join(f"{name}={value}" for name, value in alert.labels.items())
    return f"this alert:\n{alert.title} ({alert.status}) {labels}"
