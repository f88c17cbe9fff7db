"""One serializer for each setting serves the API and the project file. The rules themselves are on the model."""

import copy
import math
from typing import Any

from django.core.exceptions import ValidationError as ModelValidationError
from django.db import models
from rest_framework import serializers
from rest_framework.fields import empty, get_error_detail

from policies import configuration
from policies.base import fields
from policies.base.models import ProjectModel
from policies.base.text import nearest, storable

MOST_PARTS = 100


class FiniteField(serializers.FloatField):
    """NaN would pass every bound, and no JSON could show it again."""

    def to_internal_value(self, data: Any) -> float:
        if not math.isfinite(number := super().to_internal_value(data)):
            self.fail("invalid")
        return number


class NameChoiceField(serializers.ChoiceField):
    """A choice by its name in any letter case, also where the database keeps a number."""

    def __init__(self, choices: Any, **kwargs: Any) -> None:
        pairs = choices() if callable(choices) else choices
        self.values = {str(label).lower() if isinstance(key, int) else key: key for key, label in pairs}
        self.names = {key: name for name, key in self.values.items()}
        super().__init__(list(self.values), **kwargs)

    def to_internal_value(self, data: Any) -> Any:
        if data == "" and self.allow_blank:
            return ""
        if (name := str(data).lower()) not in self.values:
            raise serializers.ValidationError(
                f"“{storable(str(data))[:80]}” is not known. {nearest(data, self.values)}"
            )
        return self.values[name]

    def to_representation(self, value: Any) -> Any:
        return self.names.get(value, value)


class ProjectRelatedField(serializers.SlugRelatedField):
    """Names an item of the same project: by slug if it has one, a person by username, anything else by id."""

    def __init__(self, slug_field: str = "id", **kwargs: Any) -> None:
        super().__init__(slug_field, **kwargs)

    def get_queryset(self) -> Any:
        rows: Any = super().get_queryset()
        if issubclass(rows.model, ProjectModel):
            return rows.filter(project=self.context["project"])
        return rows.filter(member__project=self.context["project"]) if self.slug_field == "username" else rows

    def to_internal_value(self, data: Any) -> Any:
        rows = self.get_queryset()
        valid = type(data) is int if self.slug_field == "id" else isinstance(data, str) and data == storable(data)
        if valid and (found := rows.filter(**{self.slug_field: data}).first()):
            return found
        hint = "" if self.slug_field == "id" else nearest(data, rows.values_list(self.slug_field, flat=True))
        raise serializers.ValidationError(f"There is no “{storable(str(data))[:80]}” in this project. {hint}".strip())


class TokenField(serializers.CharField):
    def run_validation(self, data: Any = empty) -> Any:
        return fields.hash_token(super().run_validation(data))


class Strict(serializers.Serializer):
    """Refuses a key that it does not know, and suggests the nearest one."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := [key for key in data if key not in self.fields]):
            valid = [name for name, field in self.fields.items() if not field.read_only]
            raise serializers.ValidationError(
                {storable(str(key)): [f"Unknown key. {nearest(key, valid)}"] for key in unknown}
            )
        return super().to_internal_value(data)


class RowSerializer(Strict, serializers.ModelSerializer):
    serializer_choice_field = NameChoiceField
    serializer_field_mapping = {**serializers.ModelSerializer.serializer_field_mapping, models.FloatField: FiniteField}

    def build_standard_field(self, field_name: str, model_field: Any) -> Any:
        kind, options = super().build_standard_field(field_name, model_field)
        loose: dict[str, Any] = {
            key: options[key] for key in ("required", "help_text", "label", "read_only") if key in options
        }
        if isinstance(model_field, fields.TokenField):
            return TokenField, {"write_only": True, "required": False, "max_length": 512}
        if isinstance(model_field, fields.SecretField):
            loose["write_only"] = options["write_only"] = True
        if isinstance(model_field, fields.SecretMapField | fields.TextMapField):
            return serializers.DictField, loose | {"child": serializers.CharField(allow_blank=True)}
        if isinstance(model_field, fields.TextListField):
            return serializers.ListField, loose | {"child": serializers.CharField()}
        return kind, options

    def build_relational_field(self, field_name: str, relation_info: Any) -> Any:
        _, options = super().build_relational_field(field_name, relation_info)
        related = relation_info.related_model
        key = next((name for name in ("slug", "username") if hasattr(related, name)), None)
        if key is None and (options.get("read_only") or field_name in getattr(self.Meta, "read_only_fields", ())):
            return serializers.PrimaryKeyRelatedField, options
        if relation_info.has_through_model:
            options = {"many": True, "required": False, "queryset": related._default_manager}
        return ProjectRelatedField, options | {"slug_field": key or "id"}

    def get_validators(self) -> list[Any]:
        return []  # the model checks its own constraints


class Group(RowSerializer):
    """Shows some of a model's fields under one key: `limits = LimitsGroup()`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, source="*", required=False, **kwargs)


