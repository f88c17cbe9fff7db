"""Finds the log patterns that are new, have surged or have stopped."""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from math import log2, sqrt

from incidents.brief import words
from incidents.brief.patterns import pattern_of, words_of
from incidents.brief.telemetry import Clue, Kind, Line, Points

LEADING_WORDS = 14  # what follows them is mostly payload
SURGE = 4
LEAST_LINES = 10  # of a harmless pattern, before its coming or going means anything
MOST_OF_A_KIND = 3
BARS = 40

_BAD_LEVELS = ("err", "fatal", "crit", "alert", "emerg", "panic", "severe", "warn")
_CALM_WORDS = frozenset(b"info debug trace".split())
_BAD_WORDS = frozenset(
    b"error err fatal critical panic severe warn warning exception traceback failed failure timeout timed refused "
    b"denied unavailable unable cannot killed oomkilled exhausted 5xx".split()
)


@dataclass(eq=False, slots=True)
class Pattern:
    service: str
    is_bad: bool
    example: str = ""
    times: list[float] = field(default_factory=list)


def group(lines: list[Line]) -> list[Pattern]:
    """The pattern of each line. The lines must be in order of time."""
    exact: dict[tuple[str, str, str], Pattern] = {}
    merged: dict[tuple[object, ...], Pattern] = {}
    found = []
    for time, service, message, level in lines:
        key = (service, pattern_of(message), level)
        if (pattern := exact.get(key)) is None:
            said = words_of(key[1].lower())
            is_bad = _is_bad(said, level)
            alike = (service, is_bad, *said[: None if message.startswith("{") else LEADING_WORDS])
            pattern = exact[key] = merged.setdefault(alike, Pattern(service, is_bad))
        pattern.times.append(time)
        pattern.example = message
        found.append(pattern)
    return found


def _is_bad(said: list[bytes], level: str) -> bool:
    if level:
        return level.lower().startswith(_BAD_LEVELS)
    return _CALM_WORDS.isdisjoint(said[:4]) and not _BAD_WORDS.isdisjoint(word.rstrip(b".") for word in said)


def changed(lines: list[Line], patterns: list[Pattern], onset: float, *, sampled: bool = False) -> list[Clue]:
    """A sample says nothing of rates, so its patterns are compared by their share of the lines."""
    earlier = bisect_left(lines, (onset,))
    if earlier == len(lines):
        return []
    first, last = lines[0][0], lines[-1][0]
    by_volume = (len(lines) - earlier) / earlier if earlier else 0
    by_time = max(last - onset, 1) / (onset - first) if earlier and not sampled else by_volume
    found = []
    for pattern in dict.fromkeys(patterns):
        before = bisect_left(pattern.times, onset)
        after, expected = len(pattern.times) - before, before * by_time
        # In a lull every pattern is rare, and none has stopped.
        due = before * min(by_time, by_volume)
        if surged(after, expected) and (pattern.is_bad or (earlier and after >= LEAST_LINES)):
            amount = words.count(after, "line")
            text = f"surged to {amount}, from about {expected:,.0f}" if before else f"is new, {amount}"
            text = text if earlier else f"of {amount}, with no earlier logs to compare"
            kind = Kind.ERRORS if pattern.is_bad else Kind.TRAFFIC
            found.append((log2(1 + after / (1 + expected)) / (1 if earlier else 3), kind, text, pattern))
        elif not pattern.is_bad and due >= LEAST_LINES and after <= due / 20:
            text = f"fell to {words.count(after, 'line')}" if after else "stopped"
            found.append((log2(1 + due / LEAST_LINES), Kind.SILENCE, f"{text}, with {due:,.0f} lines due", pattern))
    shown: Counter[tuple[str, Kind]] = Counter()
    clues = []
    for strength, kind, text, pattern in sorted(found, key=lambda one: -one[0]):
        shown[pattern.service, kind] += 1
        if shown[pattern.service, kind] <= MOST_OF_A_KIND:
            text = f"Log pattern {text}: {words.code(pattern.example)}"
            points = [] if sampled else _bars(pattern.times, first, last)
            clues.append(Clue(pattern.service, kind, strength, text, line=pattern.example, points=points))
    return clues


def surged(count: int, expected: float) -> bool:
    return count >= max(SURGE * expected, expected + SURGE * sqrt(expected), 1)


def _bars(times: list[float], first: float, last: float) -> Points:
    width = (last - first) / BARS
    edges = [first + width * bar for bar in range(BARS)]
    counts = [bisect_left(times, edge) for edge in edges] + [len(times)]
    return [(edge + width / 2, counts[bar + 1] - counts[bar]) for bar, edge in enumerate(edges)] if width else []
