"""Reads XLSX. Imported on first use."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from datetime import date
from typing import Any

import openpyxl
import re2
from django.core.exceptions import ValidationError
from openpyxl.utils import range_boundaries

from incidents.register.sheets import Numeric, Sheet, Unreadable, filled

MOST_INFLATED = 20 * 2**20
MOST_SHEETS = 50
MOST_CELLS = 2_000_000  # empty cells and rows count too, since they cost time
_MERGED = re2.compile(rb'mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')


def sheets_in(raw: bytes) -> list[Sheet]:
    try:
        # zipfile never inflates a member beyond the size that it declares.
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(raw)).infolist()) > MOST_INFLATED:
            raise ValidationError(f"The workbook holds more than {MOST_INFLATED // 2**20} MiB once unpacked. Split it.")
        with warnings.catch_warnings(action="ignore"):  # about styles and drop-down lists, which are not read
            return _Workbook(raw).sheets()
    except ValidationError:
        raise
    except Exception as error:  # openpyxl raises whatever its parsers do
        raise ValidationError("The file is damaged, or is no XLSX workbook. Save it again as XLSX or CSV.") from error


class _Workbook:
    def __init__(self, raw: bytes) -> None:
        self.values, self.formulas = (
            openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=only, keep_links=False)
            for only in (True, False)
        )
        self.cells = 0

    def sheets(self) -> list[Sheet]:
        names = [sheet.title for sheet in self.values.worksheets if sheet.sheet_state == "visible"]
        if len(names) > MOST_SHEETS:
            raise ValidationError(f"The workbook has more than {MOST_SHEETS} sheets. Save the one to import by itself.")
        return [filled(name, self._rows(self.values[name], self.formulas[name])) for name in names]

    def _rows(self, values: Any, formulas: Any) -> Iterator[list[Any]]:
        # Some programs declare too small a size, and the rest would be dropped without a word.
        values.reset_dimensions()
        formulas.reset_dimensions()
        merged = _merged_downwards(values)
        running: dict[int, tuple[int, Any]] = {}
        for number, (row, written) in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
            cells = [_value(cell, source) for cell, source in zip(row, written, strict=True)]
            running = {column: held for column, held in running.items() if held[0] >= number}
            if any(cells):
                for column, (_, value) in running.items():
                    cells += [""] * (column + 1 - len(cells))
                    cells[column] = value
            running |= {column: (last, cells[column]) for column, last in merged.get(number, []) if column < len(cells)}
            self.cells += 1 + len(cells) + len(running)
            if self.cells > MOST_CELLS:
                raise ValidationError(f"The workbook spans more than {MOST_CELLS:,} cells. Save the sheet as CSV.")
            yield cells


def _merged_downwards(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By first row: the column and last row. Such a cell speaks for each of its rows, but is stored in the first."""
    found: dict[int, list[tuple[int, int]]] = {}
    with sheet._get_source() as source:  # a read-only sheet does not offer them
        for span in _MERGED.findall(source.read()):
            bounds: Any = range_boundaries(span.decode())
            column, first, _, last = bounds
            found.setdefault(first, []).append((column - 1, last))
    return found


def _value(cell: Any, source: Any) -> Any:
    value = cell.value
    if cell.data_type == "e":
        return Unreadable(f"the cell shows the error {value}.")
    if value is None:
        never_calculated = source.data_type == "f" and cell.data_type != "str"
        return Unreadable("the formula has no result. Open the workbook and save it.") if never_calculated else ""
    if type(value) in (int, float):
        return Numeric(value, _shown(value, cell.number_format))
    return value if isinstance(value, date) else str(value)


def _shown(value: float, number_format: str) -> str:
    if number_format.strip("0") in ("", "."):
        return f"{value:0{len(number_format)}.{len(number_format.partition('.')[2])}f}"
    return f"{value:.15g}"
