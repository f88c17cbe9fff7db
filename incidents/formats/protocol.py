"""What a format is: bytes and headers in, events out. Each sender is one file here, with a `FORMAT`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from typing import Any

from policies.base.discovery import plugins
from policies.severity import Severity


class Unreadable(Exception):
    """Says what is wrong with a body or with one item in it."""


@dataclass(frozen=True)
class Message:
    """One request from a sender."""

    body: bytes
    headers: Mapping[str, str]
    now: datetime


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


@dataclass
class Batch:
    alerts: list[AlertIn] = field(default_factory=list)
    events: list[EventIn] = field(default_factory=list)
    rejected: list[tuple[str, str]] = field(default_factory=list)  # the raw item, and the reason


@dataclass(frozen=True)
class Format:
    name: str
    label: str
    split: Callable[[Message], Iterable[Any]]  # raising Unreadable here refuses the whole request
    convert: Callable[[Any, Message], AlertIn | EventIn]  # raising here only sets this item aside


@cache
def formats() -> dict[str, Format]:
    return {found.name: found for found in plugins("incidents.formats", "FORMAT")}


def format_choices() -> list[tuple[str, str]]:
    return [(found.name, found.label) for found in formats().values()]
