"""Sets a trigger's working state up when the trigger is saved."""

from datetime import datetime, timedelta

from django.utils import timezone

from agents.triggers.cron import next_after
from agents.triggers.models import Trigger
from runs.triggers import patterns
from runs.triggers.models import TriggerState

_CLOCK_SKEW = timedelta(days=1)


def prepare(trigger: Trigger) -> None:
    """Saving a trigger unchanged, as every edit of its agent does, keeps its state."""
    basis, now = _basis(trigger), timezone.now()
    stored = TriggerState.objects.filter(trigger=trigger)
    if stored.filter(basis=basis).exists():
        return
    stored.delete()
    if basis:
        state = TriggerState.objects.create(
            trigger=trigger,
            basis=basis,
            due_at=next_firing(trigger, now),
            learn_before=now + _CLOCK_SKEW if trigger.new_patterns else None,
        )
        if state.learn_before:
            patterns.learn(state)


def next_firing(trigger: Trigger, now: datetime, last_due: datetime | None = None) -> datetime | None:
    """Always later than `now`, so that missed firings collapse."""
    if trigger.when == Trigger.When.SCHEDULE:
        return next_after(trigger.cron, now, trigger.project.time_zone)
    if trigger.every_minutes:
        period = timedelta(minutes=trigger.every_minutes)
        return now + period - (now - (last_due or now)) % period
    return None


def _basis(trigger: Trigger) -> str:
    """Empty for the kinds that need no state."""
    match trigger.when:
        case Trigger.When.SCHEDULE:
            return f"{trigger.cron} in {trigger.project.time_zone}"
        case Trigger.When.PATROL:
            return f"every {trigger.every_minutes}"
        case Trigger.When.TAG_CONDITION:
            return f"{trigger.tag} {trigger.operator} {trigger.threshold} in {trigger.source_id}"
    return f"patterns of {trigger.source_id}" if trigger.new_patterns else ""
