"""Any other JSON. The source's field mappings turn each item into one of our own format."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from incidents.formats import firstwatch, values
from incidents.formats.protocol import AlertIn, Format, Item, Message, Unreadable
from policies.base.text import nearest

# Each field, and where it is looked for if the source does not say.
USUAL = {
    name: name for name in ("fingerprint", "service", "rule", "metric", "tag", "value", "author", "ref", "diff")
} | {
    "items": "",
    "kind": "'alert'",
    "title": "title | summary | name | subject | message | text",
    "status": "status | state",
    "severity": "severity | priority | level",
    "time": "time | timestamp",
    "description": "description",
    "link": "link | url",
    "labels": "labels | tags",
    "message": "message | msg | log",
    "level": "level | severity",
}
_RESOLVED = ("resolved", "ok", "recovered", "closed")


def validate_mappings(mappings: Mapping[str, str]) -> None:
    for name in mappings:
        if name not in USUAL and not name.startswith("labels."):
            raise ValidationError(f"“{name[:80]}” is no field. {nearest(name, USUAL)}")


def validate_value_maps(value_maps: Mapping[str, str]) -> None:
    for key, ours in value_maps.items():
        name, dot, _ = key.partition(".")
        if name not in USUAL or not dot:
            raise ValidationError(f"Write “{key[:80]}” as a field, a dot and the sender's value, such as status.UP.")
        if name == "status" and ours not in ("firing", "resolved"):
            raise ValidationError(f"A status becomes firing or resolved, not “{ours[:80]}”.")


def split(message: Message) -> list[Any]:
    bodies = firstwatch.split(message)
    if not (path := message.mappings.get("items")):
        return bodies
    lists = [values.dig(body, path) for body in bodies]
    if not all(isinstance(found, list) for found in lists):
        raise Unreadable(f"There is no list at “{path}”, where the mapping “items” points.")
    return [item for found in lists for item in found]


def convert(item: Any, message: Message) -> Item:
    values.mapping(item, "An item")
    paths = USUAL | dict(message.mappings)
    ours = {name: _evaluate(item, path) for name, path in paths.items()}
    sent = dict(ours)
    for key, meant in message.value_maps.items():
        name, _, theirs = key.partition(".")
        if values.text(sent[name]).lower() == theirs.lower():
            ours[name] = meant
    extra = {name.removeprefix("labels."): value for name, value in ours.items() if name.startswith("labels.")}
    ours["labels"] = values.tags(ours["labels"]) | extra
    ours["status"] = "resolved" if values.text(ours["status"]).lower() in _RESOLVED else "firing"
    ours["annotations"] = {"description": ours["description"]}
    try:
        found = firstwatch.convert(ours, message)
    except Unreadable as error:
        raise Unreadable(f"{error} Check the source's field mappings.") from None
    if isinstance(found, AlertIn) and sent["severity"] is not None:
        found.original_severity = values.text(sent["severity"], 255)
    return found


def _evaluate(item: Any, expression: str) -> Any:
    """`a | b` is the first that has a value, `a + b` joins them, and `'a'` is that very text."""
    for choice in expression.split("|"):
        parts = [part.strip() for part in choice.split("+")]
        found = [part.strip("'") if part.startswith("'") else values.dig(item, part) for part in parts if part]
        if found := [value for value in found if value not in (None, "")]:
            return found[0] if len(found) == 1 else " ".join(map(values.text, found))
    return None


FORMAT = Format("mapped", "Other JSON, mapped", split, convert, firstwatch.SAMPLE)
