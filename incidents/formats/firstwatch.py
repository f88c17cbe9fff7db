"""Our own JSON: one object, an array, or JSON Lines."""

import math
import unicodedata
from datetime import datetime
from typing import Any

from incidents.formats import values
from incidents.formats.protocol import MAX_ITEMS, AlertIn, EventIn, Format, Message, TooLarge, Unreadable, load_json
from policies.base.text import nearest

KINDS = ("alert", "log", "reading", "change")


def split(message: Message) -> list[Any]:
    try:
        body = message.json
    except TooLarge:
        raise
    except Unreadable:
        lines = [line for line in message.text.replace("\r", "\n").split("\n", 4 * MAX_ITEMS) if line.strip()]
        if len(lines) > MAX_ITEMS:
            raise TooLarge(f"{MAX_ITEMS:,} items") from None
        items = [_line(line) for line in lines]
        # A broken document can have lines that are objects too, and the sender must hear that it is broken.
        if not any(isinstance(item, dict) for item in items) or lines[0].strip() in ("[", "{") or lines[0][:2] == "[{":
            raise
        return items
    return body if isinstance(body, list) else [values.mapping(body, "The body")]


def _line(line: str) -> Any:
    try:
        return load_json(line)
    except Unreadable:
        return line


def convert(item: Any, message: Message) -> AlertIn | EventIn:
    item = values.mapping(item, "An item")
    kind = values.text(item.get("kind")).strip().lower() or "alert"
    if kind not in KINDS:
        raise Unreadable(f"“{kind[:40]}” is no kind of event. {nearest(kind, KINDS)}")
    if kind == "alert":
        return _alert(item, message)
    time, service = _time(item, message), values.text(item.get("service"), 255)
    if kind == "log":
        return EventIn(kind, time, service, _needed(item, "message"), values.text(item.get("level"), 16).lower())
    if kind == "reading":
        return EventIn(kind, time, service, _needed(item, "tag" if item.get("tag") else "metric"), value=_number(item))
    detail = {key: values.text(item[key]) for key in ("author", "ref", "text", "diff") if item.get(key)}
    return EventIn(kind, time, service, _needed(item, "title"), detail=detail)


def _alert(item: dict[str, Any], message: Message) -> AlertIn:
    title = " ".join(unicodedata.normalize("NFC", _needed(item, "title")).split())  # it is part of the identity
    labels = values.pairs(item.get("labels"))
    status = values.text(item.get("status")).strip().lower() or "firing"
    if status not in ("firing", "resolved"):
        raise Unreadable(f"The status must be firing or resolved, not “{status[:40]}”.")
    if service := values.text(item.get("service")):
        labels.setdefault("service", service)
    return values.alert(
        identity=values.text(item.get("fingerprint")) or [title, labels],
        firing=status == "firing",
        title=title,
        labels=labels,
        level=item.get("severity") or labels.get("severity"),
        annotations=values.pairs(item.get("annotations"), "annotations"),
        rule=item.get("rule"),
        link=item.get("link"),
        starts_at=values.past_moment(item.get("time"), message.now),
    )


def _needed(item: dict[str, Any], key: str) -> str:
    if not (found := values.text(item.get(key))):
        raise Unreadable(f"“{key}” is missing.")
    return found


def _time(item: dict[str, Any], message: Message) -> datetime:
    if item.get("time") in (None, ""):
        return message.now
    if not (found := values.moment(item["time"])):
        raise Unreadable("“time” must be RFC 3339 or epoch seconds.")
    return min(found, message.now)


def _number(item: dict[str, Any]) -> float:
    try:
        if math.isfinite(number := float(item["value"])):
            return number
    except (KeyError, TypeError, ValueError, OverflowError):
        pass
    raise Unreadable("“value” must be a number.")


SAMPLE = {"title": "Test alert", "status": "firing", "severity": "low", "labels": {"service": "test"}}
FORMAT = Format("firstwatch", "Firstwatch JSON", split, convert, SAMPLE)
