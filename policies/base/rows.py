"""Writes for the busy paths.

Compiling a query costs the ORM several times what the database needs to run it, so these statements are compiled
once for each model. Values are still prepared by the model's own fields. No signal is sent.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from django.db import connections, models

_AS_THEY_ARE = (models.CharField, models.TextField, models.FloatField, models.BooleanField, models.ForeignKey)
_MOST_VALUES = 30_000  # both databases take a little more in one statement


def insert(rows: Sequence[Any]) -> None:
    """Inserts new rows of one model, and gives each its id."""
    if not rows:
        return
    model = rows[0].__class__
    head, marks, names = _insert_sql(model)
    at_once = _MOST_VALUES // len(names)
    with connections["default"].cursor() as cursor:
        for at in range(0, len(rows), at_once):
            batch = rows[at : at + at_once]
            values = [value for row in _values(batch, names) for value in row]
            cursor.execute(f"{head} VALUES {', '.join([marks] * len(batch))} RETURNING id", values)
            for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, "default"


def update(rows: Sequence[Any], fields: Sequence[str], **expected: Any) -> int:
    """Saves the named fields of rows of one model, where the stored row has the `expected` values."""
    if not rows:
        return 0
    sql = _update_sql(rows[0].__class__, tuple(fields), tuple(expected))
    values = [[*row, *expected.values()] for row in _values(rows, (*fields, "id"))]
    with connections["default"].cursor() as cursor:
        cursor.executemany(sql, values) if len(values) > 1 else cursor.execute(sql, values[0])
        return cursor.rowcount


def add(row: Any, *, unique: tuple[str, ...], amounts: tuple[str, ...]) -> None:
    """Inserts a row of counters, or adds its `amounts` to the stored row that has the same `unique` fields."""
    model = row.__class__
    head, marks, names = _insert_sql(model)
    table = _quoted(model._meta.db_table)
    sums = ", ".join(f"{column} = {table}.{column} + EXCLUDED.{column}" for column in _columns(model, amounts))
    sql = f"{head} VALUES {marks} ON CONFLICT ({', '.join(_columns(model, unique))}) DO UPDATE SET {sums}"
    with connections["default"].cursor() as cursor:
        cursor.execute(sql, _values([row], names)[0])


def _values(rows: Sequence[Any], names: tuple[str, ...]) -> list[list[Any]]:
    connection = connections["default"]
    readers = _readers(rows[0].__class__, names)
    for row in rows:
        if row._state.fields_cache:  # a related row may have got its id since it was assigned
            row._prepare_related_fields_for_save("save")
    return [
        [prepare(getattr(row, name), connection) if prepare else getattr(row, name) for name, prepare in readers]
        for row in rows
    ]


@cache
def _readers(model: Any, names: tuple[str, ...]) -> list[tuple[str, Callable[..., Any] | None]]:
    fields = [model._meta.get_field(name) for name in names]
    return [(field.attname, None if type(field) in _AS_THEY_ARE else field.get_db_prep_save) for field in fields]


@cache
def _insert_sql(model: Any) -> tuple[str, str, tuple[str, ...]]:
    names = tuple(field.name for field in model._meta.concrete_fields if not field.primary_key)
    head = f"INSERT INTO {_quoted(model._meta.db_table)} ({', '.join(_columns(model, names))})"
    return head, f"({', '.join(['%s'] * len(names))})", names


@cache
def _update_sql(model: Any, fields: tuple[str, ...], expected: tuple[str, ...]) -> str:
    changes = ", ".join(f"{column} = %s" for column in _columns(model, fields))
    conditions = " AND ".join(f"{column} = %s" for column in _columns(model, ("id", *expected)))
    return f"UPDATE {_quoted(model._meta.db_table)} SET {changes} WHERE {conditions}"


def _columns(model: Any, names: tuple[str, ...]) -> list[str]:
    return [_quoted(model._meta.get_field(name).column) for name in names]


def _quoted(name: str) -> str:
    return f'"{name}"'
