import uuid
import zoneinfo
from typing import Any, NoReturn

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from guardian.models import UserObjectPermissionBase

from policies.base.fields import TextListField
from policies.base.models import NamedSetting, ProjectModel, ProjectQuerySet, Setting, validate_slug
from policies.privacy.levels import PrivacyLevels
from policies.roles import Role


class Plan(models.Model):
    slug = models.CharField(max_length=64, unique=True, validators=[validate_slug])
    name = models.CharField(max_length=255)
    includes_ai = models.BooleanField("includes AI", default=True)
    runs_per_month = models.PositiveIntegerField(null=True, blank=True, help_text="Empty for no limit.")
    dry_runs_per_month = models.PositiveIntegerField(default=1000)
    metered = models.BooleanField(default=True, help_text="Each run is counted as metered on the usage page.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


def standard_plan() -> int | None:
    return Plan.objects.filter(slug="standard").values_list("pk", flat=True).first()


def validate_time_zone(name: str) -> None:
    try:
        zoneinfo.ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValidationError(f"“{name}” is no time zone. Use a name such as Europe/Berlin or UTC.") from None


def _retention(what: str, days: int) -> Any:
    limits = [MinValueValidator(1), MaxValueValidator(3650)]
    return models.PositiveSmallIntegerField(what, default=days, validators=limits, help_text="Days to keep them.")


class Project(PrivacyLevels):
    slug = models.CharField(max_length=64, unique=True, validators=[validate_slug])
    name = models.CharField(max_length=255, blank=True)
    time_zone = models.CharField(max_length=64, default="UTC", validators=[validate_time_zone])
    plan = models.ForeignKey(Plan, models.PROTECT, null=True, blank=True, default=standard_plan)
    ai_enabled = models.BooleanField(
        "AI switch", default=True, help_text="When off, no run starts. Incidents and notifications go on."
    )
    instructions = models.TextField(
        "standing instructions", blank=True, max_length=16384, help_text="Added to the prompt of every agent."
    )
    privacy_allow = TextListField("never mask", help_text="Usernames and addresses that are not personal data.")
    log_days = _retention("logs and readings", 7)
    alert_days = _retention("alerts and changes", 90)
    transcript_days = _retention("transcripts", 90)
    revision = models.UUIDField(default=uuid.uuid4, editable=False)

    class Meta:
        ordering = ["slug"]
        permissions = [(role.codename, f"{role.label} of the project") for role in Role]

    def __str__(self) -> str:
        return self.name or self.slug

    def get_absolute_url(self) -> str:
        return reverse("home", args=[self.slug])


class RoleGrant(UserObjectPermissionBase):
    """guardian's record of a role, kept in step with `Member`."""

    content_object = models.ForeignKey(Project, models.CASCADE)


class Member(Setting):
    read_role = Role.ADMIN

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)

    class Meta:
        ordering = ["user__username"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_a_person")]

    def __str__(self) -> str:
        return self.user.username


class ServiceAccount(NamedSetting):
    """An identity that several agents can share. It is no user, so it can neither sign in nor approve."""

    KINDS = ("source", "connection", "runbook", "action", "lookup")
    read_role = Role.ADMIN

    grants = TextListField(help_text="What it allows, such as source:prom, action:annotate or connection:*.")

    def clean(self) -> None:
        super().clean()
        for grant in self.grants:
            kind, _, name = str(grant).partition(":")
            if kind not in self.KINDS or not name:
                raise ValidationError(
                    {"grants": f"“{grant}” is not KIND:NAME, with a kind from: {', '.join(self.KINDS)}."}
                )


class AppendOnly(ProjectQuerySet["AuditEntry"]):
    def update(self, **kwargs: Any) -> NoReturn:
        raise TypeError("The audit log is append-only.")

    def delete(self) -> NoReturn:
        raise TypeError("The audit log is append-only.")


class AuditEntry(ProjectModel):
    read_role = Role.ADMIN

    # Entries outlive their project.
    project = models.ForeignKey(Project, models.DO_NOTHING, db_constraint=False)
    at = models.DateTimeField(default=timezone.now)
    actor = models.CharField(max_length=160)
    action = models.CharField(max_length=40)
    subject = models.TextField()
    detail = models.JSONField(default=dict)

    objects = AppendOnly.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "audit log"

    def __str__(self) -> str:
        return f"{self.action} {self.subject}"

    def save(self, **kwargs: Any) -> None:
        super().save(force_insert=True)

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("The audit log is append-only.")
