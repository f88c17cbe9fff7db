"""Reads the body and the query of an API request, and refuses at once what no database could take."""

from typing import Any

import orjson
from django import forms
from django.db import models
from django_filters import rest_framework as filters
from rest_framework import parsers
from rest_framework.exceptions import ParseError

from policies.severity import Severity

MAX_DEPTH = 32
MAX_VALUES = 5000


class BoundedJSON(parsers.JSONParser):
    """orjson itself refuses NaN, infinities and lone surrogates."""

    def parse(self, stream: Any, media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            data = orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        level, left = [data], MAX_VALUES
        for _ in range(MAX_DEPTH):
            groups = [value for value in level if isinstance(value, dict | list)]
            if (left := left - sum(map(len, groups))) < 0:
                raise ParseError(f"The JSON holds more than {MAX_VALUES:,} values.")
            if any(isinstance(value, str) and "\0" in value for value in level):
                raise ParseError("The JSON holds a NUL character, which cannot be stored.")
            if not groups:
                return data
            level = [inner for group in groups for inner in _inside(group)]
        raise ParseError(f"The JSON is nested more than {MAX_DEPTH} levels deep.")


def _inside(group: dict | list) -> list:
    return [*group, *group.values()] if isinstance(group, dict) else group


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(min_value=0, max_value=models.BigIntegerField.MAX_BIGINT, **kwargs)


class SeverityFilter(filters.TypedChoiceFilter):
    def __init__(self, **kwargs: Any) -> None:
        choices = [(name.lower(), name.lower()) for name in Severity.names]
        super().__init__(choices=choices, coerce=lambda name: Severity[name.upper()], **kwargs)


class FilterSet(filters.FilterSet):
    @classmethod
    def filter_for_lookup(cls, field: Any, lookup_type: str) -> Any:
        # A choice among rows would tell an id of another project from one that does not exist.
        if lookup_type == "exact" and (field.is_relation or field.name.endswith("_id")):
            return IdFilter, {}
        return (SeverityFilter, {}) if field.name == "severity" else super().filter_for_lookup(field, lookup_type)


class Filters(filters.DjangoFilterBackend):
    filterset_base = FilterSet
