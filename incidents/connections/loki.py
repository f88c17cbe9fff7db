"""Grafana Loki. A tenant is named by the extra header X-Scope-OrgID."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from incidents.connections import calling
from incidents.connections.models import Connection
from incidents.connections.series import Series, from_matrix

PAGE = 1000
MOST_CHARACTERS = 8_000_000


@dataclass(frozen=True)
class Line:
    time: datetime
    labels: dict[str, str]
    text: str


async def lines(connection: Connection, query: str, start: datetime, end: datetime, limit: int) -> list[Line]:
    """The newest `limit` lines that a log query matches, oldest first."""
    calling.require(connection, "query")
    found: dict[tuple[int, str, str], Line] = {}
    asked: dict[str, Any] = {"query": query, "direction": "backward"} | _period(start, end)
    while len(found) < limit and sum(len(line.text) for line in found.values()) < MOST_CHARACTERS:
        known, wanted = len(found), min(PAGE, limit)
        with calling.understood(connection):
            streams = (await _data(connection, "query_range", asked | {"limit": wanted}))["result"] or []
            for stream in streams:
                labels, name = dict(stream["stream"]), str(stream["stream"])
                for at, text, *_ in stream["values"]:
                    found[int(at), name, text] = Line(datetime.fromtimestamp(int(at) / 1e9, UTC), labels, text)
        if sum(len(stream["values"]) for stream in streams) < wanted:
            break
        # The end is exclusive, and a page can end among lines of one instant: ask for that instant again, once.
        earlier = min(found)[0] + (len(found) > known)
        if len(found) == known and earlier >= asked["end"]:
            break
        asked["end"] = earlier
    return [found[key] for key in sorted(found, key=lambda key: key[0])[-limit:]]


async def query_range(connection: Connection, query: str, start: datetime, end: datetime, step: float) -> list[Series]:
    """For a metric query, such as count_over_time."""
    calling.require(connection, "query")
    asked = {"query": query, "step": step} | _period(start, end)
    with calling.understood(connection):
        return from_matrix((await _data(connection, "query_range", asked))["result"] or [])


async def label_names(connection: Connection, start: datetime | None = None, end: datetime | None = None) -> list[str]:
    calling.require(connection, "discover")
    with calling.understood(connection):
        return sorted(name for name in await _data(connection, "labels", _period(start, end)) if name[:2] != "__")


async def label_values(
    connection: Connection, label: str, start: datetime | None = None, end: datetime | None = None
) -> list[str]:
    calling.require(connection, "discover")
    if not label.isidentifier():
        raise calling.NotAllowed("A label's name has only letters, digits and _.")
    with calling.understood(connection):
        return sorted(await _data(connection, f"label/{quote(label)}/values", _period(start, end)))


async def verify(connection: Connection) -> None:
    with calling.understood(connection):
        await _data(connection, "labels", {})


def _period(start: datetime | None, end: datetime | None) -> dict[str, Any]:
    return {name: round(at.timestamp() * 1e6) * 1000 for name, at in (("start", start), ("end", end)) if at}


async def _data(connection: Connection, path: str, query: dict[str, Any]) -> Any:
    reply = await calling.get_json(connection, f"/loki/api/v1/{path}", query)
    if reply["status"] != "success":
        raise calling.Failed(f"{connection.slug} could not answer the query.")
    return reply.get("data") or []  # an empty list is left out
