"""Many events in a few lines, the most telling first: log patterns, readings by series, and changes."""

from collections import defaultdict
from collections.abc import Callable
from itertools import pairwise
from statistics import fmean
from typing import Literal

from pydantic import Field

from agents.tools.protocol import Arguments, Scope, Tool
from agents.tools.read_events import MOST_MINUTES, line_of, may_read, period, source_id
from incidents.brief.patterns import pattern_of
from incidents.sources.reading import Row, latest
from policies.base import db

MOST_READ = 20_000
MOST_SHOWN = 25
LONGEST_EXAMPLE = 400  # a longer line is shown by its pattern: cutting it could hide a secret from the masker
TREND_POINTS = 6
_ALARMING = dict.fromkeys(("fatal", "critical", "panic", "error", "err"), 2) | {"warn": 1, "warning": 1}


class SummarizeEvents(Arguments):
    source: str
    of: Literal["logs", "readings", "changes"]
    minutes: int | None = Field(None, ge=1, le=MOST_MINUTES)
    contains: str = Field("", max_length=500)


def offer(scope: Scope) -> list[Tool]:
    if not scope.definition.sources:
        return []
    description = "A source's log patterns with counts, its readings' trends, or its changes with diffs."
    return [Tool("summarize_events", description, SummarizeEvents, may_read, summarize_events, bounded=True)]


async def summarize_events(scope: Scope, asked: SummarizeEvents) -> str:
    return await db.read(_summary, source_id(scope, asked.source), scope, asked)


def _summary(source: int, scope: Scope, asked: SummarizeEvents) -> str:
    kind, usual_minutes, most, summarize = _WAYS[asked.of]
    minutes = asked.minutes or usual_minutes
    rows = latest(source, period(scope, minutes), most, asked.contains, (kind,))
    if not rows:
        return f"No {asked.of}{' match' if asked.contains else ''} in the last {minutes} minutes."
    title, lines = summarize(rows)
    span = f"the last {minutes} minutes" if len(rows) < most else f"the latest {most:,} only, since {rows[0].clock}"
    more = [f"({len(lines) - MOST_SHOWN} more. Narrow with contains.)"] if len(lines) > MOST_SHOWN else []
    return "\n".join([f"{title}, from {span}:", *lines[:MOST_SHOWN], *more])


def _patterns(rows: list[Row]) -> tuple[str, list[str]]:
    groups: dict[tuple[str, str, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.service, row.level, pattern_of(row.text)].append(row)
    lines = []
    for (service, level, pattern), same in sorted(
        groups.items(), key=lambda g: (-_ALARMING.get(g[0][1], 0), -len(g[1]))
    ):
        example = same[-1].text if len(same[-1].text) <= LONGEST_EXAMPLE else f"{pattern} …"
        words = " ".join(filter(None, [service, level.upper(), example]))
        lines.append(f"{len(same)}x, {same[0].clock} to {same[-1].clock[6:]}: {words}")
    return f"{len(groups)} patterns in {len(rows)} lines, errors first, each by its latest line", lines


def _readings(rows: list[Row]) -> tuple[str, list[str]]:
    series: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        series[f"{row.service} {row.text}".strip()].append(row)
    ranked = []
    for name, points in series.items():
        values = [point.value for point in points]
        parts = min(TREND_POINTS, len(values))
        trend = [fmean(values[a:b]) for a, b in pairwise(len(values) * n // parts for n in range(parts + 1))]
        moved = (max(trend) - min(trend)) / (max(map(abs, trend)) or 1)
        peak = max(points, key=lambda point: point.value)
        shape = " > ".join(f"{mean:.4g}" for mean in trend)
        ends = (
            f"min {min(values):.6g}, max {peak.value:.6g} at {peak.clock}, last {values[-1]:.6g} at {points[-1].clock}"
        )
        ranked.append((-moved, f"{name}: {shape} ({ends})"))
    return f"{len(series)} series as means over time, those that moved most first", [line for _, line in sorted(ranked)]


def _changes(rows: list[Row]) -> tuple[str, list[str]]:
    return f"{len(rows)} changes, newest first", [line_of(row) for row in reversed(rows)]


# The kind of event, how far back by default, the most that is read, and what is made of it.
_WAYS: dict[str, tuple[str, int, int, Callable[[list[Row]], tuple[str, list[str]]]]] = {
    "logs": ("log", 60, MOST_READ, _patterns),
    "readings": ("reading", 60, MOST_READ, _readings),
    "changes": ("change", 24 * 60, 200, _changes),
}
