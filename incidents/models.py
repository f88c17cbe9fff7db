from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from incidents.sources.models import Source
from policies.base.models import ProjectModel
from policies.roles import Role
from policies.routing.models import Policy
from policies.severity import Severity


def where_set(table: str, column: str) -> models.Index:
    """For a column that is empty in most rows."""
    return models.Index(fields=[column], condition=models.Q(**{f"{column}__isnull": False}), name=f"{table}_{column}")


class Incident(ProjectModel):
    class Status(models.TextChoices):
        OPEN = "open"
        ACKNOWLEDGED = "acknowledged"
        RESOLVED = "resolved"

    write_role = Role.CONTRIBUTOR

    title = models.CharField(max_length=255)
    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    severity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.MEDIUM)
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, db_index=False)
    policy = models.ForeignKey(Policy, models.SET_NULL, null=True, blank=True)
    group_key = models.CharField(max_length=32, blank=True, help_text="A hash of the policy and its grouping labels.")
    service = models.CharField(max_length=255, blank=True, help_text="The service that alerted, if known.")
    tag = models.CharField(max_length=255, blank=True, help_text="The tag path of its first alert.")
    opened_at = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["group_key"]), models.Index(fields=["project", "status"])]

    def __str__(self) -> str:
        return f"#{self.pk} {self.title}"

    def get_absolute_url(self) -> str:
        return reverse("incident", args=[self.project.slug, self.pk])

    @property
    def is_resolved(self) -> bool:
        return self.status == self.Status.RESOLVED


class Alert(ProjectModel):
    """One alarm of one source, for as long as it belongs to one incident. A later return is a new row."""

    class Status(models.TextChoices):
        FIRING = "firing"
        RESOLVED = "resolved"

    class Lapse(models.TextChoices):
        STALE = "stale", "went stale, after 24 hours without a repeat"
        EXPIRED = "expired", "was not repeated in time"
        QUIET = "quiet", "stayed quiet for the policy's period"
        MOVED = "moved", "went on firing after its incident was resolved"

    source = models.ForeignKey(Source, models.SET_NULL, null=True, db_index=False)
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="alerts")
    why = models.CharField(max_length=500, help_text="Why it joined its incident, or has none.")
    fingerprint = models.CharField(max_length=32)
    status = models.CharField(max_length=8, choices=Status)
    title = models.CharField(max_length=255)
    severity = models.PositiveSmallIntegerField(choices=Severity)
    original_severity = models.CharField(max_length=255, blank=True)
    labels = models.JSONField(default=dict)
    annotations = models.JSONField(default=dict)
    rule = models.TextField(blank=True, help_text="The rule that fired it.")
    link = models.TextField(blank=True)
    starts_at = models.DateTimeField(null=True, help_text="By the sender's clock; it only tells episodes apart.")
    first_seen = models.DateTimeField(default=timezone.now)
    last_seen = models.DateTimeField(default=timezone.now)
    resolved_at = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True, help_text="When it ends by itself, unless it is repeated.")
    lapse = models.CharField(
        max_length=8, choices=Lapse, blank=True, help_text="Why it ends, or ended, without its sender's word."
    )
    muted = models.BooleanField(default=False)
    muted_until = models.DateTimeField(null=True)
    waits_in = models.CharField(max_length=32, null=True, help_text="Its group, while the policy waits.")  # noqa: DJ001
    occurrences = models.JSONField(default=list, help_text="Recent times, while a policy waits or for a heartbeat.")

    class Meta:
        ordering = ["-pk"]
        indexes = [
            models.Index(fields=["fingerprint"]),
            models.Index(fields=["source", "last_seen"]),
            *(where_set("alert", column) for column in ("expires_at", "muted_until", "waits_in")),
        ]

    def __str__(self) -> str:
        return self.title

    @property
    def is_firing(self) -> bool:
        return self.status == self.Status.FIRING


class Entry(ProjectModel):
    """One line of an incident's timeline."""

    class Kind(models.TextChoices):
        EVENT = "event"
        COMMENT = "comment"
        NOTE = "note"

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="timeline")
    kind = models.CharField(max_length=8, choices=Kind, default=Kind.EVENT)
    author = models.CharField(max_length=255, blank=True)
    text = models.TextField()
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "entries"

    def __str__(self) -> str:
        return f"{self.kind} on incident #{self.incident_id}"

    def get_absolute_url(self) -> str:
        return f"{reverse('incident', args=[self.project.slug, self.incident_id])}#entry-{self.pk}"


class Task(ProjectModel):
    class Status(models.TextChoices):
        OPEN = "open"
        IN_PROGRESS = "in_progress", "In progress"
        DONE = "done"

    write_role = Role.CONTRIBUTOR

    title = models.CharField(max_length=255)
    description = models.TextField(blank=True, max_length=100_000)
    status = models.CharField(max_length=12, choices=Status, default=Status.OPEN)
    assignee = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    due = models.DateField(null=True, blank=True)
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, blank=True, related_name="tasks")
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.project.slug, self.pk])
