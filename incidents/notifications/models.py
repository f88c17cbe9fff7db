from django.db import models
from django.utils import timezone

from incidents.models import Incident, where_set
from policies.base.models import ProjectModel
from policies.channels.message import Kind
from policies.channels.models import Channel
from policies.severity import Severity


class Progress(models.Model):
    """How far an incident has come through its policy's stages."""

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    incident = models.OneToOneField(Incident, models.CASCADE, related_name="progress")
    round = models.PositiveIntegerField(default=0, help_text="Counts the times that the stages have started.")
    cause = models.CharField(max_length=12, help_text="What started this round.")
    position = models.PositiveSmallIntegerField(default=0, help_text="Of the next stage that tells somebody, from 0.")
    due_at = models.DateTimeField(null=True, help_text="When the next stage goes. Empty once the stages have ended.")
    unheld_at = models.DateTimeField(null=True, help_text="During a hold: when the next stage would go without it.")
    analysis = models.BigIntegerField(null=True, help_text="The id of the latest analysis stage.")
    analysis_at = models.DateTimeField(null=True, help_text="When its agents start. Empty once they have.")
    note = models.TextField(blank=True, help_text="Joins every message from now on.")

    class Meta:
        indexes = [where_set("progress", "due_at"), where_set("progress", "analysis_at")]

    def __str__(self) -> str:
        return f"Stage {self.position + 1} of incident #{self.incident_id}"


class Delivery(ProjectModel):
    """One message to one recipient: a row of the outbox."""

    class Status(models.TextChoices):
        PENDING = "pending"
        SENDING = "sending"
        GATHERED = "gathered"  # for a digest
        SENT = "sent"
        FAILED = "failed"
        WITHDRAWN = "withdrawn"

    UNFINISHED = (Status.PENDING, Status.SENDING, Status.GATHERED)

    key = models.CharField(max_length=32, unique=True)
    kind = models.CharField(max_length=12, choices=Kind)
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="deliveries")
    recipient = models.CharField(max_length=255, help_text="In words.")
    route = models.CharField(max_length=40, help_text="Tells recipients apart.")
    channel = models.ForeignKey(Channel, models.CASCADE, null=True, db_index=False)
    addresses = models.JSONField(default=list)
    severity = models.PositiveSmallIntegerField(choices=Severity, default=Severity.MEDIUM)
    title = models.TextField()
    text = models.TextField()
    link = models.TextField()
    items = models.JSONField(default=list, help_text="The lines of a digest.")
    digest = models.ForeignKey("self", models.SET_NULL, null=True, related_name="gathered")
    status = models.CharField(max_length=12, choices=Status, default=Status.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    may_retry = models.BooleanField(default=True)
    error = models.TextField(blank=True, help_text="Why the last attempt failed.")
    created_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(null=True, default=timezone.now, help_text="While sending, when its lease ends.")
    tried_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "deliveries"
        indexes = [
            where_set("delivery", "due_at"),
            models.Index(
                fields=["project", "route", "due_at"],
                condition=models.Q(due_at__isnull=False),
                name="delivery_route_due",
            ),
            models.Index(fields=["channel", "tried_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} to {self.recipient}"
