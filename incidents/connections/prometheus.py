"""Prometheus, and whatever serves its query API."""

from datetime import datetime
from typing import Any

from incidents.connections import calling
from incidents.connections.models import Connection
from incidents.connections.series import Series, from_matrix

MOST_LISTED = 1000


async def query_range(connection: Connection, query: str, start: datetime, end: datetime, step: float) -> list[Series]:
    """`step` is in seconds."""
    calling.require(connection, "query")
    asked = {"query": query, "step": step, "timeout": f"{calling.SECONDS}s"} | _period(start, end)
    with calling.understood(connection):
        return from_matrix((await _data(connection, "query_range", asked))["result"])


async def metric_names(connection: Connection, start: datetime | None = None, end: datetime | None = None) -> list[str]:
    calling.require(connection, "discover")
    with calling.understood(connection):
        return sorted(await _data(connection, "label/__name__/values", _period(start, end)))


async def label_sets(connection: Connection, selector: str, start: datetime, end: datetime) -> list[dict[str, str]]:
    calling.require(connection, "discover")
    asked = {"match[]": selector, "limit": MOST_LISTED} | _period(start, end)
    with calling.understood(connection):
        return [dict(labels) for labels in (await _data(connection, "series", asked))[:MOST_LISTED]]


async def verify(connection: Connection) -> None:
    with calling.understood(connection):
        list((await _data(connection, "query", {"query": "vector(1)"}))["result"])


def _period(start: datetime | None, end: datetime | None) -> dict[str, Any]:
    return {name: f"{at.timestamp():.3f}" for name, at in (("start", start), ("end", end)) if at}


async def _data(connection: Connection, path: str, query: dict[str, Any]) -> Any:
    return (await calling.get_json(connection, f"/api/v1/{path}", query))["data"] or []
