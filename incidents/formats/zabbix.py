"""Zabbix, with the webhook media type that the source's page gives."""

import contextlib
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from incidents.formats import values
from incidents.formats.protocol import Format, Item, Message, Notice, Unreadable, load_json, whole

_LEVELS = {"0": "Not classified", "1": "Information", "2": "Warning", "3": "Average", "4": "High", "5": "Disaster"}


def convert(raw: dict[str, Any], message: Message) -> Item:
    item = {name: value for name, value in raw.items() if not _is_macro(value)}
    testing = _is_macro(raw.get("name"))
    if not (name := "Zabbix test alert" if testing else values.first(item, "name", "trigger")):
        raise Unreadable("“name” is missing. Use the parameters from the source's page.")
    if values.first(item, "update") == "1":
        return Notice("An update to a problem, which changes nothing.")
    level, host = values.first(item, "severity"), values.first(item, "host", "hostname")
    return values.alert(
        identity=values.first(item, "event_id") or [host, name],
        firing=values.first(item, "value", "status").upper() not in ("0", "OK", "RESOLVED"),
        title=name,
        labels=_tags(item.get("tags")) | values.pairs({"host": host}),
        level=_LEVELS.get(level, level),
        annotations=values.picked(item, summary="data", description="description"),
        rule=item.get("expression"),
        link=item.get("link"),
        starts_at=_start(item, message),
    )


def _is_macro(value: Any) -> bool:
    """The test button, and a macro with no value, send the macro itself."""
    return isinstance(value, str) and (value == "*UNKNOWN*" or (value[:1] + value[-1:] == "{}" and value.isupper()))


def _tags(given: Any) -> dict[str, str]:
    with contextlib.suppress(Unreadable):
        given = load_json(given) if isinstance(given, str) else given
    return values.tags(given)


def _start(item: dict[str, Any], message: Message) -> datetime | None:
    """Zabbix names no zone, so the project's is taken."""
    try:
        local = datetime.strptime(f"{item['date']} {item['time']}", "%Y.%m.%d %H:%M:%S")
    except (KeyError, ValueError):
        return None
    return values.past_moment(local.replace(tzinfo=ZoneInfo(message.time_zone)).isoformat(), message.now)


SAMPLE = {"event_id": "0", "name": "Test alert", "value": "1", "severity": "1", "host": "test"}
FORMAT = Format("zabbix", "Zabbix", whole, convert, SAMPLE)
