"""The sections of the project file: every API serializer that names one in `Meta.section`."""

from functools import cache
from graphlib import TopologicalSorter
from typing import Any

from policies.base.discovery import collect


@cache
def sections() -> dict[str, Any]:
    """Serializers by section, each after those that it can name."""
    serializers = [viewset.serializer_class for _, viewset in collect("api", "routes")]
    by_model = {found.Meta.model: found for found in serializers if hasattr(getattr(found, "Meta", None), "section")}
    needs = {
        model: [other for other in by_model if other in _named(found()) - {model}] for model, found in by_model.items()
    }
    return {by_model[model].Meta.section: by_model[model] for model in TopologicalSorter(needs).static_order()}


def _named(field: Any) -> set[Any]:
    if hasattr(field, "fields"):
        return set().union(*map(_named, field.fields.values()))
    if inner := getattr(field, "child", None) or getattr(field, "child_relation", None):
        return _named(inner)
    return {field.queryset.model} if getattr(field, "queryset", None) is not None else set()


def key_of(serializer: Any) -> dict[str, str]:
    """The keys that tell a section's items apart, each with its lookup."""
    return getattr(serializer.Meta, "key", {"slug": "slug"})
