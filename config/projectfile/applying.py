"""Applies a project file through the serializers of the API: all of it, or nothing."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError as ModelValidationError
from django.db import transaction
from rest_framework.exceptions import ValidationError
from rest_framework.fields import get_error_detail

from agents.providers.models import Provider
from config.projectfile.reading import FileError, Path, Unset
from config.projectfile.sections import key_of, sections
from policies import configuration
from policies.api import ProjectSerializer
from policies.audit import Actor
from policies.base.errors import Conflict
from policies.base.text import nearest, storable
from policies.models import Project


@dataclass
class Report:
    changes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    new_tokens: dict[str, str] = field(default_factory=dict)


def apply(data: dict[str, Any], actor: Actor, *, dry_run: bool = False, prune: bool = False) -> Report:
    application = _Application(actor)
    with transaction.atomic():
        report = application.apply(data, prune)
        transaction.set_rollback(dry_run)
    if not dry_run:  # what needs the network, such as verifying a connection, has no place in the transaction
        report.notes = [step() for step in application.context["afterwards"]]
    return report


class _Application:
    def __init__(self, actor: Actor) -> None:
        self.context: dict[str, Any] = {"actor": actor, "afterwards": []}
        self.report = Report()
        self.problems: list[tuple[Path, str]] = []

    def apply(self, data: dict[str, Any], prune: bool) -> Report:
        self._check_outline(data)
        values = dict(data["project"])
        default_provider = values.pop("default_provider", None)
        existing = Project.objects.filter(slug=storable(str(values.get("slug")))).first()
        self.context["project"] = self._save(ProjectSerializer, existing, values, ("project",))
        self._stop_on_problems()
        listed = {name: self._section(name, data.get(name) or []) for name in sections()}
        if default_provider:
            self._choose_default(default_provider)
        if prune:
            self._prune(listed)
        self._stop_on_problems()
        return self.report

    def _check_outline(self, data: dict[str, Any]) -> None:
        if not isinstance(data.get("project"), dict):
            self.problems.append((("project",), "The file needs a project, such as {slug: shop}."))
        for name, items in data.items():
            if name != "project" and name not in sections():
                self.problems.append(((name,), f"Unknown key. {nearest(name, ['project', *sections()])}"))
            elif (
                name != "project"
                and items
                and not (isinstance(items, list) and all(isinstance(i, dict) for i in items))
            ):
                self.problems.append(((name,), "Expected a list of mappings, each starting with “- ”."))
        self._stop_on_problems()

    def _section(self, name: str, items: list[dict[str, Any]]) -> list[int]:
        serializer, saved = sections()[name], []
        rows = serializer.Meta.model.objects.filter(project=self.context["project"])
        for at, values in enumerate(items):
            lookup = {path: storable(str(values.get(key, ""))) for key, path in key_of(serializer).items()}
            existing = rows.filter(**lookup).first()
            if existing and existing.pk in saved:
                self.problems.append(((name, at), f"{existing} is listed twice."))
            elif item := self._save(serializer, existing, values, (name, at)):
                saved.append(item.pk)
        self._stop_on_problems()  # what follows may name these, and would only repeat their trouble
        return saved

    def _save(self, kind: Any, existing: Any, values: dict[str, Any], path: Path) -> Any:
        values = dict(values)
        serializer = kind(existing, data=values, partial=existing is not None, context=self.context)
        if not self._settle_variables(serializer, values, path):
            return None
        try:
            serializer.is_valid(raise_exception=True)
            item = serializer.save()
        except (ValidationError, ModelValidationError) as error:
            detail = error.detail if isinstance(error, ValidationError) else get_error_detail(error)
            self.problems += _flattened(detail, path)
            return None
        if changed := serializer.change.fields:
            what = f"{item._meta.verbose_name} {getattr(item, 'slug', item)}"
            self.report.changes.append(f"Changed {what}: {', '.join(changed)}" if existing else f"Added {what}")
        if token := getattr(item, "new_token", ""):
            self.report.new_tokens[item.slug] = token
        return item

    def _settle_variables(self, serializer: Any, values: dict[str, Any], path: Path) -> bool:
        """A stored credential stays if its variable is not set, so that an export can be edited and applied."""
        before = len(self.problems)
        for inner, name in list(_unset(values, ())):
            field = serializer.fields.get(inner[0])
            if field is not None and field.write_only and getattr(serializer.instance, field.source, None):
                values.pop(str(inner[0]), None)
                self.report.kept.append(f"Kept the stored {inner[0]} of {serializer.instance}, as {name} is not set.")
            else:
                self.problems.append(((*path, *inner), f"The environment variable {name} is not set."))
        return len(self.problems) == before

    def _choose_default(self, slug: Any) -> None:
        providers = {row.slug: row for row in Provider.objects.filter(project=self.context["project"])}
        path = ("project", "default_provider")
        if str(slug) in providers:
            said = len(self.report.changes)
            self._save(sections()["providers"], providers[slug], {"is_default": True}, path)
            if f"Added provider {slug}" in self.report.changes:
                del self.report.changes[said:]
        else:
            self.problems.append((path, f"There is no provider “{slug}”. {nearest(slug, providers)}"))

    def _prune(self, listed: dict[str, list[int]]) -> None:
        for name, serializer in reversed(sections().items()):
            rows = serializer.Meta.model.objects.filter(project=self.context["project"]).exclude(pk__in=listed[name])
            for item in rows:
                if name == "agents":  # its triggers are left out with it
                    self._save(serializer, item, {"triggers": []}, (name,))
                if getattr(item, "built_in", False):
                    continue
                try:
                    self.report.changes.append(f"Deleted {item._meta.verbose_name} {getattr(item, 'slug', item)}")
                    configuration.delete(item, self.context["actor"])
                except Conflict as refusal:
                    self.problems.append(((name,), str(refusal)))

    def _stop_on_problems(self) -> None:
        if self.problems:
            raise FileError(self.problems)


def _unset(value: Any, path: Path) -> Iterator[tuple[Path, str]]:
    if isinstance(value, Unset):
        yield path, str(value)
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unset(inner, (*path, key))


def _flattened(detail: Any, path: Path) -> list[tuple[Path, str]]:
    if isinstance(detail, dict):
        return [
            found
            for key, inner in detail.items()
            for found in _flattened(inner, path if key == "non_field_errors" else (*path, key))
        ]
    if isinstance(detail, list):
        return [
            found
            for at, inner in enumerate(detail)
            for found in _flattened(inner, path if isinstance(inner, str) else (*path, at))
        ]
    return [(path, str(detail))]
