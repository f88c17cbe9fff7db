"""Stores log lines, readings and changes. Making a model instance of each would halve the rate of intake."""

import json
from typing import Any

from django.db import connections

from incidents.formats.protocol import EventIn
from incidents.signals import events_stored
from incidents.sources.models import Event, Source

_COLUMNS = ("project_id", "source_id", "kind", "time", "service", "text", "level", "value", "detail")
_ROW = f"({', '.join(['%s'] * len(_COLUMNS))})"
_INSERT = f"INSERT INTO {Event._meta.db_table} ({', '.join(_COLUMNS)}) VALUES "


def store_events(source: Source, events: list[EventIn]) -> None:
    if not (events := _without_known_changes(source, events)):
        return
    connection = connections["default"]
    adapt, project_id, source_id = connection.ops.adapt_datetimefield_value, source.project_id, source.pk
    values: list[Any] = []
    for e in events:
        detail = None if e.detail is None else json.dumps(e.detail, ensure_ascii=False)
        values += project_id, source_id, e.kind, adapt(e.time), e.service, e.text, e.level, e.value, detail
    with connection.cursor() as cursor:
        cursor.execute(_INSERT + ", ".join([_ROW] * len(events)), values)
    if heard := [event for event in events if not event.muted]:
        events_stored.send(Event, source=source, events=heard)


def _without_known_changes(source: Source, events: list[EventIn]) -> list[EventIn]:
    """A change that is delivered again is the same change. Two equal log lines may well be two."""
    if not (times := {event.time for event in events if event.kind == "change"}):
        return events
    stored = Event.objects.filter(source=source, kind="change", time__in=times)
    known = {
        (time, service, title, (detail or {}).get("ref"))
        for time, service, title, detail in stored.values_list("time", "service", "text", "detail")
    }
    return [
        e for e in events if e.kind != "change" or (e.time, e.service, e.text, (e.detail or {}).get("ref")) not in known
    ]
