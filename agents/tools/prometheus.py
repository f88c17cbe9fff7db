import asyncio
from collections import Counter, defaultdict

from pydantic import Field

from agents.tools.connected import Connected, Query, about, given, keep_to_the_past, period, tool
from agents.tools.protocol import Scope, Tool
from incidents.connections import prometheus
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.connections.series import summary

MOST_NAMES = 80
MOST_VALUES = 15
DAY = 24 * 60


class FindMetrics(Connected):
    contains: str = Field("", max_length=200, description="Words in the name")
    labels_of: str = Field("", max_length=1000, description="A metric or selector")


def offer(scope: Scope) -> list[Tool]:
    if not (ours := given(scope, Kind.PROMETHEUS)):
        return []
    querying = f"Runs PromQL, and tells how each series changed.{about(ours)}"
    return [
        *tool(ours, "query", querying, Query, query_metrics, bounded=True),
        *tool(ours, "discover", "Lists metric names, or a metric's labels.", FindMetrics, find_metrics, bounded=True),
    ]


async def query_metrics(scope: Scope, connection: Connection, asked: Query) -> str:
    keep_to_the_past(scope, asked.query)
    start, end, step = period(scope, asked.minutes)
    if found := await prometheus.query_range(connection, asked.query, start, end, step):
        return await asyncio.to_thread(summary, found, start, end, step)
    hint = " find_metrics shows the names and labels that exist." if connection.allows("discover") else ""
    return f"No data: the query is valid, and no series matches in the last {asked.minutes} minutes.{hint}"


async def find_metrics(scope: Scope, connection: Connection, asked: FindMetrics) -> str:
    start, end, _ = period(scope, DAY)
    if asked.labels_of:
        return _labels(await prometheus.label_sets(connection, asked.labels_of, start, end))
    every = await prometheus.metric_names(connection, start, end)
    names = [name for name in every if all(word in name.lower() for word in asked.contains.lower().split())]
    if 0 < len(names) <= MOST_NAMES:
        return " ".join(names)
    if not every:
        return "No data: there are no metrics from the last day."
    depth = 2 if len({name.partition("_")[0] for name in names or every}) < 10 else 1
    families = Counter("_".join(name.split("_")[:depth]) for name in names or every).most_common(MOST_NAMES)
    head = f"{len(names)} metrics. Narrow with contains." if names else "No data: no metric's name has those words."
    return f"{head} Names start with: " + ", ".join(f"{family} ({count})" for family, count in families)


def _labels(series: list[dict[str, str]]) -> str:
    if not series:
        return "No data: no series matches in the last day."
    values = defaultdict(set)
    for name, value in (pair for labels in series for pair in labels.items()):
        values[name].add(value)
    lines = [f"{'At least ' if len(series) == prometheus.MOST_LISTED else ''}{len(series)} series."]
    for name, seen in sorted(values.items()):
        more = f" and {len(seen) - MOST_VALUES} more" if len(seen) > MOST_VALUES else ""
        lines.append(f"{name}: {', '.join(sorted(seen)[:MOST_VALUES])}{more}")
    return "\n".join(lines)
