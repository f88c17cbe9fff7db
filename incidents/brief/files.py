"""Reads telemetry from files, for `firstwatch analyze`."""

import csv
import gzip
import io
import math
import sys
import zlib
from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

import orjson
from charset_normalizer import from_bytes

from incidents.brief.patterns import without_colours
from incidents.brief.plain import plain_lines
from incidents.brief.telemetry import Change, Line, Points
from incidents.formats import values

MOST_BYTES = 2**30  # once unpacked
HEADER_WITHIN = 20  # lines
_GAPS = {"", "n/a", "na", "#n/a", "#div/0!", "null", "none"}
_OTHER_NAMES = {
    "time": ("timestamp", "@timestamp", "ts"),
    "service": ("service_name", "app", "container"),
    "message": ("msg", "log", "body"),
    "level": ("severity",),
}


class BadFile(Exception):
    def __init__(self, path: Path, line: int | None, problem: str) -> None:
        super().__init__(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


def metrics(path: Path) -> dict[tuple[str, str], Points]:
    series: dict[tuple[str, str], Points] = {}
    for line, delimiter, (time, service, metric, value) in _table(path, ("time", "service", "metric", "value")):
        try:
            # A blank, NaN or infinity is a gap in its series.
            if value.lower() not in _GAPS and math.isfinite(number := _number(value, delimiter)):
                series.setdefault((service, metric), []).append((epoch(time), number))
        except ValueError as error:
            raise BadFile(path, line, str(error)) from None
    return series


def calls(path: Path) -> list[tuple[str, str]]:
    found = []
    for line, _, (caller, callee) in _table(path, ("caller", "callee")):
        if not caller or not callee:
            raise BadFile(path, line, "a call needs both a caller and a callee.")
        found.append((caller, callee))
    return found


def logs(path: Path, near: float) -> list[Line]:
    """JSON Lines or plain text. `near` gives the year to times that have none."""
    text, service = _text(path), path.name.partition(".")[0]
    if not _is_json(text):
        if (found := plain_lines(without_colours(text), service, near)) or not text.strip():
            return found
        raise BadFile(path, 1, "no line has a time at its start, such as 2026-03-01T14:05:00Z or epoch seconds.")
    lines = []
    for line, item in _objects(path, text):
        try:
            time, message = epoch(_field(item, "time")), _field(item, "message")
            lines.append((time, _field(item, "service", service), message, _field(item, "level", "")))
        except ValueError as error:
            raise BadFile(path, line, str(error)) from None
    return lines


def changes(path: Path) -> list[Change]:
    found = []
    for line, item in _objects(path, _text(path)):
        try:
            time, title = epoch(_field(item, "time")), _field(item, "title")
            found.append(Change(time, _field(item, "service", ""), title, _field(item, "ref", "")))
        except ValueError as error:
            raise BadFile(path, line, str(error)) from None
    return found


@lru_cache(maxsize=4096)
def epoch(text: str) -> float:
    try:
        if 0 <= (number := float(text)) < 1e11:
            return number
        moment: datetime | None = values.moment(number / 1000) if number < 1e13 else None  # as Grafana exports it
    except ValueError:
        moment = values.moment(text.removesuffix(" UTC"))
    if moment is None:
        raise ValueError(f"“{text[:40]}” is not a time. Use RFC 3339 (2026-03-01T14:05:00Z) or epoch seconds.")
    return moment.timestamp()


def _number(text: str, delimiter: str) -> float:
    """A decimal comma is taken only between semicolons: elsewhere 1,234 could be either."""
    try:
        return float(text.replace(",", ".") if delimiter == ";" and "." not in text else text)
    except ValueError:
        raise ValueError(f"“{text[:40]}” is not a number. Write it as 1234.5, with no unit or grouping.") from None


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = (gzip.open(file) if file.peek(2)[:2] == b"\x1f\x8b" else file).read(MOST_BYTES + 1)  # noqa: SIM115
    except (OSError, EOFError, zlib.error) as error:
        raise BadFile(path, None, f"{getattr(error, 'strerror', None) or error}.") from None
    if len(data) > MOST_BYTES:
        raise BadFile(path, None, "it holds more than 1 GiB. Cut it down to the hours around the trouble.")
    if (text := from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()) is None:
        raise BadFile(path, None, "it is not text. Save it as UTF-8.")
    return str(text)


def _table(path: Path, columns: tuple[str, ...]) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line number, delimiter and cells. Whatever is above the header is passed over."""
    lines = io.StringIO(_text(path), newline=None)
    for skipped, header in enumerate(islice(lines, HEADER_WITHIN)):
        for delimiter in ",;\t|":
            reader = csv.reader(chain([header[:10_000]], lines), delimiter=delimiter, skipinitialspace=True)
            names = [cell.strip(' "\n').lower() for cell in header.split(delimiter)]
            names = ["time" if name in _OTHER_NAMES["time"] else name for name in names]
            if not set(columns) <= set(names):
                continue
            places = [names.index(column) for column in columns]
            first = next(reader)
            try:
                for row in reader:
                    if row == first or not "".join(row).strip() or row[0].startswith("#"):
                        continue
                    if len(row) <= max(places) or any(cell.strip() for cell in row[len(names) :]):
                        raise csv.Error(f"it has {len(row)} fields, and the header has {len(names)}")
                    yield skipped + reader.line_num, delimiter, [sys.intern(row[at].strip()) for at in places]
            except csv.Error as error:
                raise BadFile(path, skipped + reader.line_num, f"{error}.") from None
            return
    raise BadFile(path, 1, f"there is no header with the columns {','.join(columns)}.")


def _is_json(text: str) -> bool:
    return "".join(text[:200].split()).startswith(("{", "[{", "[]"))


def _objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """JSON Lines, or one array, whose items are then counted as its lines."""
    whole = text.lstrip().startswith("[")
    for line, raw in enumerate([text] if whole else text.split("\n" if "\n" in text else "\r"), 1):
        if not raw.strip():
            continue
        try:
            parsed = orjson.loads(raw)
        except orjson.JSONDecodeError as error:
            raise BadFile(path, line + error.lineno - 1, f"not valid JSON: {error.msg}.") from None
        for at, item in enumerate(parsed if whole else [parsed], line):
            if not isinstance(item, dict):
                raise BadFile(path, at, "it must be a JSON object.")
            yield at, item


def _field(item: dict[str, Any], name: str, default: str | None = None) -> str:
    if (value := item.get(name)) is None:
        value = next((item[other] for other in _OTHER_NAMES.get(name, ()) if item.get(other) is not None), default)
    if value is None:
        raise ValueError(f"“{name}” is missing.")
    return value if isinstance(value, str) else orjson.dumps(value).decode()
