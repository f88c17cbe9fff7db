"""Pipeline rules: what a source drops, samples or mutes as it arrives."""

from functools import cached_property
from typing import Any, ClassVar

import re2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from incidents.formats.protocol import AlertIn, EventIn
from incidents.sources.models import Source
from policies.base.fields import TextMapField
from policies.base.models import NamedSetting
from policies.routing.models import labels_match, validate_matchers
from policies.severity import Severity

MOST_RULES = 50
_COUNTERS = ("caught", "last_caught_at")


class PipelineRule(NamedSetting):
    class Action(models.TextChoices):
        DROP = "drop"
        SAMPLE = "sample"
        MUTE = "mute"

    class Kind(models.TextChoices):
        ALERT = "alert", "Alerts"
        LOG = "log", "Log lines"
        READING = "reading", "Readings"
        CHANGE = "change", "Changes"

    source = models.ForeignKey(Source, models.CASCADE, related_name="rules")
    enabled = models.BooleanField(default=True)
    action = models.CharField(
        max_length=8, choices=Action, help_text="What is muted is stored, but opens no incident and starts no agent."
    )
    keep_one_in = models.PositiveIntegerField(
        default=10, validators=[MinValueValidator(2), MaxValueValidator(10**6)], help_text="For sampling."
    )
    reason = models.TextField(blank=True, max_length=1000)
    kind = models.CharField(max_length=8, choices=Kind, blank=True, help_text="Empty for every kind.")
    contains = models.CharField(
        max_length=500,
        blank=True,
        help_text="In the title, message or metric, in any letter case. Start with ~ for a regular expression.",
    )
    service = models.CharField(max_length=255, blank=True)
    level = models.CharField(max_length=16, blank=True, help_text="A log line's level, or an alert's severity.")
    labels = TextMapField(
        validators=[validate_matchers], help_text="Of an alert. A value that starts with ~ is a regular expression."
    )
    proposed_by = models.CharField(max_length=255, blank=True, editable=False)
    caught = models.PositiveBigIntegerField(default=0, editable=False)
    last_caught_at = models.DateTimeField(null=True, editable=False)

    class Meta(NamedSetting.Meta):
        ordering: ClassVar[Any] = ["pk"]

    def save(self, **options: Any) -> None:
        """Leaves the counters to intake, which may have added to them since this row was read."""
        if not self._state.adding:
            columns = [column.name for column in self._meta.concrete_fields if not column.primary_key]
            options.setdefault("update_fields", [name for name in columns if name not in _COUNTERS])
        super().save(**options)

    def get_absolute_url(self) -> str:
        return f"{reverse('source', args=[self.project.slug, self.source.slug])}#rules"

    def clean(self) -> None:
        super().clean()
        if not (self.kind or self.contains or self.service or self.level or self.labels):
            raise ValidationError("Say what the rule matches: a kind, a text, a service, a level or labels.")
        try:
            validate_matchers({"contains": self.contains})
        except ValidationError as error:
            raise ValidationError({"contains": error.messages}) from None
        if self.source_id and self.source.rules.exclude(pk=self.pk).count() >= MOST_RULES:
            raise ValidationError({"source": f"A source has at most {MOST_RULES} rules."})

    @property
    def sentence(self) -> str:
        verb = f"Keep 1 in {self.keep_one_in:,}" if self.action == self.Action.SAMPLE else self.get_action_display()
        text = f"matching “{self.contains[1:]}”" if self.contains[:1] == "~" else f"containing “{self.contains}”"
        conditions = [
            self.contains and text,
            self.service and f"from {self.service}",
            self.level and f"at the level {self.level}",
            *(f"with {name}={value}" for name, value in self.labels.items()),
        ]
        return " ".join([verb, self.get_kind_display().lower() or "events", *filter(None, conditions)])

    def matches(self, item: AlertIn | EventIn) -> bool:
        if isinstance(item, EventIn):
            return self.fits(item.kind, item.text, item.service, item.level, {})
        return self.fits_alert(item)

    def fits_alert(self, alert: Any) -> bool:
        level = Severity(alert.severity).name.lower()
        return self.fits("alert", alert.title, alert.labels.get("service", ""), level, alert.labels)

    def fits(self, kind: str, text: str, service: str, level: str, labels: dict[str, str]) -> bool:
        return (
            (not self.kind or kind == self.kind)
            and (not self.service or service == self.service)
            and (not self.level or level == self.level.lower())
            and (not self.labels or (kind == "alert" and labels_match(self.labels, labels)))
            and (bool(self._pattern.search(text.encode())) if self._pattern else self.contains.lower() in text.lower())
        )

    @cached_property
    def _pattern(self) -> Any:
        return re2.compile(self.contains[1:].encode()) if self.contains.startswith("~") else None
