import asyncio
from collections import defaultdict

from pydantic import Field

from agents.tools.connected import Connected, Query, about, given, keep_to_the_past, period, tool
from agents.tools.protocol import Scope, Tool
from incidents.brief.patterns import pattern_of
from incidents.connections import loki
from incidents.connections.calling import start_of
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.connections.series import clock, named, summary

MOST_LINES = 3000
MOST_PATTERNS = 200
MOST_VALUES = 200
LONGEST_EXAMPLE = 2000
_TROUBLE = ("error", "fatal", "panic", "exception", "fail", "timeout", "refused")


class FindLogLabels(Connected):
    label: str = Field("", max_length=200)


def offer(scope: Scope) -> list[Tool]:
    if not (ours := given(scope, Kind.LOKI)):
        return []
    querying = f'Runs LogQL, such as {{app="api"}} |= "error". Gives patterns with counts and examples.{about(ours)}'
    finding = "Lists Loki's labels, or a label's values."
    return [
        *tool(ours, "query", querying, Query, query_logs, bounded=True),
        *tool(ours, "discover", finding, FindLogLabels, find_log_labels, bounded=True),
    ]


async def query_logs(scope: Scope, connection: Connection, asked: Query) -> str:
    keep_to_the_past(scope, asked.query)
    start, end, step = period(scope, asked.minutes)
    if not asked.query.lstrip().startswith("{"):
        if series := await loki.query_range(connection, asked.query, start, end, step):
            return await asyncio.to_thread(summary, series, start, end, step)
    elif lines := await loki.lines(connection, asked.query, start, end, MOST_LINES):
        return await asyncio.to_thread(_patterns, lines)
    hint = " find_log_labels shows the labels that exist." if connection.allows("discover") else ""
    return f"No data: the query is valid, and no line matches in the last {asked.minutes} minutes.{hint}"


def _patterns(lines: list[loki.Line]) -> str:
    """A pattern is shown by a real line: the masker would not know a value that has been partly replaced."""
    groups = defaultdict(list)
    for line in lines:
        groups[pattern_of(line.text)].append(line)
    ranked = sorted(groups, key=lambda key: (not any(map(key.lower().count, _TROUBLE)), -len(groups[key])))
    shared = _shared(lines)
    full = len(lines) == MOST_LINES or sum(len(line.text) for line in lines) >= loki.MOST_CHARACTERS
    told = [
        f"{len(lines)} lines in {len(groups)} patterns, {_span(lines)} UTC, from {named(shared)}. Errors first."
        + (" These are only the newest lines: filter, or use count_over_time for totals." if full else "")
    ]
    for group in (groups[key] for key in ranked[:MOST_PATTERNS]):
        own = {name: value for name, value in _shared(group).items() if name not in shared}
        told.append(f"{len(group)}x {_span(group)} {named(own) if own else ''}".rstrip())
        told.append(f"  {start_of(group[-1].text.rstrip(), LONGEST_EXAMPLE)}")
    if len(ranked) > MOST_PATTERNS:
        told.append(f"({len(ranked) - MOST_PATTERNS} more patterns are left out. Filter to see them.)")
    return "\n".join(told)


def _shared(lines: list[loki.Line]) -> dict[str, str]:
    first = lines[0].labels.items()
    return {name: value for name, value in first if all(line.labels.get(name) == value for line in lines)}


def _span(lines: list[loki.Line]) -> str:
    return " to ".join(dict.fromkeys(clock(lines[at].time.timestamp()) for at in (0, -1)))


async def find_log_labels(scope: Scope, connection: Connection, asked: FindLogLabels) -> str:
    start, end, _ = period(scope, 6 * 60)
    if asked.label:
        found = await loki.label_values(connection, asked.label, start, end)
    else:
        found = await loki.label_names(connection, start, end)
    more = f" and {len(found) - MOST_VALUES} more" if len(found) > MOST_VALUES else ""
    return ", ".join(found[:MOST_VALUES]) + more or "No data: there are none in the last 6 hours."
