import json
from datetime import datetime, timedelta

from pydantic import Field

from agents.tools.protocol import Arguments, Scope, Tool, ToolError
from incidents.sources.reading import Row, latest
from policies.base import db

MOST_MINUTES = 90 * 24 * 60


class ReadEvents(Arguments):
    source: str
    minutes: int = Field(60, ge=1, le=MOST_MINUTES, description="How far back")
    limit: int = Field(50, ge=1, le=500)
    contains: str = Field("", max_length=500)


def offer(scope: Scope) -> list[Tool]:
    if not scope.definition.sources:
        return []
    listed = "; ".join(f"{source.slug} {source.description}".strip() for source in scope.definition.sources)
    description = f"The latest logs, readings, changes and alerts of a source. Sources: {listed}"
    return [Tool("read_events", description, ReadEvents, may_read, read_events, bounded=True)]


def may_read(asked: ReadEvents) -> str:
    return f"source:{asked.source}"


def source_id(scope: Scope, slug: str) -> int:
    given = {source.slug: source.id for source in scope.definition.sources}
    if slug not in given:
        raise ToolError(f"There is no such source. Use one of: {', '.join(given)}.")
    return given[slug]


def period(scope: Scope, minutes: int) -> tuple[datetime, datetime]:
    now = scope.now()
    return now - timedelta(minutes=minutes), now


async def read_events(scope: Scope, asked: ReadEvents) -> str:
    source = source_id(scope, asked.source)
    rows = await db.read(latest, source, period(scope, asked.minutes), asked.limit + 1, asked.contains)
    if not rows:
        return f"No events{' match' if asked.contains else ''} in the last {asked.minutes} minutes."
    more = ["(Older events are left out. Narrow with contains, or summarize.)"] if len(rows) > asked.limit else []
    return "\n".join(more + [line_of(row) for row in rows[-asked.limit :]])


def line_of(row: Row) -> str:
    detail = json.loads(row.detail) if row.detail else {}
    if row.kind == "change":
        words = [row.service, "change: " + ", ".join([row.text, *(f"{key}: {said}" for key, said in detail.items())])]
    elif row.kind == "reading":
        words = [row.service, f"{row.text} = {row.value:.10g}"]
    else:
        words = [f"alert {row.level}:"] if row.kind == "alert" else [row.service, row.level.upper()]
        words += [row.text, *(f"{name}={value}" for name, value in detail.items())]
    return " ".join(filter(None, [row.clock, *words]))
