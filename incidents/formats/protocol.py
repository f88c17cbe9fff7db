"""What a format is: bytes and headers in, events out. Each sender is one file here, with a `FORMAT`."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache, cached_property
from typing import Any

from django.http import HttpResponse, JsonResponse

from policies.base.discovery import plugins
from policies.severity import Severity

MAX_ITEMS = 50_000
MAX_VALUES = 1_000_000  # a parsed value can take a hundred times the room that it took in the body
_JSON = json.JSONDecoder(strict=False)  # senders' templates put raw line breaks into strings


class Unreadable(Exception):
    """Says what is wrong with a body or with one item in it."""

    status = 400


class TooLarge(Unreadable):
    status = 413

    def __init__(self, limit: str) -> None:
        super().__init__(f"The body holds more than {limit}. Send smaller batches.")


class TryLater(Unreadable):
    status = 503


def load_json(text: str) -> Any:
    if len(text) > MAX_VALUES // 2 and text.count(",") + 2 * (text.count("{") + text.count("[")) > MAX_VALUES:
        raise TooLarge(f"{MAX_VALUES:,} values")
    try:
        return _JSON.decode(text)
    except RecursionError:
        raise Unreadable("The JSON is nested too deeply.") from None
    except ValueError as error:
        raise Unreadable(f"Not valid JSON: {error}.") from None


@dataclass(frozen=True)
class Message:
    """One request from a sender, with what its source says about reading it."""

    body: bytes
    headers: Mapping[str, str]
    now: datetime
    time_zone: str = "UTC"
    mappings: Mapping[str, str] = field(default_factory=dict)
    value_maps: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def text(self) -> str:
        return self.body.decode(json.detect_encoding(self.body), "replace")

    @cached_property
    def json(self) -> Any:
        return load_json(self.text)


@dataclass
class AlertIn:
    """An alert as its sender reported it. Make one with `values.alert`."""

    fingerprint: str
    firing: bool
    title: str
    severity: Severity
    original_severity: str
    labels: dict[str, str]
    annotations: dict[str, str]
    rule: str
    link: str
    starts_at: datetime | None
    expires_at: datetime | None = None  # it resolves by itself when this passes, unless it is repeated
    goes_stale: bool = False  # its sender repeats it for as long as it fires
    acknowledge: bool = False  # somebody acknowledged it at the sender
    muted: bool = False  # by a pipeline rule: it is listed, and opens nothing
    partial: bool = False  # only its identity and status are known: what is stored must not be overwritten


@dataclass(slots=True)
class EventIn:
    """A log line, a reading or a change, with the fields of `Event`."""

    kind: str
    time: datetime
    service: str
    text: str
    level: str = ""
    value: float | None = None
    detail: dict[str, str] | None = None
    muted: bool = False  # by a pipeline rule: it is stored, and triggers nothing


@dataclass(frozen=True)
class Notice:
    """What a sender says that is no event. It is shown with its delivery, and the link only to admins."""

    text: str
    link: str = ""


Item = AlertIn | EventIn | Notice


@dataclass
class Batch:
    alerts: list[AlertIn] = field(default_factory=list)
    events: list[EventIn] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    rejected: list[tuple[Any, str]] = field(default_factory=list)  # the item as it came, and the reason
    caught: dict[int, int] = field(default_factory=dict)  # by each pipeline rule
    dropped: int = 0


def counted(message: Message, batch: Batch) -> HttpResponse:
    reasons = [reason for _, reason in batch.rejected]
    accepted = len(batch.alerts) + len(batch.events) + batch.dropped
    return JsonResponse({"accepted": accepted, "rejected": len(reasons), "reasons": reasons[:20]})


def refused(headers: Mapping[str, str], status: int, cause: str) -> HttpResponse:
    return JsonResponse({"error": cause}, status=status)


def whole(message: Message) -> list[Any]:
    """For senders that post one JSON object at a time."""
    if not isinstance(message.json, dict):
        raise Unreadable("The body must be a JSON object. Is the source's format the right one?")
    return [message.json]


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    split: Callable[[Message], Iterable[Any]]  # raising Unreadable here refuses the whole request
    convert: Callable[[Any, Message], Item]  # raising here only sets this item aside
    sample: Any  # what the test button sends
    reply: Callable[[Message, Batch], HttpResponse] = counted
    refusal: Callable[[Mapping[str, str], int, str], HttpResponse] = refused
    token_in_body: Callable[[Message], str] | None = None
    is_signed: Callable[[Message, str], bool] | None = None  # given the source's signing secret
    needs_secret: bool = True


@cache
def formats() -> dict[str, Format]:
    return {found.name: found for found in plugins("incidents.formats", "FORMAT")}


def format_choices() -> list[tuple[str, str]]:
    return [(found.name, found.label) for found in formats().values()]
