from datetime import datetime, timedelta
from typing import Any, Self

from django.db import models
from django.urls import reverse
from django.utils import timezone

from incidents.models import Incident
from policies.base.models import ProjectModel, ProjectQuerySet
from policies.roles import Role

LAPSES_AFTER = timedelta(hours=24)


def lapse_time() -> datetime:
    return timezone.now() + LAPSES_AFTER


class ApprovalQuerySet(ProjectQuerySet["Approval"]):
    def waiting(self) -> Self:
        """Those that need a person: for a decision, or for a manual step."""
        return self.filter(models.Q(status=Approval.Status.PENDING) | models.Q(outcome=Approval.Outcome.WAITING))


class Approval(ProjectModel):
    """A change that an agent proposed, the decision on it, and what came of it. What was proposed is never edited."""

    class Status(models.TextChoices):
        PENDING = "pending"
        APPROVED = "approved"
        REJECTED = "rejected"
        EXPIRED = "expired"
        WITHDRAWN = "withdrawn"

    class Outcome(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        UNKNOWN = "unknown"

    write_role = Role.EDITOR

    kind = models.CharField(max_length=32, help_text="Such as runbook or action.")
    title = models.CharField(max_length=255)
    details = models.TextField(blank=True, help_text="Markdown for whoever decides.")
    finding = models.TextField(blank=True, help_text="The answer that led to it, if the run had answered.")
    payload: Any = models.JSONField(default=dict, help_text="Exactly what would be done.")
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="approvals")
    run_id = models.PositiveBigIntegerField(null=True, db_index=True)
    proposed_by = models.CharField(max_length=160)
    created_at = models.DateTimeField(default=timezone.now)
    expires_at = models.DateTimeField(default=lapse_time)

    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    automatic = models.BooleanField(default=False, help_text="A setting let it through, and nobody was asked.")
    decided_by = models.CharField(max_length=160, blank=True)
    decided_at = models.DateTimeField(null=True)
    reason = models.TextField(blank=True, help_text="Why it was decided so.")

    outcome = models.CharField(max_length=12, choices=Outcome, blank=True, help_text="Of its execution, if it has one.")
    result = models.TextField(blank=True, help_text="The outcome in words.")
    finished_at = models.DateTimeField(null=True)
    due_at = models.DateTimeField(null=True, help_text="When a worker next looks at it; if running, the lease's end.")
    claims = models.PositiveIntegerField(default=0, help_text="Only the latest claim may write.")

    objects = ApprovalQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="approval_due"),
            models.Index(fields=["status", "expires_at"]),
            models.Index(fields=["outcome"]),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("approval", args=[self.project.slug, self.pk])

    @property
    def is_pending(self) -> bool:
        return self.status == self.Status.PENDING

    @property
    def needs_a_person(self) -> bool:
        return self.is_pending or self.outcome == self.Outcome.WAITING

    @property
    def is_live(self) -> bool:
        return self.outcome in (self.Outcome.QUEUED, self.Outcome.RUNNING)

    @property
    def state(self) -> str:
        """The one word for where it stands."""
        return self.get_outcome_display() or self.get_status_display()
