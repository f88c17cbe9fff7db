"""Turns what senders write into what we store."""

import hashlib
import json
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

from incidents.formats.protocol import AlertIn, Unreadable
from policies.base.text import shorten, storable
from policies.severity import Severity

CLOCK_SKEW = timedelta(minutes=5)
MAX_LABELS = 500
MAX_TEXT = 64_000
_SEVERITIES = {
    Severity.CRITICAL: "critical crit fatal disaster emergency page p1 sev0",
    Severity.HIGH: "high error major p2 sev1",
    Severity.LOW: "low minor p4 sev3",
    Severity.INFO: "info information informational none debug ok p5 sev4",
}
_SEVERITY_OF = {word: level for level, words in _SEVERITIES.items() for word in words.split()}


def load_json(body: bytes | str) -> Any:
    try:
        return json.loads(body)
    except RecursionError:
        raise Unreadable("The JSON is nested too deeply.") from None
    except ValueError as error:
        raise Unreadable(f"Not valid JSON: {error}.") from None


def mapping(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unreadable(f"{name} must be a JSON object.")
    return value


def text(value: Any, limit: int = MAX_TEXT) -> str:
    if value is None:
        return ""
    return shorten(storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)), limit)


def pairs(value: Any, name: str = "labels") -> dict[str, str]:
    found = {} if value is None else mapping(value, name)
    if len(found) > MAX_LABELS:
        raise Unreadable(f"There are more than {MAX_LABELS} {name}.")
    return {text(key): text(inner) for key, inner in found.items() if inner not in (None, "")}


def moment(value: Any) -> datetime | None:
    """RFC 3339 or epoch seconds. None for anything else, and for the zero times that mean "unset"."""
    try:
        if isinstance(value, str) and not value.replace(".", "", 1).isdigit():
            found = datetime.fromisoformat(value.strip().upper())
            found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        else:
            found = datetime.fromtimestamp(float(value), UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return found if found.year > 1970 else None


def past_moment(value: Any, now: datetime) -> datetime | None:
    found = moment(value)
    return found if found and found <= now + CLOCK_SKEW else None


def severity(original: str) -> Severity:
    return _SEVERITY_OF.get(original.strip().lower(), Severity.MEDIUM)


def web_link(value: Any) -> str:
    try:
        parts = urlsplit(link := text(value))
    except ValueError:
        return ""
    return link if parts.scheme in ("http", "https") and parts.netloc else ""


def digest(value: Any) -> str:
    return hashlib.blake2b(json.dumps(value, sort_keys=True).encode(), digest_size=16).hexdigest()


def alert(
    *,
    identity: Any,
    firing: bool,
    title: Any,
    labels: dict[str, str],
    level: Any = None,
    annotations: dict[str, str] | None = None,
    rule: Any = None,
    link: Any = None,
    starts_at: datetime | None = None,
    **flags: Any,
) -> AlertIn:
    name = " ".join(text(title).split()) or ", ".join(f"{key}={value}" for key, value in labels.items())
    return AlertIn(
        fingerprint=digest(identity),
        firing=firing,
        title=shorten(name or "Untitled alert", 255),
        severity=severity(text(level)),
        original_severity=text(level, 255),
        labels=labels,
        annotations=annotations or {},
        rule=text(rule),
        link=web_link(link),
        starts_at=starts_at,
        **flags,
    )
