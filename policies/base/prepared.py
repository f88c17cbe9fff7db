"""Reads for the busy paths: written as querysets, and compiled only once."""

import copy
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

from django.db import connections
from django.db.models import QuerySet, Value

Row = TypeVar("Row")


class _Slot(Value):
    """Stands for an argument, or for one item of an argument that is a list. Its type is that of `Value(sample)`."""

    def __init__(self, sample: Any, argument: int, item: int | None = None) -> None:
        super().__init__(sample)
        self.argument, self.item = argument, item

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]

    def filled(self, arguments: tuple[Any, ...], connection: Any) -> Any:
        given = arguments[self.argument]
        value = given if self.item is None else given[min(self.item, len(given) - 1)]
        return self.output_field.get_db_prep_value(value, connection)


def prepared(build: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """Makes a function that returns a queryset into one that returns its rows.

    `build` is given placeholders, which it may only compare with.
    No argument may be None, and an empty list finds nothing. A foreign key takes no list: use a subquery.
    """
    samples: dict[type, Any] = {}

    @lru_cache
    def compiled(shape: tuple[tuple[type, int], ...]) -> tuple[Any, Any, str, Any]:
        slots = [
            [_Slot(samples[kind], at, item) for item in range(length)] if length else _Slot(samples[kind], at)
            for at, (kind, length) in enumerate(shape)
        ]
        rows = build(*slots)
        compiler = rows.query.get_compiler("default")
        sql, marks = compiler.as_sql()
        return rows, compiler, sql, marks

    def shape_of(argument: Any) -> tuple[type, int]:
        """A list is padded to a power of two, with its last item, so that a few statements serve every length."""
        sample, length = (
            (argument[0], 1 << (len(argument) - 1).bit_length()) if type(argument) is list else (argument, 0)
        )
        samples[type(sample)] = sample
        return type(sample), length

    @wraps(build)
    def fetch(*arguments: Any) -> list[Row]:
        if [] in arguments:
            return []
        rows, compiler, sql, marks = compiled(tuple(map(shape_of, arguments)))
        compiler, query, unfetched = copy.copy(compiler), copy.copy(rows.query), object.__new__(type(rows))
        compiler.connection = connection = connections["default"]
        values = [mark.filled(arguments, connection) if isinstance(mark, _Slot) else mark for mark in marks]
        compiler.as_sql, query.get_compiler = lambda: (sql, values), lambda *_, **__: compiler
        unfetched.__dict__.update(rows.__dict__, _query=query)
        return list(rows._iterable_class(unfetched))

    return fetch
