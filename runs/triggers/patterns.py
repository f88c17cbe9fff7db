"""The log patterns that a trigger's source has shown."""

import hashlib
from collections.abc import Iterable
from typing import Any

from django.db import transaction

from incidents.brief.patterns import pattern_of
from incidents.sources.models import Event
from runs.triggers.models import SeenPattern, TriggerState

LINES_AT_ONCE = 2000
MOST_LEARNT = 500_000


def unseen(state: TriggerState, lines: Iterable[Any]) -> dict[str, Any]:
    """The first line of each new pattern, by the pattern's digest."""
    first = _first_lines(lines)
    seen = set(SeenPattern.objects.filter(state=state, digest__in=first).values_list("digest", flat=True))
    return {digest: line for digest, line in first.items() if digest not in seen}


def remember(state: TriggerState, digests: Iterable[str]) -> None:
    SeenPattern.objects.bulk_create([SeenPattern(state=state, digest=one) for one in digests], ignore_conflicts=True)


def learn(state: TriggerState) -> None:
    """Reads one more step back through the lines that were stored before the trigger was made."""
    stored = Event.objects.filter(source=state.trigger.source_id, kind=Event.Kind.LOG)
    earlier = stored.filter(time__lt=state.learn_before).order_by("-time").values_list("text", "time", named=True)
    lines: list[Any] = list(earlier[:LINES_AT_ONCE])
    more = len(lines) == LINES_AT_ONCE
    if more:  # the step may have ended among lines of one moment
        lines += stored.filter(time=lines[-1].time).values_list("text", "time", named=True)[: 10 * LINES_AT_ONCE]
    digests, learnt = unseen(state, lines), state.learnt + len(lines)
    before = lines[-1].time if more and learnt < MOST_LEARNT else None
    with transaction.atomic():
        if TriggerState.objects.filter(pk=state.pk, learnt=state.learnt).update(learn_before=before, learnt=learnt):
            remember(state, digests)


def _first_lines(lines: Iterable[Any]) -> dict[str, Any]:
    by_text: dict[str, Any] = {}
    by_pattern: dict[str, Any] = {}
    for line in lines:
        by_text.setdefault(line.text, line)
    for text, line in by_text.items():
        by_pattern.setdefault(pattern_of(text), line)
    return {hashlib.blake2b(pattern.encode(), digest_size=16).hexdigest(): line for pattern, line in by_pattern.items()}
