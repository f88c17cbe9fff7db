import secrets

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from incidents.formats.protocol import format_choices
from policies.base.fields import TokenField, hash_token
from policies.base.models import NamedSetting, ProjectModel


class Source(NamedSetting):
    format = models.CharField(max_length=32, choices=format_choices, default="firstwatch")
    description = models.TextField(blank=True, max_length=1000, help_text="What it sends. Agents are shown this.")
    enabled = models.BooleanField(default=True)
    token = TokenField(max_length=64, editable=False)

    def get_absolute_url(self) -> str:
        return reverse("source", args=[self.project.slug, self.slug])

    @property
    def intake_url(self) -> str:
        return f"{settings.LINK_BASE}/ingest/{self.project.slug}/{self.slug}/"

    def make_token(self) -> str:
        """Replaces the token. Only its hash is stored, so this is the one chance to show it."""
        token = secrets.token_hex(16)  # 32 characters, as PagerDuty's clients demand
        self.token = hash_token(token)
        return token


class Event(ProjectModel):
    """A log line, a reading or a change."""

    class Kind(models.TextChoices):
        LOG = "log"
        READING = "reading"
        CHANGE = "change"

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, db_index=False)
    kind = models.CharField(max_length=8, choices=Kind)
    time = models.DateTimeField()
    service = models.CharField(max_length=255, blank=True)
    text = models.TextField(help_text="A log line's message, a reading's metric or tag path, a change's title.")
    level = models.CharField(max_length=16, blank=True)
    value = models.FloatField(null=True)
    detail = models.JSONField(null=True, help_text="A change's author, ref and diff.")

    class Meta:
        indexes = [models.Index(fields=["source", "kind", "time"])]

    def __str__(self) -> str:
        return self.text[:80]


class RejectedItem(ProjectModel):
    """An item that could not be read, kept as it came."""

    source = models.ForeignKey(Source, models.CASCADE, related_name="rejected")
    at = models.DateTimeField(default=timezone.now)
    raw = models.TextField()
    reason = models.TextField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.reason
