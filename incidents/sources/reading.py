"""A source's latest events. Most runs ask for them, so the statement is written out and not compiled each time."""

from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.db import connections

from incidents.models import Alert
from incidents.sources.models import Event
from policies.base.text import storable

KINDS = (*Event.Kind.values, "alert")
_EVENTS = f"""
    SELECT time, id, kind, service, level, text, value, CAST(detail AS TEXT) FROM {Event._meta.db_table}
    WHERE source_id = %(source)s AND kind = '{{kind}}' AND time BETWEEN %(since)s AND %(until)s {{words}}
    ORDER BY time DESC, id DESC LIMIT %(limit)s"""
_ALERTS = f"""
    SELECT first_seen, id, 'alert', '', CASE WHEN resolved_at <= %(until)s THEN 'resolved' ELSE 'firing' END, title,
        CAST(NULL AS DOUBLE PRECISION), CAST(labels AS TEXT) FROM {Alert._meta.db_table}
    WHERE source_id = %(source)s AND last_seen >= %(since)s AND first_seen <= %(until)s {{words}}
    ORDER BY last_seen DESC LIMIT %(limit)s"""


class Row(NamedTuple):
    time: Any  # in UTC: a datetime, or its text
    pk: int
    kind: str
    service: str
    level: str  # for an alert, its status at the period's end
    text: str
    value: Any
    detail: str | None  # JSON; for an alert, its labels

    @property
    def clock(self) -> str:
        return str(self.time)[5:19]


def latest(
    source: int, period: tuple[datetime, datetime], limit: int, contains: str = "", kinds: tuple[str, ...] = KINDS
) -> list[Row]:
    """Up to `limit` of each kind, oldest first."""
    connection = connections["default"]
    since, until = map(connection.ops.adapt_datetimefield_value, period)
    word = storable(contains)
    asked = {"source": source, "since": since, "until": until, "limit": limit, "level": word.lower()}
    asked["like"] = f"%{connection.ops.prep_for_like_query(word)}%"
    with connection.cursor() as cursor:
        cursor.execute(_statement(kinds, bool(word), connection.vendor), asked)
        return list(map(Row._make, cursor.fetchall()))


@cache
def _statement(kinds: tuple[str, ...], narrowed: bool, vendor: str) -> str:
    """One branch for each kind, as only then does the index give the latest without sorting the whole period."""
    like = f"{'ILIKE' if vendor == 'postgresql' else 'LIKE'} %(like)s ESCAPE '\\'"
    in_event = f"AND (text {like} OR service {like} OR level = %(level)s OR CAST(detail AS TEXT) {like})"
    in_alert = f"AND (title {like} OR CAST(labels AS TEXT) {like})"
    branches = [
        _ALERTS.format(words=in_alert * narrowed)
        if kind == "alert"
        else _EVENTS.format(kind=kind, words=in_event * narrowed)
        for kind in kinds
    ]
    return " UNION ALL ".join(f"SELECT * FROM ({branch}) AS branch" for branch in branches) + " ORDER BY 1, 2"