class SettingSerializer(RowSerializer):
    """Give `Meta.section` to make it a section of the project file, and `Meta.key` if slugs do not name its items.

    Needs `project` and `actor` in its context. A nested list of parts replaces the parts that there were.
    """

    change: configuration.Change

    @classmethod
    def many_init(cls, *args: Any, **kwargs: Any) -> Any:
        return super().many_init(*args, **{"max_length": MOST_PARTS} | kwargs)

    def create(self, validated_data: dict[str, Any]) -> Any:
        return self.update(self.new(), validated_data)

    def exported(self, item: Any) -> dict[str, Any]:
        """The item as the project file holds it: without defaults, and with a `Secret` for each credential."""
        return _written(self, item)

    def new(self) -> Any:
        model: Any = self.Meta.model
        return model(project=self.context["project"])

    def update(self, instance: Any, validated_data: dict[str, Any]) -> Any:
        try:
            with configuration.changing(instance, self.context["actor"]) as self.change:
                self.store(instance, validated_data)
        except ModelValidationError as error:
            raise serializers.ValidationError(self._placed(get_error_detail(error))) from None
        return instance

    def store(self, item: Any, values: dict[str, Any]) -> None:
        links = {
            link.name: values.pop(link.name, None)
            if link.name in values or not item.pk
            else getattr(item, link.name).all()
            for link in item._meta.many_to_many
        }
        links = {name: list(linked or []) for name, linked in links.items()}
        parts = {name: values.pop(name) for name in configuration.parts_of(item) if name in values}
        for name, value in values.items():
            setattr(item, name, value)
        try:
            item.clean_fields(exclude=["project"])
            item.clean()
            item.validate_unique()
            item.validate_constraints()
            if links:
                item.clean_links(links)
        except ModelValidationError as error:
            raise serializers.ValidationError(self._placed(get_error_detail(error))) from None
        item.save()
        for name, linked in links.items():
            getattr(item, name).set(linked)
        for name, rows in parts.items():
            self._store_parts(item, name, rows)

    def _store_parts(self, item: Any, name: str, rows: list[dict[str, Any]]) -> None:
        related = getattr(item, name)
        nested: Any = self.fields[name]
        kept = list(related.all())
        for at, row in enumerate(rows):
            part = related.model(project=item.project, **{related.field.name: item})
            if at < len(kept):
                # The row keeps its identity and its working state; what the caller left out goes back to default.
                blank, part = part, copy.copy(kept[at])
                for column in _settable(related.model):
                    setattr(part, column.attname, getattr(blank, column.attname))
            try:
                nested.child.store(part, row)
            except serializers.ValidationError as error:
                raise serializers.ValidationError({name: {at: error.detail}}) from None
        for surplus in kept[len(rows) :]:
            surplus.delete()

    def _placed(self, errors: Any) -> Any:
        """Moves the model's complaints to the keys that the caller wrote."""
        if not isinstance(errors, dict):
            return {"non_field_errors": errors}
        placed: dict[str, Any] = {}
        for column, messages in errors.items():
            *outer, last = _path_to(self, column) or ["non_field_errors" if column == "__all__" else column]
            level = placed
            for key in outer:
                level = level.setdefault(key, {})
            level[last] = messages
        return placed


class Secret:
    """In an export, where a credential is set."""


def _written(serializer: Any, item: Any) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for name, field in serializer.fields.items():
        if field.read_only or not (isinstance(field, Group) or hasattr(item, field.source)):
            continue
        if isinstance(field, Group):
            written |= {name: inner} if (inner := _written(field, item)) else {}
            continue
        value = field.get_attribute(item)
        if isinstance(field, serializers.ListSerializer):
            written[name] = [_written(field.child, part) for part in value.all()]
        elif field.write_only and value:
            written[name] = {key: Secret() for key in value} if isinstance(value, dict) else Secret()
        elif not field.write_only and not _is_default(item, field, value):
            written[name] = None if value is None else field.to_representation(value)
    return written


def _is_default(item: Any, field: Any, value: Any) -> bool:
    column = item._meta.get_field(field.source)
    if column.many_to_many:
        return not value
    # A choice says what kind of thing an item is, so it is written even where it is the usual one.
    return (
        field.source not in ("type", "when", "kind", "format", "role")
        and getattr(item, column.attname) == column.get_default()
    )


def _settable(model: Any) -> list[models.Field]:
    secret = fields.SecretField | fields.TokenField
    columns = model._meta.concrete_fields
    return [
        column for column in columns if column.editable and not column.primary_key and not isinstance(column, secret)
    ]


def _path_to(serializer: Any, column: str) -> list[str]:
    for name, field in serializer.fields.items():
        if field.source == column:
            return [name]
        if isinstance(field, Group) and (inner := _path_to(field, column)):
            return [name, *inner]
    return []


def renamed(**columns: str) -> dict[str, dict[str, Any]]:
    """`extra_kwargs` for keys that are named otherwise than their columns."""
    return {key: {"source": column} for key, column in columns.items()}
