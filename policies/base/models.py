"""What every model that belongs to a project is built on."""

from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from django.contrib.auth.models import Permission
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from guardian.models import UserObjectPermissionBase

from policies.roles import Role

if TYPE_CHECKING:
    from policies.access import Access

M = TypeVar("M", bound="ProjectModel", covariant=True)
Links = dict[str, list[Any]]

validate_slug = RegexValidator(r"^[a-z0-9_-]+\Z", "Use only lower-case letters, digits, - and _.")


class ProjectQuerySet(models.QuerySet[M]):
    def visible_to(self, access: "Access", project: models.Model | None = None) -> Self:
        ids = access.project_ids(self.model.read_role)
        return self.filter(project_id__in=[pk for pk in ids if project is None or pk == project.pk])


class ProjectModel(models.Model):
    read_role: ClassVar[Role] = Role.VIEWER
    write_role: ClassVar[Role] = Role.ADMIN
    grantable: ClassVar[bool] = False

    project = models.ForeignKey("policies.Project", models.CASCADE)

    objects = ProjectQuerySet.as_manager()

    class Meta:
        abstract = True

    def clean(self) -> None:
        for field in self._meta.concrete_fields:
            if field.is_relation and getattr(self, field.attname) is not None:
                self._check_project(field.name, [getattr(self, field.name)])

    def clean_links(self, links: Links) -> None:
        """Validates the many-to-many fields, which `clean` cannot see. `links` holds all of them."""
        for name, items in links.items():
            self._check_project(name, items)

    def _check_project(self, name: str, items: list[Any]) -> None:
        if any(isinstance(item, ProjectModel) and item.project_id != self.project_id for item in items):
            raise ValidationError({name: "Choose one from the same project."})


class Setting(ProjectModel):
    """A piece of configuration. Changes go through `policies.configuration`, which checks and audits them."""

    admin_fields: ClassVar[tuple[str, ...]] = ()  # only an admin may change these, whoever may change the rest
    part_of: ClassVar[tuple[str, ...]] = ()  # foreign keys to the settings with which this one is edited

    class Meta:
        abstract = True

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: "Access | None") -> None:
        """A last word on a change, given two snapshots. `access` is None for the command line."""

    def why_not_delete(self) -> str:
        return ""


class NamedSetting(Setting):
    slug = models.CharField(max_length=64, validators=[validate_slug], help_text="Its name in files and in the API.")
    name = models.CharField(max_length=255, blank=True, help_text="Shown to people. The slug, if left empty.")

    class Meta:
        abstract = True
        ordering = ["slug"]
        constraints: ClassVar[list[Any]] = [
            models.UniqueConstraint(fields=["project", "slug"], name="%(app_label)s_%(class)s_slug")
        ]

    def __str__(self) -> str:
        return self.name or self.slug


def permission_id(app: str, codename: str) -> int | None:
    """None while the first migration runs."""
    found = Permission.objects.filter(content_type__app_label=app, codename=codename)
    return found.values_list("pk", flat=True).first()


class Grant(UserObjectPermissionBase):
    """One person's right to one item. A subclass adds `content_object`, guardian's direct foreign key."""

    class Meta(UserObjectPermissionBase.Meta):
        abstract = True
