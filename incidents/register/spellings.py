"""Dates and numbers as people write them. What reads in two ways is settled by the rest of the file, or refused."""

import calendar
import contextlib
import unicodedata
from collections.abc import Iterable, Mapping
from datetime import date, timedelta

import re2

NOTHING = {"", "-", "–", "—", "n/a", "na", "n.a.", "none", "null", "nan", "tbd", "\\n"}
DAY_FIRST, MONTH_FIRST = "day_first", "month_first"
POINT, COMMA = "point", "comma"

_TIME = re2.compile(
    r"(?i)(?:T|,? +(?:at +)?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d)?$"
)
_YEAR_FIRST = re2.compile(r"(\d{4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|((?:19|20)\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re2.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})[-/.] ?(\d{4}|\d\d)")
_PIECES = re2.compile(r"\d+|\pL+")
_MONTHS = {
    name: at for at in range(1, 13) for name in (calendar.month_name[at].lower(), calendar.month_abbr[at].lower())
}
_MONTHS["sept"] = 9
_SKIPPED = {"st", "nd", "rd", "th", "of", *(day.lower() for day in (*calendar.day_name, *calendar.day_abbr))}
_CURRENCY = re2.compile(r"(?i)\p{Sc}|\b(?:EUR|USD|GBP|CHF)\b")
_WRITTEN_WITH = {
    mark: re2.compile(rf"[+-]?(?:\d*|[1-9]\d{{0,2}}(?:[{groups} '’]\d{{3}})+)(?:[{point}]\d+)?(?:[eE][+-]?\d{{1,2}})?")
    for mark, point, groups in ((POINT, ".", ","), (COMMA, ",", "."))
}


class Unclear(ValueError):
    """What is wrong with a value, as the end of a sentence that starts with it."""


def settled(readings: Iterable[Mapping[str, object]]) -> str:
    """The one convention that a file's unmistakable values follow, if there is one."""
    proven = {next(iter(one)) for one in readings if len(one) == 1} - {""}
    return proven.pop() if len(proven) == 1 else ""


def date_readings(text: str) -> dict[str, date]:
    """By order of day and month, or under "" where the order cannot matter."""
    text = _TIME.sub("", unicodedata.normalize("NFKC", text[:100]))
    if found := _YEAR_FIRST.fullmatch(text):
        return _dates({"": [part for part in found.groups() if part]})
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        if mark == "-" and len(year) == 2:
            return {}  # the year could be at either end
        both = _dates({DAY_FIRST: [year, second, first], MONTH_FIRST: [year, first, second]})
        # Nobody writes the month first with dots.
        return {"": both[DAY_FIRST]} if mark == "." and DAY_FIRST in both else both
    if re2.fullmatch(r"[3-7]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's count of days
        return {"": date(1899, 12, 30) + timedelta(days=int(text[:5]))}
    pieces = [piece for piece in _PIECES.findall(text.lower()) if piece not in _SKIPPED]
    months, numbers = [_MONTHS[one] for one in pieces if one in _MONTHS], [one for one in pieces if one.isdecimal()]
    if (len(pieces), len(months), len(numbers)) != (3, 1, 2):
        return {}
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _dates({"": [year, str(months[0]), day]})


def _dates(candidates: dict[str, list[str]]) -> dict[str, date]:
    found = {}
    for order, (year, month, day) in candidates.items():
        century = 0 if len(year) != 2 else 2000 if int(year) < 70 else 1900
        with contextlib.suppress(ValueError, OverflowError):
            if 1900 <= century + int(year) < 2200:
                found[order] = date(century + int(year), int(month), int(day))
    return found


def read_date(text: str, order: str) -> date:
    readings = date_readings(text)
    if not readings:
        raise Unclear("is not a date. Write it as 2027-03-31.")
    if order and "" not in readings:
        if order not in readings:
            raise Unclear(f"is not a date with the {order.replace('_', ' ')}.")
        return readings[order]
    if len(set(readings.values())) > 1:
        either = " or ".join(f"{day.day} {day:%B %Y}" for day in readings.values())
        raise Unclear(f"could be {either}. Set the date order, or write the year first.")
    return next(iter(readings.values()))


def number_readings(text: str) -> dict[str, float]:
    """By decimal mark."""
    text = _CURRENCY.sub("", unicodedata.normalize("NFKC", text)).strip() if len(text) < 100 else ""
    found = {}
    for mark, pattern in _WRITTEN_WITH.items():
        if text.lstrip("+-.,")[:1].isdecimal() and pattern.fullmatch(text):
            groups = ",' ’" if mark == POINT else ".' ’"
            found[mark] = float(text.translate(dict.fromkeys(map(ord, groups))).replace(",", "."))
    return found


def read_number(text: str, mark: str) -> float:
    readings = number_readings(text)
    if not readings:
        raise Unclear("is not a number.")
    if mark:
        if mark not in readings:
            raise Unclear(f"is not a number with a decimal {mark}.")
        return readings[mark]
    if len(set(readings.values())) > 1:
        either = " or ".join(f"{value:g}" for value in sorted(readings.values()))
        raise Unclear(f"could be {either}. Set the decimal mark.")
    return next(iter(readings.values()))
