"""Finds the table in a file, and reads its cells as the values of a kind of record."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django.core.exceptions import ValidationError

from incidents.register import spellings
from incidents.register.sheets import MOST_ROWS, MOST_TITLE_ROWS, Numeric, Row, Sheet, Unreadable
from incidents.register.spellings import NOTHING, Unclear
from incidents.register.vocabulary import GRADES, headings_of, plain, states_of
from policies.base.text import nearest, shorten, storable

DATES, NUMBERS = ("review_due", "collected_on"), ("likelihood", "impact", "loss")
MOST_COLUMNS = 500


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    headings: list[str]
    columns: dict[str, int]  # by field
    rows: list[Row]

    @property
    def ignored(self) -> list[str]:
        unread = (heading for at, heading in enumerate(self.headings) if at not in self.columns.values())
        return [shorten(heading, 60) for heading in unread if heading]

    def texts(self, fields: tuple[str, ...]) -> set[str]:
        places = [self.columns[field] for field in fields if field in self.columns]
        found = (_cell(cells, at) for _, cells in self.rows for at in places)
        return {text_of(cell) for cell in found if isinstance(cell, str)}


def _cell(cells: list[Any], at: int) -> Any:
    return cells[at] if at < len(cells) else ""


def text_of(cell: Any) -> str:
    if isinstance(cell, Numeric):
        return cell.shown
    if isinstance(cell, date):
        return f"{cell:%Y-%m-%d}"
    text = storable(cell).replace("_x000D_", "").strip() if isinstance(cell, str) else ""
    return text[2:-1] if text.startswith('="') and text.endswith('"') else text  # how exports keep leading zeros


def table_in(sheets: list[Sheet], model: Any, kind: str, wanted: str) -> Table:
    names = [sheet.name for sheet in sheets if sheet.name]
    if wanted and names and not (sheets := [sheet for sheet in sheets if sheet.name.casefold() == wanted.casefold()]):
        raise ValidationError(f"There is no sheet “{wanted}”. {nearest(wanted, names)}")
    tables = [table for sheet in sheets if (table := _table(sheet, model))]
    if not tables:
        fields = ", ".join(field.replace("_", " ") for field in headings_of(model))
        raise ValidationError(
            f"No row of headings with a title or a name was found. The columns of {kind} are: {fields}."
        )
    if names and len(tables := [table for table in tables if table.rows] or tables[:1]) > 1:
        named = [table for table in tables if plain(table.sheet.name)[:4] == kind[:4]]
        if len(named) != 1:
            raise ValidationError(
                f"Several sheets could hold {kind}. Set the sheet: {', '.join(t.sheet.name for t in tables)}."
            )
        tables = named
    return _checked(max(tables, key=lambda table: (len(table.columns), len(table.headings))))


def _table(sheet: Sheet, model: Any) -> Table | None:
    known, best = headings_of(model), None
    for at, (_, cells) in enumerate(sheet.rows[:MOST_TITLE_ROWS]):
        headings = [text_of(cell) for cell in cells[:MOST_COLUMNS]]
        said = [plain(heading[:100].partition("(")[0]) for heading in headings]
        places = {field: [said.index(name) for name in names if name in said] for field, names in known.items()}
        columns = {field: found[0] for field, found in places.items() if found}
        if "title" in columns and (best is None or len(columns) > len(best.columns)):
            # A heading that is repeated further down, as on each printed page, is no record.
            best = Table(sheet, headings, columns, [row for row in sheet.rows[at + 1 :] if row[1] != cells])
    return best


def _checked(table: Table) -> Table:
    said = [plain(heading.partition("(")[0]) for heading in table.headings]
    if twice := [table.headings[at] for at in table.columns.values() if said.count(said[at]) > 1]:
        raise ValidationError(f"Two columns could be “{shorten(twice[0], 60)}”. Rename the one to leave out.")
    if table.sheet.fault:
        raise ValidationError(table.sheet.fault)
    if len(table.rows) > MOST_ROWS or len(table.sheet.rows) > MOST_ROWS + MOST_TITLE_ROWS:
        raise ValidationError(f"The file has more than {MOST_ROWS:,} rows. Split it.")
    if not table.rows:
        raise ValidationError("There are no rows below the headings.")
    return table


class Reader:
    def __init__(self, table: Table, model: Any, date_order: str, decimal_mark: str) -> None:
        self.table, self.model, self.states = table, model, states_of(model)
        self.date_order = date_order or spellings.settled(map(spellings.date_readings, table.texts(DATES)))
        self.decimal_mark = decimal_mark or spellings.settled(map(spellings.number_readings, table.texts(NUMBERS)))
        self.width = max(at for at, heading in enumerate(table.headings) if heading) + 1

    def values(self, cells: list[Any]) -> dict[str, Any]:
        table = self.table
        if not table.sheet.name and any(map(text_of, cells[self.width :])):
            raise ValidationError("It has more cells than there are headings. Quote a value that holds the separator.")
        values = {}
        for field, at in table.columns.items():
            cell, heading = _cell(cells, at), shorten(table.headings[at], 60)
            if isinstance(cell, Unreadable):
                raise ValidationError(f"{heading}: {cell.why}")
            try:
                values[field] = self._value(field, cell, text_of(cell))
            except Unclear as why:
                raise ValidationError(f"{heading}: “{shorten(text_of(cell), 60)}” {why}") from None
        if not values.get("ref") and self._is_remark(values["title"], cells):
            raise ValidationError("It looks like a total, a heading or a remark. Remove it, or give it a reference.")
        return values

    def _is_remark(self, title: str, cells: list[Any]) -> bool:
        alone = "ref" in self.table.columns and sum(bool(text_of(cell)) for cell in cells) == 1
        return bool(title) and (alone or plain(title) in ("total", "totals", "subtotal", "grandtotal", "sum"))

    def _value(self, field: str, cell: Any, text: str) -> Any:
        if field in DATES + NUMBERS and text.casefold() in NOTHING:
            return None
        if field in DATES:
            return cell.date() if isinstance(cell, datetime) else spellings.read_date(text, self.date_order)
        if isinstance(cell, date) and field in ("ref", "version", "controls", *NUMBERS):
            raise Unclear("was turned into a date by the spreadsheet. Type it again in a cell that is not a date.")
        if field in NUMBERS:
            return cell.value if isinstance(cell, Numeric) else self._number(field, text)
        if field == "status":
            return self._status(text)
        return text if field in ("text", "treatment") else " ".join(text.split())

    def _number(self, field: str, text: str) -> float:
        if field != "loss" and (word := plain(text).strip("12345")) in GRADES:
            digits = "".join(filter(str.isdecimal, text))  # as in "4 - Likely"
            return spellings.read_number(digits, "") if digits else GRADES[word]
        return spellings.read_number(text, self.decimal_mark)

    def _status(self, text: str) -> str:
        if plain(text) in self.states:
            return self.states[plain(text)]
        if text.casefold() in NOTHING:
            return self.model._meta.get_field("status").default
        raise Unclear(f"is not known. Choose from: {', '.join(label.lower() for label in self.model.Status.labels)}.")
