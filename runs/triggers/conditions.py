"""A reading crosses a threshold."""

import operator
from collections.abc import Callable, Sequence
from datetime import timedelta

from django.utils import timezone

from agents.triggers.models import USUAL_HOLD_OFF, Trigger
from incidents.formats.protocol import EventIn
from incidents.sources.models import Event
from policies.base import rows
from policies.models import Project
from runs.triggers.firing import Firing, fire
from runs.triggers.models import TriggerState

_HOLDS: dict[str, Callable[..., bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}


def readings_for(trigger: Trigger, events: Sequence[EventIn]) -> list[EventIn]:
    readings = (event for event in events if event.kind == Event.Kind.READING)
    found = [one for one in readings if trigger.tag in (one.text.strip("/"), f"{one.service}/{one.text}")]
    return sorted(found, key=lambda reading: reading.time)


def watch(project: Project, trigger: Trigger, state: TriggerState, readings: list[EventIn]) -> None:
    """A crossing in the hold-off, or one that is dropped, fires with a later reading if that is still across."""
    now = timezone.now()
    hold_off = timedelta(minutes=USUAL_HOLD_OFF if trigger.hold_off_minutes is None else trigger.hold_off_minutes)
    dropped = False
    for reading in readings:
        if state.read_at and reading.time < state.read_at:
            continue
        state.read_at = min(reading.time, now)  # a sender's fast clock must not hide the readings that follow
        if not _HOLDS[trigger.operator](reading.value, trigger.threshold):
            state.armed = True
        elif state.armed and not dropped and (state.fired_at is None or now >= state.fired_at + hold_off):
            firing = Firing(trigger, subject=_subject(trigger, reading))
            fire(project, [firing])
            if not (dropped := firing.dropped):
                state.armed, state.fired_at = False, now
    rows.update([state], ["armed", "read_at", "fired_at"])


def _subject(trigger: Trigger, reading: EventIn) -> str:
    return (
        f"You were started because the reading {trigger.tag} crossed its threshold "
        f"({trigger.operator} {trigger.threshold:.12g}). It was {reading.value:.12g} at "
        f"{reading.time.isoformat(' ', 'seconds')}."
    )
