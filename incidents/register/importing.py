"""Imports one kind of record from a file: every row, or none."""

from collections import defaultdict
from dataclasses import dataclass
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.utils.text import capfirst, slugify

from incidents.register.models import KINDS, Control, Evidence, Framework, RegulationText
from incidents.register.sheets import sheets_in
from incidents.register.tables import Reader, Table, table_in
from incidents.register.vocabulary import plain
from policies import audit
from policies.base import rows
from policies.base.errors import Conflict
from policies.base.text import shorten
from policies.models import Project

MOST_FAULTS = 20


@dataclass(frozen=True)
class Imported:
    added: int
    changed: int
    unchanged: int
    ignored_columns: list[str]


def import_records(
    project: Project,
    actor: audit.Actor,
    *,
    kind: str,
    file: IO[bytes],
    framework: str = "",
    sheet: str = "",
    date_order: str = "",
    decimal_mark: str = "",
    encoding: str = "",
) -> Imported:
    """A row changes the record that has its reference or, without one, its title. Only the file's columns change."""
    table = table_in(sheets_in(file, encoding), KINDS[kind], kind, sheet)
    plan = _Plan(project, KINDS[kind], table, framework)
    reader, faults = Reader(table, KINDS[kind], date_order, decimal_mark), []
    for number, cells in table.rows:
        try:
            plan.add(number, reader.values(cells))
        except ValidationError as error:
            faults.append(f"Row {number}: {_words(error)}")
        if len(faults) == MOST_FAULTS:
            faults.append("Later rows were not checked.")
            break
    if faults:
        raise ValidationError(faults)
    done = Imported(
        len(plan.new), len(plan.changed), len(table.rows) - len(plan.new) - len(plan.changed), table.ignored
    )
    try:
        with transaction.atomic():
            plan.save()
            audit.record(project.pk, actor, "REGISTER_IMPORT", kind, added=done.added, changed=done.changed)
    except IntegrityError:
        raise Conflict("The register was changed during the import. Try again.") from None
    return done


def _words(error: ValidationError) -> str:
    if not hasattr(error, "error_dict"):
        return " ".join(error.messages)
    return " ".join(
        f"{capfirst(field.replace('_', ' '))}: {' '.join(said)}" for field, said in error.message_dict.items()
    )


class _Plan:
    """Works out every change beforehand, so that the transaction only writes."""

    def __init__(self, project: Project, model: Any, table: Table, framework: str) -> None:
        if model is Control and not framework and "framework" not in table.columns:
            raise ValidationError("Name the framework of these controls, or give the file a column Framework.")
        self.project, self.model, self.framework = project, model, framework
        self.fields = [field for field in table.columns if field not in ("controls", "framework")]
        known = list(Framework.objects.filter(project=project))
        self.frameworks = {plain(name): one for one in known for name in (one.name, one.slug) if name}
        self.slugs = {one.pk: one.slug for one in known}
        self.stored: dict[tuple[str, ...], list[Any]] = defaultdict(list)
        records = model.objects.filter(project=project)
        for record in records.prefetch_related("controls") if model is Evidence else records:
            within = self.slugs[record.framework_id] if model is Control else getattr(record, "regulation", "")
            for key in {_key(within, record.ref, record.title), _key(within, "", record.title)}:
                self.stored[key].append(record)
        self.controls = self._controls_by_name() if "controls" in table.columns else {}
        self.seen: dict[Any, int] = {}
        self.new: list[Any] = []
        self.changed: list[Any] = []
        self.links: list[tuple[Any, set[int]]] = []

    def add(self, number: int, values: dict[str, Any]) -> None:
        framework = self._framework(values.pop("framework", "") or self.framework) if self.model is Control else None
        if self.model is RegulationText:
            values["regulation"] = values.get("regulation") or self.framework
        linked = self._linked(values.pop("controls")) if "controls" in values else None
        key = _key(
            framework.slug if framework else values.get("regulation", ""), values.get("ref", ""), values["title"]
        )
        if len(matches := self.stored.get(key, [])) > 1:
            raise ValidationError("Several records could be meant. Give it a reference that only one has.")
        if (earlier := self.seen.setdefault(matches[0].pk if matches else key, number)) != number:
            raise ValidationError(f"It is the same record as row {earlier}. Give each a reference of its own.")
        record = (
            matches[0]
            if matches
            else self.model(project=self.project, **({"framework": framework} if framework else {}))
        )
        if not values.get("ref"):
            values.pop("ref", None)  # one that was found by its title keeps its reference
        differs = any(getattr(record, field) != value for field, value in values.items())
        for field, value in values.items():
            setattr(record, field, value)
        record.clean_fields(exclude=["project", "framework", "folded"])
        record.fold()
        if linked is not None and linked != ({one.pk for one in record.controls.all()} if matches else set()):
            self.links.append((record, linked))
            differs = True
        if differs or not matches:
            (self.changed if matches else self.new).append(record)

    def save(self) -> None:
        for framework in self.frameworks.values():
            if not framework.pk:
                framework.save()
        rows.update(self.changed, [*self.fields, "folded"])
        rows.insert(self.new)
        link: Any = Evidence.controls.through
        link.objects.filter(evidence__in=[record.pk for record, _ in self.links]).delete()
        rows.insert([link(evidence_id=record.pk, control_id=pk) for record, linked in self.links for pk in linked])

    def _framework(self, name: str) -> Framework:
        if plain(name) not in self.frameworks:
            if not (slug := slugify(name)) or len(slug) > 64 or len(name) > 255:
                raise ValidationError(
                    "Framework: it needs a name of up to 64 characters, with Latin letters or digits."
                )
            self.frameworks[plain(name)] = self.frameworks.setdefault(
                plain(slug), Framework(project=self.project, slug=slug, name=name)
            )
        return self.frameworks[plain(name)]

    def _controls_by_name(self) -> dict[str, set[int]]:
        found: dict[str, set[int]] = defaultdict(set)
        controls = Control.objects.filter(project=self.project).exclude(ref="")
        for pk, ref, slug, name in controls.values_list("pk", "ref", "framework__slug", "framework__name"):
            for called in (ref, f"{slug} {ref}", f"{name} {ref}"):
                found[called.casefold()].add(pk)
        return found

    def _linked(self, text: str) -> set[int]:
        linked: set[int] = set()
        for name in filter(None, (part.strip() for part in text.replace(";", ",").split(","))):
            found = self.controls.get(f"{self.framework} {name}".casefold()) or self.controls.get(
                name.casefold(), set()
            )
            if len(found) != 1:
                mend = "is in several frameworks. Put the framework before it." if found else "is not in the register."
                raise ValidationError(f"Controls: “{shorten(name, 60)}” {mend}")
            linked |= found
        return linked


def _key(within: str, ref: str, title: str) -> tuple[str, ...]:
    return (within.casefold(), "ref", ref.casefold()) if ref else (within.casefold(), "title", title.casefold())
