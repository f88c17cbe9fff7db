"""What the database holds for a brief. Every run comes this way, so the queries are SQL: the ORM would cost more."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from django.db import connection

from incidents.brief.apart import Row
from incidents.brief.models import Call
from incidents.brief.telemetry import Precedent
from incidents.models import Incident
from policies.base.cache import per_revision
from policies.models import Project

BEFORE = {"log": 3600, "reading": 2 * 3600, "change": 24 * 3600}  # seconds before the alert
AFTER = 30 * 60
MOST_ROWS = 500_000  # of one source and kind, on each side of the alert
CHUNK = 1000
MOST_PRECEDENTS = 3
SEARCHED = 1000  # of the latest resolved incidents


@dataclass(frozen=True)
class Background:
    alerted: float
    calls: frozenset[tuple[str, str]]
    precedents: list[Precedent]


def background(incident: Incident, until: datetime) -> Background:
    """The alert's own start counts, by its sender's clock: it may have been held back, or be replayed."""
    sql = f"SELECT {_epoch('MIN(starts_at)')} FROM incidents_alert WHERE incident_id = %s AND first_seen <= %s"
    ((started,),) = _fetch(sql, [incident.pk, _moment(until.timestamp())])
    opened = incident.opened_at.timestamp()
    return Background(min(started or opened, opened), _calls(incident.project), _precedents(incident, until))


@per_revision
def _calls(project: Project) -> frozenset[tuple[str, str]]:
    return frozenset(Call.objects.filter(project=project).values_list("caller", "callee"))


def _precedents(incident: Incident, until: datetime) -> list[Precedent]:
    """Those of the same group come first, then those of the same title, then those of the same service."""

    def last(which: str) -> str:
        return f"""COALESCE((SELECT SUBSTR(text, 1, 2000) FROM incidents_entry
            WHERE incident_id = past.id AND at <= %(until)s AND {which} ORDER BY id DESC LIMIT 1), '')"""

    said = ["kind = 'comment'", "kind = 'event' AND text LIKE %(done)s", "kind = 'note' AND author <> 'Firstwatch'"]
    sql = f"""SELECT id, title, {_epoch("opened_at")}, {_epoch("resolved_at")}, {", ".join(map(last, said))} FROM (
        SELECT * FROM (
            SELECT id, title, opened_at, resolved_at, CASE WHEN group_key = %(group)s THEN 1
                WHEN title = %(title)s THEN 2 WHEN service = %(service)s THEN 3 END AS likeness
            FROM incidents_incident WHERE project_id = %(project)s AND status = 'resolved' AND id < %(id)s
            ORDER BY id DESC LIMIT {SEARCHED}
        ) latest WHERE likeness > 0 AND resolved_at <= %(until)s ORDER BY likeness, id DESC LIMIT {MOST_PRECEDENTS}
    ) past ORDER BY likeness, id DESC"""
    values = {
        "id": incident.pk,
        "project": incident.project_id,
        "title": incident.title,
        "done": "Succeeded: %",
    }
    values |= {"group": incident.group_key or None, "service": incident.service or None}
    return [Precedent(*row) for row in _fetch(sql, values | {"until": _moment(until.timestamp())})]


def some_events(sources: list[int], alerted: float, until: float, most: int) -> list[Row]:
    """All the events around the alert, if they are fewer than `most`."""
    if not sources:
        return []
    parts = [f"{_select(kind)} AND source_id IN ({', '.join(['%s'] * len(sources))}) AND time <= %s" for kind in BEFORE]
    end = _moment(min(alerted + AFTER, until))
    values = [value for back in BEFORE.values() for value in (_moment(alerted - back), *sources, end)]
    return _fetch(f"{' UNION ALL '.join(parts)} LIMIT {most}", values)


def all_events(sources: list[int], alerted: float, until: float, gaps: list[str]) -> Iterator[list[Row]]:
    """In chunks. Where there are too many, those nearest to the alert are read, and `gaps` says so."""
    middle, end = _moment(min(alerted, until)), _moment(min(alerted + AFTER, until))
    for kind, back in BEFORE.items():
        sides = [(_moment(alerted - back), "< %s ORDER BY time DESC", middle), (middle, "<= %s ORDER BY time", end)]
        for source, (start, bound, stop) in ((source, side) for source in sources for side in sides):
            count = 0
            with connection.cursor() as cursor:
                sql = f"{_select(kind)} AND source_id = %s AND time {bound} LIMIT {MOST_ROWS}"
                cursor.execute(sql, [start, source, stop])
                while chunk := cursor.fetchmany(CHUNK):
                    count += len(chunk)
                    yield chunk
            gap = f"Stored {kind} events beyond the {MOST_ROWS:,} on each side of the alert."
            if count == MOST_ROWS and gap not in gaps:
                gaps.append(gap)


def _select(kind: str) -> str:
    ref = "JSON_EXTRACT(detail, '$.ref')" if connection.vendor == "sqlite" else "detail ->> 'ref'"
    columns = (
        f"{_epoch('time')}, id, kind, service, SUBSTR(text, 1, 2000), {ref if kind == 'change' else 'level'}, value"
    )
    return f"SELECT {columns} FROM incidents_event WHERE kind = '{kind}' AND time >= %s"


def _epoch(column: str) -> str:
    if connection.vendor == "sqlite":
        return f"ROUND((JULIANDAY({column}) - 2440587.5) * 86400, 3)"
    return f"EXTRACT(EPOCH FROM {column})::float8"


def _moment(time: float) -> Any:
    return connection.ops.adapt_datetimefield_value(datetime.fromtimestamp(time, UTC))


def _fetch(sql: str, values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return cursor.fetchall()
