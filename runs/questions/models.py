from typing import Any

from django.db import models
from django.urls import reverse
from django.utils import timezone

from policies.base.models import ProjectModel
from policies.roles import Role
from runs.models import Run, RunQuerySet

LONGEST_GOAL = 8000


class Questions(models.Manager.from_queryset(RunQuerySet)):  # type: ignore[misc]
    def get_queryset(self) -> Any:
        return super().get_queryset().filter(kind=Run.Kind.QUESTION)


class Question(Run):
    """A run whose subject is a person's goal."""

    class Type(models.TextChoices):
        GENERAL = "general"
        COMPLIANCE = "compliance", "Compliance analysis"
        RISK = "risk", "Risk assessment"

    read_role = Role.CONTRIBUTOR

    objects = Questions()  # type: ignore[misc]

    class Meta:
        proxy = True
        base_manager_name = "objects"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Question {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.project.slug, self.pk])

    @property
    def type(self) -> Type:
        return self.Type(self.purpose.partition(":")[2] or self.Type.GENERAL)


class Insight(ProjectModel):
    """An answer that somebody found worth keeping."""

    read_role = Role.CONTRIBUTOR
    write_role = Role.CONTRIBUTOR

    run = models.OneToOneField(Run, models.CASCADE, related_name="insight", editable=False)
    title = models.CharField(max_length=255)
    text = models.TextField(editable=False)
    saved_by = models.CharField(max_length=255, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.project.slug, self.run_id])
