import secrets
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import models
from django.urls import reverse
from django.utils import timezone

from incidents.formats.mapped import validate_mappings, validate_value_maps
from incidents.formats.protocol import Format, Message, format_choices, formats
from policies.base.fields import SecretField, TextMapField, TokenField, hash_token
from policies.base.models import NamedSetting, ProjectModel

CONFIRMATION_LASTS = timedelta(days=2)  # as long as SNS honours its link


class Source(NamedSetting):
    format = models.CharField(max_length=32, choices=format_choices, default="firstwatch")
    description = models.TextField(blank=True, max_length=1000, help_text="What it sends. Agents are shown this.")
    enabled = models.BooleanField(default=True)
    token = TokenField(max_length=64, editable=False)
    check_signature = models.BooleanField(
        default=False, help_text="Besides the token. Grafana, Sentry, GitHub and CloudWatch can sign what they send."
    )
    signing_secret = SecretField(blank=True, max_length=1000, help_text="The sender's secret. CloudWatch has none.")
    mappings = TextMapField(
        "field mappings",
        validators=[validate_mappings],
        help_text="Our field and the sender's path, such as title: alert.name, or labels.host: hosts.0.",
    )
    value_maps = TextMapField(
        validators=[validate_value_maps],
        help_text="A field with the sender's value, and ours, such as status.UP: resolved, or severity.1: critical.",
    )

    quiet_until = 0.0  # in this process, no wrong token is recorded before then

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: Any) -> None:
        if before and before["slug"] != self.slug and (named := self._policies_naming(before["slug"])):
            raise ValidationError({"slug": f"Take it out of these policies first: {named}."})

    def why_not_delete(self) -> str:
        named = self._policies_naming(self.slug)
        return f"{self} cannot be deleted while these policies match it by name: {named}." if named else ""

    def _policies_naming(self, slug: str) -> str:
        return ", ".join(str(policy) for policy in self.project.policy_set.all() if slug in policy.match_sources)

    def clean(self) -> None:
        super().clean()
        if self.format not in formats():
            return
        if self.check_signature and not self.reader.is_signed:
            raise ValidationError({"check_signature": f"{self.reader.label} does not sign what it sends."})
        if self.check_signature and self.reader.needs_secret and not self.signing_secret:
            raise ValidationError({"signing_secret": "Checking signatures needs the sender's secret."})
        if self.format != "mapped" and (self.mappings or self.value_maps):
            raise ValidationError({"format": "Only the format mapped has field mappings and value maps."})

    @property
    def reader(self) -> Format:
        return formats()[self.format]

    def message(self, body: bytes, headers: Mapping[str, str]) -> Message:
        return Message(body, headers, timezone.now(), str(self.project.time_zone), self.mappings, self.value_maps)

    def confirmations(self) -> "models.QuerySet[Receipt]":
        return self.deliveries.filter(at__gt=timezone.now() - CONFIRMATION_LASTS).exclude(link="")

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
    detail = models.JSONField(null=True, help_text="A change's author, ref, text and diff; a log line's attributes.")

    class Meta:
        indexes = [models.Index(fields=["source", "kind", "time"])]

    def __str__(self) -> str:
        return self.text[:80]


class Receipt(ProjectModel):
    """One delivery from a sender, and what became of it."""

    KEPT = 100

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    source = models.ForeignKey(Source, models.CASCADE, related_name="deliveries")
    at = models.DateTimeField(default=timezone.now)
    status = models.PositiveSmallIntegerField(help_text="Of the HTTP answer.")
    outcome = models.CharField(max_length=500)
    fingerprints = models.TextField(blank=True, help_text="Of its first few alerts.")
    link = models.TextField(blank=True, help_text="Confirms an SNS subscription. For admins only.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.outcome


class RejectedItem(ProjectModel):
    """An item that could not be read, kept as it came."""

    KEPT = 1000

    source = models.ForeignKey(Source, models.CASCADE, related_name="rejected")
    at = models.DateTimeField(default=timezone.now)
    raw = models.TextField()
    reason = models.TextField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.reason
