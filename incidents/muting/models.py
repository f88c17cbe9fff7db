from datetime import UTC, datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from incidents.sources.models import Source
from policies.base.cache import per_revision
from policies.base.fields import TextMapField
from policies.base.models import Setting
from policies.models import Project
from policies.roles import Role
from policies.routing.models import labels_match, labels_of, validate_matchers

LONGEST = timedelta(days=366)
MOST_ACTIVE = 200  # each is tried on every alert


class Mute(Setting):
    """Until its time, matching alerts are listed, and open, reopen and escalate nothing."""

    write_role = Role.CONTRIBUTOR

    labels = TextMapField(
        validators=[validate_matchers], help_text="All must match. A value that starts with ~ is a regular expression."
    )
    source = models.ForeignKey(Source, models.CASCADE, null=True, blank=True)
    until = models.DateTimeField()
    reason = models.CharField(max_length=255, blank=True)
    author = models.CharField(max_length=160, editable=False)

    class Meta:
        ordering = ["-until"]

    def __str__(self) -> str:
        return ", ".join(f"{name}={value}" for name, value in self.labels.items()) or f"all from {self.source}"

    @property
    def why(self) -> str:
        reason = f": {self.reason}" if self.reason else "."
        return f"Muted by {self.author} until {self.until.astimezone(UTC):%Y-%m-%d %H:%M} UTC{reason}"

    def clean(self) -> None:
        super().clean()
        now = timezone.now()
        if not self.labels and not self.source:
            raise ValidationError({"labels": "Give a label or a source. To mute everything, use alertname: ~.*"})
        if not now < self.until <= now + LONGEST:
            raise ValidationError({"until": "Choose a time in the future, and within a year."})
        if Mute.objects.filter(project=self.project_id, until__gt=now).exclude(pk=self.pk).count() >= MOST_ACTIVE:
            raise ValidationError(f"A project has at most {MOST_ACTIVE} mutes at a time. End one, or use a pattern.")


@per_revision
def _mutes_of(project: Project) -> list[Mute]:
    return list(Mute.objects.filter(project=project, until__gt=timezone.now()))


def mute_for(project: Project, source_id: int | None, alert: Any, now: datetime) -> Mute | None:
    """The matching mute that lasts longest."""
    for mute in _mutes_of(project):
        if mute.until > now and mute.source_id in (None, source_id) and labels_match(mute.labels, labels_of(alert)):
            return mute
    return None
