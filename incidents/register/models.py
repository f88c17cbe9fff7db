"""The register: what a project has written down about its controls, risks, evidence, policies and regulations."""

import math
from datetime import date
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from policies.base.models import NamedSetting, Setting
from policies.roles import Role

LONGEST_TEXT = 200_000
LEVELS = {"critical": 20, "high": 12, "medium": 5, "low": 0}  # each from this score upwards


def validate_finite(value: float) -> None:
    if not math.isfinite(value):
        raise ValidationError("Enter a number.")


def _number(least: int, most: int, help_text: str) -> Any:
    limits: list[Any] = [validate_finite, MinValueValidator(least), MaxValueValidator(most)]
    return models.FloatField(null=True, blank=True, validators=limits, help_text=help_text)


def _unique_ref(model: str, *within: str) -> models.UniqueConstraint:
    return models.UniqueConstraint(
        fields=["project", *within, "ref"],
        condition=~models.Q(ref=""),
        name=f"one_{model}_a_ref",
        violation_error_message="Another record has this reference.",
    )


class Framework(NamedSetting):
    read_role = Role.CONTRIBUTOR
    write_role = Role.EDITOR

    description = models.TextField(blank=True, max_length=10_000)

    def why_not_delete(self) -> str:
        count = self.controls.count()
        return f"{self} still has controls ({count}). Delete them first, or move them." if count else ""


class Record(Setting):
    """Edited and audited as a setting is, but no part of the project file."""

    read_role = Role.CONTRIBUTOR
    write_role = Role.EDITOR
    Status: ClassVar[Any]
    status: Any

    ref = models.CharField("reference", max_length=100, blank=True, help_text="Its own number, such as A.5.1 or R-12.")
    title = models.CharField(max_length=500)
    text = models.TextField(blank=True, max_length=LONGEST_TEXT)
    category = models.CharField(max_length=255, blank=True)
    owner = models.CharField(max_length=255, blank=True)
    review_due = models.DateField(null=True, blank=True)
    folded = models.TextField(editable=False, help_text="What a search reads. SQLite folds the case of ASCII alone.")

    class Meta:
        abstract = True
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.ref} {self.title}".strip()

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.fold()
        super().save(*args, **kwargs)

    def fold(self) -> None:
        more = [getattr(self, name, "") for name in ("treatment", "regulation", "location")]
        self.folded = "\n".join([self.ref, self.title, self.category, self.owner, *more, self.text]).casefold()

    def is_overdue(self, today: date) -> bool:
        return self.review_due is not None and self.review_due < today


class Control(Record):
    class Status(models.TextChoices):
        NOT_ASSESSED = "not_assessed", "Not assessed"
        NOT_IMPLEMENTED = "not_implemented", "Not implemented"
        PLANNED = "planned"
        PARTIAL = "partial", "Partly implemented"
        IMPLEMENTED = "implemented"
        NOT_APPLICABLE = "not_applicable", "Not applicable"

    framework = models.ForeignKey(Framework, models.CASCADE, related_name="controls")
    status = models.CharField(max_length=16, choices=Status, default=Status.NOT_ASSESSED)

    class Meta(Record.Meta):
        constraints = [_unique_ref("control", "framework")]


class Risk(Record):
    class Status(models.TextChoices):
        OPEN = "open"
        MITIGATING = "mitigating"
        MITIGATED = "mitigated"
        ACCEPTED = "accepted"
        CLOSED = "closed"

    status = models.CharField(max_length=16, choices=Status, default=Status.OPEN)
    likelihood = _number(1, 5, "From 1 to 5.")
    impact = _number(1, 5, "From 1 to 5.")
    loss = _number(0, 10**15, "What it could cost, in the one currency that you use for all risks.")
    treatment = models.TextField(blank=True, max_length=10_000)

    class Meta(Record.Meta):
        constraints = [_unique_ref("risk")]

    @property
    def score(self) -> float | None:
        return round(self.likelihood * self.impact, 2) if self.likelihood and self.impact else None

    @property
    def level(self) -> str:
        score = self.score
        return next(name for name, least in LEVELS.items() if score >= least) if score else "unscored"


class Evidence(Record):
    class Status(models.TextChoices):
        DRAFT = "draft"
        VALID = "valid"
        EXPIRED = "expired"

    status = models.CharField(max_length=16, choices=Status, default=Status.VALID)
    collected_on = models.DateField(null=True, blank=True)
    location = models.CharField(max_length=1000, blank=True, help_text="Where it is kept. It is never fetched.")
    controls = models.ManyToManyField(Control, blank=True, related_name="evidence", help_text="What it is evidence of.")

    class Meta(Record.Meta):
        constraints = [_unique_ref("evidence")]
        verbose_name_plural = "evidence"


class PolicyDocument(Record):
    class Status(models.TextChoices):
        DRAFT = "draft"
        APPROVED = "approved"
        RETIRED = "retired"

    status = models.CharField(max_length=16, choices=Status, default=Status.DRAFT)
    version = models.CharField(max_length=40, blank=True)

    class Meta(Record.Meta):
        constraints = [_unique_ref("document")]


class RegulationText(Record):
    class Status(models.TextChoices):
        UPCOMING = "upcoming"
        IN_FORCE = "in_force", "In force"
        REPEALED = "repealed"

    status = models.CharField(max_length=16, choices=Status, default=Status.IN_FORCE)
    regulation = models.CharField(max_length=255, blank=True, help_text="What it is a part of, such as NIS2.")

    class Meta(Record.Meta):
        constraints = [_unique_ref("regulation_text", "regulation")]


KINDS: dict[str, Any] = {
    "controls": Control,
    "risks": Risk,
    "evidence": Evidence,
    "policies": PolicyDocument,
    "regulations": RegulationText,
}
