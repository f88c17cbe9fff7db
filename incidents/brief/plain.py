"""Reads plain-text logs: a time near the start of each line, and the service where the format has one."""

import io
from datetime import UTC, datetime

import re2

from incidents.brief.telemetry import Line
from incidents.formats import values

_MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
_MONTH = "|".join(_MONTHS)
_TIME = re2.compile(
    r"(\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z| ?[+-]\d\d:?\d\d\b)?)"
    r"|^\[?(\d{10}(?:\.\d+)?)\b"
    rf"|^((?:{_MONTH}) +\d\d? \d\d:\d\d:\d\d)"
    rf"|(\d\d/(?:{_MONTH})/\d{{4}}:\d\d:\d\d:\d\d [+-]\d{{4}})".encode()
)
_WITHIN = 120  # characters


def plain_lines(text: str, service: str, near: float) -> list[Line]:
    """A line with no time, as in a stack trace, goes on with the one before it."""
    lines: list[Line] = []
    year = datetime.fromtimestamp(near, UTC).year
    for raw in io.StringIO(text, newline=None):
        if line := _line(raw.rstrip(), service, year):
            lines.append(line)
        elif lines and raw.strip() and len(lines[-1][2]) < 2000:
            time, own, message, level = lines[-1]
            lines[-1] = (time, own, f"{message}\n{raw.rstrip()}", level)
    return lines


def _line(raw: str, service: str, year: int) -> Line | None:
    first, _, rest = raw.partition(" ")
    # Most lines begin with RFC 3339, and need no search.
    if first[10:11] == "T" and (moment := values.moment(first)):
        return moment.timestamp(), _named(rest) or service, rest, ""
    if not (match := _TIME.search(data := raw.encode(), 0, _WITHIN)):
        return None
    written, epoch, syslog, access = (group.decode() if group else "" for group in match.groups())
    head, rest = data[: match.start()].decode(), data[match.end() :].decode().lstrip("]: \t")
    try:
        if syslog:
            moment = datetime.strptime(f"{year} {syslog} +0000", "%Y %b %d %H:%M:%S %z")
        elif access:
            moment = datetime.strptime(access, "%d/%b/%Y:%H:%M:%S %z")
        else:
            moment = values.moment(epoch or written.replace("/", "-").replace(" +", "+").replace(" -", "-"))
    except ValueError:
        return None
    if not moment:
        return None
    if head.rstrip().endswith("|"):  # docker compose logs
        return moment.timestamp(), head.rstrip(" |").rstrip("0123456789").rstrip("-_"), rest, ""
    if syslog and len(parts := rest.split(" ", 2)) == 3 and parts[1].endswith(":"):
        return moment.timestamp(), parts[1].rstrip(":").partition("[")[0], parts[2], ""
    return moment.timestamp(), _named(rest) or service, f"{head.strip('[ ')} {rest}".strip(), ""


def _named(message: str) -> str:
    """From `service=NAME`, or from `[NAME]` or `NAME:` at the start."""
    if "service=" in message:
        return next(iter(message.partition("service=")[2].split()), "").strip('",')
    first = message.partition(" ")[0]
    name = first.strip("[]:")
    marked = first.endswith(("]", ":")) and name.islower() and name.replace("-", "").replace("_", "").isalnum()
    return (
        name if marked and name not in ("debug", "info", "notice", "warn", "warning", "error", "fatal", "panic") else ""
    )
