"""Every change of configuration passes through here, from the admin, the API and the project file alike."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.utils.crypto import salted_hmac

from policies import audit
from policies.access import Access
from policies.base.errors import Conflict
from policies.base.fields import SecretField, TokenField
from policies.base.models import Setting
from policies.models import Member, Project
from policies.roles import Role

Snapshot = dict[str, Any]


class Hidden(str):
    """Stands for a secret in a snapshot: it can be compared, and is never written down."""


@dataclass
class Change:
    before: Snapshot
    after: Snapshot = field(default_factory=dict)

    @property
    def fields(self) -> list[str]:
        return [name for name in self.after if self.after[name] != self.before.get(name)]


@contextmanager
def changing(item: Setting | Project, actor: audit.Actor) -> Iterator[Change]:
    """Wraps the saving of `item` and its parts: checks who may, and writes the audit row. No change, no write."""
    stored = type(item)._base_manager.filter(pk=item.pk)
    with transaction.atomic():
        change = Change(snapshot(stored.select_for_update(no_key=True).get()) if item.pk else {})
        yield change
        change.after = snapshot(item)
        if not change.fields:
            transaction.set_rollback(True)
            return
        _check(item, change, None if isinstance(actor, str) else Access(actor))
        before = {name: change.before[name] for name in change.fields if name in change.before}
        _record(item, actor, before, {name: change.after[name] for name in change.fields})


@transaction.atomic
def delete(item: Setting | Project, actor: audit.Actor) -> None:
    if isinstance(item, Setting) and (reason := item.why_not_delete()):
        raise Conflict(reason)
    _record(item, actor, snapshot(item), {})
    try:
        item.delete()
    except (models.ProtectedError, models.RestrictedError) as refusal:
        users = ", ".join(sorted(f"{user._meta.verbose_name} {user}" for user in refusal.args[1]))
        raise Conflict(f"{item} is in use by: {users}.") from None


def snapshot(item: Any) -> Snapshot:
    values = {
        column.name: _value(item, column)
        for column in item._meta.concrete_fields
        if (column.editable or isinstance(column, TokenField)) and column.name not in ("id", "project")
    }
    for link in item._meta.many_to_many:
        values[link.name] = sorted(_name(linked) for linked in getattr(item, link.name).filter())
    for name in parts_of(item):
        related = getattr(item, name)
        parts = map(snapshot, related.model.objects.filter(**{related.field.name: item}))
        values[name] = [{key: value for key, value in part.items() if key != related.field.name} for part in parts]
    return values


def parts_of(item: Any) -> list[str]:
    """The related names of the rows that are edited with `item`."""
    return [
        link.get_accessor_name()
        for link in item._meta.related_objects
        if link.field.name in getattr(link.related_model, "part_of", ())
    ]


def _value(item: Any, column: models.Field) -> Any:
    value = getattr(item, column.name)
    if isinstance(column, SecretField | TokenField):
        return (
            Hidden(salted_hmac("firstwatch.snapshot", json.dumps(value, sort_keys=True)).hexdigest()) if value else ""
        )
    if isinstance(value, models.Model):
        return _name(value)
    if isinstance(value, int) and column.choices:
        return getattr(item, f"get_{column.name}_display")().lower()
    return json.loads(json.dumps(value, default=str))


def _name(item: models.Model) -> str:
    return getattr(item, "slug", None) or str(item)


def _check(item: Setting | Project, change: Change, access: Access | None) -> None:
    if isinstance(item, Project):
        if access and not access.user.is_superuser and "plan" in change.fields:
            raise PermissionDenied("Only a superuser may change the plan.")
        return
    if access and not access.has(Role.ADMIN, item.project_id):
        for name in set(change.fields) & set(item.admin_fields):
            column: Any = item._meta.get_field(name)
            if change.before or change.after[name] not in ([], column.get_default()):
                raise PermissionDenied(f"Only an admin may change {column.verbose_name}.")
    item.check_change(change.before, change.after, access)


def _record(item: Setting | Project, actor: audit.Actor, before: Snapshot, after: Snapshot) -> None:
    audit.record(
        item.pk if isinstance(item, Project) else item.project_id,
        actor,
        "MEMBERSHIP_CHANGE" if isinstance(item, Member) else "CONFIG_CHANGE",
        f"{item._meta.verbose_name} {_name(item)}",
        before=_without_secrets(before),
        after=_without_secrets(after),
    )


def _without_secrets(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _without_secrets(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_without_secrets(inner) for inner in value]
    return "(secret)" if isinstance(value, Hidden) else value
