"""Turns what senders write into what we store."""

import hashlib
import hmac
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


def mapping(value: Any, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Unreadable(f"{name} must be a JSON object.")
    return value


def dig(value: Any, path: str) -> Any:
    """What is at a dotted path, such as `data.items.0.name`, or None. A key may itself hold dots."""
    while path:
        if isinstance(value, dict) and path in value:
            return value[path]
        step, _, path = path.partition(".")
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = value.get(step)
        else:
            return None
    return value


def first(value: Any, *paths: str) -> str:
    """The text at the first path that has any."""
    return next(filter(None, (text(dig(value, path)) for path in paths)), "")


def picked(value: Any, /, **paths: str) -> dict[str, str]:
    return {name: found for name, path in paths.items() if (found := text(dig(value, path)))}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def text(value: Any, limit: int = MAX_TEXT) -> str:
    if value is None:
        return ""
    return shorten(storable(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)), limit)


def pairs(value: Any, name: str = "labels") -> dict[str, str]:
    found = {} if value is None else mapping(value, name)
    if len(found) > MAX_LABELS:
        raise Unreadable(f"There are more than {MAX_LABELS} {name}.")
    return {text(key): text(inner) for key, inner in found.items() if inner not in (None, "")}


def tags(value: Any) -> dict[str, str]:
    """Labels in any usual shape: an object, `a:1,b:2`, or a list of `a:1`, of pairs, or of names with values."""
    if isinstance(value, dict):
        return pairs(value)
    entries = value.split(",", MAX_LABELS) if isinstance(value, str) else listed(value)[: MAX_LABELS + 1]
    return pairs({name: said or "true" for name, said in map(_tag, entries) if name})


def _tag(entry: Any) -> tuple[str, str]:
    if isinstance(entry, str):
        name, _, said = entry.strip().partition(":")
        return name, said.strip()
    return first(entry, "name", "tag", "key", "0"), first(entry, "value", "1")


def moment(value: Any) -> datetime | None:
    """RFC 3339, or an epoch in seconds or finer. None for anything else, and for the zero times that mean "unset"."""
    try:
        if isinstance(value, str) and not value.strip().replace(".", "", 1).isdigit():
            found = datetime.fromisoformat(value.strip().upper())
            found = found.astimezone(UTC) if found.tzinfo else found.replace(tzinfo=UTC)
        else:
            number = float(value)
            per_second = 1 if number < 1e11 else 1e3 if number < 1e14 else 1e6 if number < 1e17 else 1e9
            found = datetime.fromtimestamp(number / per_second, UTC)
    except (TypeError, ValueError, OverflowError, OSError):
        return None
    return found if found.year > 1970 else None


def event_time(value: Any, now: datetime) -> datetime:
    return min(moment(value) or now, now)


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


def signed_with(secret: str, body: bytes, signature: str) -> bool:
    """Whether `signature` is the hexadecimal HMAC-SHA256 of the body."""
    expected = hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.strip().lower().encode())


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
    name = " ".join(text(title, 2000).split()) or ", ".join(f"{key}={value}" for key, value in labels.items())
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
