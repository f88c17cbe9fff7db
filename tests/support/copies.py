"""More rows of every model, for the tests that count queries."""

import copy
import itertools

from django.apps import apps
from django.db import models

from policies.base.models import ProjectModel
from policies.models import Project

_serial = itertools.count(1000)


def multiply():
    """Doubles the rows of everything in a project. A copy belongs to the same owners as its original, if it can."""
    ours = [model for model in apps.get_models() if _is_in_a_project(model)]
    for row in [row for model in ours for row in model._base_manager.all()]:
        _copy(row)


def _is_in_a_project(model):
    owners = [column.related_model for column in model._meta.fields if column.many_to_one and not column.null]
    return not model._meta.proxy and any(issubclass(one, ProjectModel) for one in (model, *owners))


def _copy(row):
    twin, meta = copy.copy(row), row._meta
    twin.pk, twin._state.adding = None, True
    if getattr(row, "built_in", False):
        twin.built_in = False
    unique = [constraint.fields for constraint in meta.constraints if getattr(constraint, "fields", None)]
    unique += [*meta.unique_together, *([column.name] for column in meta.fields if column.unique)]
    for names in unique:
        free = [column for column in map(meta.get_field, names) if column.related_model is not Project]
        if not free:
            return row
        column = min(free, key=lambda column: bool(column.is_relation or column.choices))
        if (value := getattr(row, column.name)) not in (None, "") and not isinstance(column, models.AutoField):
            setattr(twin, column.name, _another(value))
    type(row)._base_manager.bulk_create([twin])
    for link in meta.many_to_many:
        if link.remote_field.through._meta.auto_created:
            getattr(row, link.name).add(*map(_copy, getattr(row, link.name).all()))
            getattr(twin, link.name).set(getattr(row, link.name).all())
    return twin


def _another(value):
    if isinstance(value, models.Model):
        return _copy(value)
    if isinstance(value, str):
        return f"{value[:8]}{next(_serial)}"
    if isinstance(value, int):
        return value + next(_serial)
    return value.replace(year=next(_serial))
