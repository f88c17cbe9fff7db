from typing import Any, Self

from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.models import Agent
from agents.triggers.models import Trigger
from incidents.models import Incident
from policies.access import Access
from policies.base.fields import SecretMapField
from policies.base.models import ProjectModel, ProjectQuerySet
from policies.roles import Role
from policies.severity import Severity


class RunQuerySet(ProjectQuerySet["Run"]):
    def visible_to(self, access: Access, project: models.Model | None = None) -> Self:
        """Viewers see the runs of agents, but neither questions nor dry runs."""
        rows = super().visible_to(access, project)
        if project is not None and access.has(Role.CONTRIBUTOR, project.pk):
            return rows
        own_tests = models.Q(kind=Run.Kind.DRY, started_by=access.user.pk)
        return rows.filter(
            models.Q(kind=Run.Kind.AGENT) | own_tests | models.Q(project__in=access.project_ids(Role.CONTRIBUTOR))
        )

    def history(self) -> Self:
        return self.filter(kind=Run.Kind.AGENT).defer("definition", "placeholders")

    def waiting(self) -> Self:
        return self.filter(status=Run.Status.QUEUED, holds_slot=False).order_by("severity", "pk")


class Run(ProjectModel):
    class Kind(models.TextChoices):
        AGENT = "agent"
        QUESTION = "question"
        DRY = "dry", "Dry run"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        PENDING = "pending"
        COMPLETED = "completed"
        DEGRADED = "degraded"
        FAILED = "failed"
        SKIPPED = "skipped"
        BLOCKED = "blocked"
        CANCELLED = "cancelled"
        REJECTED = "rejected"
        APPROVAL_TIMED_OUT = "approval_timed_out", "Approval timed out"

    write_role = Role.CONTRIBUTOR

    # Why it exists
    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.AGENT)
    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, related_name="runs", db_index=False)
    agent_slug = models.CharField(max_length=64, help_text="Outlives the agent.")
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="runs")
    subject = models.TextField(blank=True, help_text="The trigger or the goal, for a run that has no incident.")
    cause = models.CharField(max_length=255, help_text="What started it, in words.")
    purpose = models.CharField(
        max_length=40, blank=True, help_text="Such as patrol or duty:triage. Tools may go by it."
    )
    triggered = models.BooleanField(default=False)
    trigger = models.ForeignKey(Trigger, models.SET_NULL, null=True, db_index=False)
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, db_index=False)
    severity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.MEDIUM)
    only_if_open = models.BooleanField(default=False, help_text="Skipped if its incident resolves before it starts.")
    replays = models.ForeignKey("self", models.CASCADE, null=True, related_name="+", help_text="In a backtest.")
    definition = models.JSONField(null=True, help_text="The agent's settings, frozen at the start.")

    # What came of it
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    reason = models.TextField(blank=True)
    answer = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0, help_text="Time at work: not queued, pending or down.")
    turns = models.PositiveSmallIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(null=True)

    # Admission
    accepted_at = models.DateTimeField(null=True, help_text="When it was counted against the rate limit.")
    holds_slot = models.BooleanField(default=False)
    token_limit = models.PositiveBigIntegerField(default=0)
    reserved_in = models.JSONField(default=list, help_text="Ids of the budget windows that hold its reservation.")
    in_flight = models.PositiveBigIntegerField(default=0, help_text="The estimate for a call of unknown outcome.")

    # The lease
    due_at = models.DateTimeField(null=True, help_text="When a runner next looks at it; if running, the lease's end.")
    claims = models.PositiveIntegerField(default=0, help_text="Only the latest claim may write.")
    interruptions = models.PositiveSmallIntegerField(default=0, help_text="Crashes since its last saved reply.")
    placeholders: Any = SecretMapField(default=dict)

    objects = RunQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["due_at"], condition=models.Q(due_at__isnull=False), name="run_due"),
            models.Index(fields=["project", "kind"]),
            models.Index(fields=["project", "status", "kind"]),
            # Covers an agent's statistics, which would otherwise read every one of its rows.
            models.Index(fields=["agent", "kind", "created_at", "status", "tokens", "seconds", "incident"]),
            models.Index(fields=["created_at"]),
        ]

    def __str__(self) -> str:
        return f"Run {self.pk} of {self.agent_slug}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.project.slug, self.pk])

    @property
    def is_dry(self) -> bool:
        return self.kind == self.Kind.DRY

    @property
    def is_live(self) -> bool:
        return self.status in (self.Status.QUEUED, self.Status.RUNNING)


class Step(models.Model):
    """One part of a run's transcript, masked as it was sent or received."""

    class Kind(models.TextChoices):
        SYSTEM = "system", "Instructions"
        CONTEXT = "context"
        REPLY = "reply"
        RESULT = "result"
        REMINDER = "reminder"
        ANSWER = "answer"
        ACTION = "action"

    run = models.ForeignKey(Run, models.CASCADE, related_name="steps", db_index=False)
    position = models.PositiveIntegerField()
    kind = models.CharField(max_length=8, choices=Kind)
    label = models.CharField(max_length=8, blank=True, help_text="E1, E2 and so on, for what may be cited.")
    name = models.CharField(max_length=255, blank=True, help_text="A block's title, a tool's or an action's name.")
    text = models.TextField(blank=True)
    detail = models.JSONField(default=dict)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["run", "position"], name="one_step_a_position")]

    def __str__(self) -> str:
        return f"{self.kind} {self.position}"


class Output(models.Model):
    """Something that a run made: a note, a task, an approval, a memory."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="outputs")
    content_type = models.ForeignKey(ContentType, models.CASCADE, db_index=False)
    object_id = models.PositiveBigIntegerField()
    item = GenericForeignKey()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["content_type", "object_id"])]
