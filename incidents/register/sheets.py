"""A CSV or XLSX file as rows of cells. Nothing here knows what the rows mean."""

import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from typing import IO, Any

from charset_normalizer import from_bytes
from django.core.exceptions import ValidationError

MOST_BYTES = 5 * 2**20
MOST_ROWS = 5000
MOST_TITLE_ROWS = 50
ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Row = tuple[int, list[Any]]  # its number, as a spreadsheet shows it, and its cells


@dataclass(frozen=True)
class Unreadable:
    """A cell with no value to give. That is a fault only in a column that is imported."""

    why: str


@dataclass(frozen=True)
class Numeric:
    """A spreadsheet's number. As a reference, 5.10 and 007 are what its format shows."""

    value: float
    shown: str


@dataclass(frozen=True)
class Sheet:
    name: str  # empty for a CSV file
    rows: list[Row]
    fault: str = ""  # why the rows end early, if they do


def sheets_in(file: IO[bytes], encoding: str = "") -> list[Sheet]:
    """A workbook's visible sheets, or a CSV file as it reads with each separator."""
    raw = file.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise ValidationError(f"The file is larger than {MOST_BYTES // 2**20} MiB. Split it.")
    if raw.startswith(b"PK\x03\x04"):
        return import_module("incidents.register.workbooks").sheets_in(raw)  # openpyxl is heavy, and seldom needed
    if raw.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValidationError("This is an old .xls workbook, or one with a password. Save it as plain XLSX or as CSV.")
    decoded = from_bytes(raw, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=1).best()
    if decoded is None or "\0" in (text := str(decoded).lstrip("\ufeff").rstrip("\x1a")):
        raise ValidationError("The file is neither XLSX nor text in a known encoding. Save it as CSV UTF-8.")
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    return [_separated(text, separator) for separator in ",;\t|"]


def _separated(text: str, separator: str) -> Sheet:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=True)
    return filled("", reader)


def filled(name: str, lines: Iterable[list[Any]]) -> Sheet:
    """Numbers the rows, and leaves out the empty ones."""
    rows: list[Row] = []
    number = 0
    try:
        for number, cells in enumerate(lines, 1):
            if any(cell.strip() if isinstance(cell, str) else cell for cell in cells):
                rows.append((number, cells))
            if len(rows) > MOST_ROWS + MOST_TITLE_ROWS:
                break  # the importer refuses it, once it knows that this is the sheet to read
    except csv.Error:
        return Sheet(name, rows, f"Row {number + 1}: a quotation mark is not closed, or text follows a closing one.")
    return Sheet(name, rows)
