"""Incident policies: which alerts belong together, and what happens next."""

from itertools import pairwise
from typing import Any, ClassVar

import re2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from policies.base.fields import TextListField, TextMapField
from policies.base.models import NamedSetting, Setting
from policies.base.text import nearest
from policies.channels.models import Channel, Roster
from policies.roles import Role
from policies.severity import Severity

YEAR_IN_MINUTES = 366 * 24 * 60
MOST_STAGES = 20
_QUIET = re2.Options()
_QUIET.log_errors = False


def validate_matchers(labels: dict[str, str]) -> None:
    for name, wanted in labels.items():
        try:
            if wanted.startswith("~"):
                re2.compile(wanted[1:], _QUIET)
        except re2.error:
            raise ValidationError(f"The pattern for “{name}” is not a valid RE2 expression.") from None


def labels_match(wanted: dict[str, str], labels: dict[str, str]) -> bool:
    """A wanted value is matched exactly, or as a regular expression if it starts with ~."""
    return all(
        re2.fullmatch(value[1:], labels.get(name, "")) if value.startswith("~") else labels.get(name, "") == value
        for name, value in wanted.items()
    )


def labels_of(alert: Any) -> dict[str, str]:
    """An alert with no `alertname` label goes by its title."""
    return {"alertname": alert.title} | alert.labels


def _between(least: int, most: int) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def usual_grouping() -> list[str]:
    return ["cluster", "namespace", "alertname"]


class Policy(NamedSetting):
    write_role = Role.EDITOR

    position = models.PositiveIntegerField(null=True, blank=True, help_text="The first match wins. Empty goes last.")
    enabled = models.BooleanField(default=True)
    match_sources = TextListField("sources", help_text="Slugs of sources. Empty matches all.")
    match_labels = TextMapField(
        "labels", validators=[validate_matchers], help_text="A value that starts with ~ is a regular expression."
    )
    min_severity = models.PositiveSmallIntegerField("least severity", choices=Severity, default=Severity.INFO)
    group_by = TextListField(default=usual_grouping, help_text="Alerts that agree in these labels share an incident.")
    reopen_minutes = models.PositiveIntegerField(
        default=30,
        validators=[MaxValueValidator(YEAR_IN_MINUTES)],
        help_text="An alert that returns this soon reopens its incident. Later, it opens a new one.",
    )
    min_occurrences = models.PositiveSmallIntegerField(
        "wait for occurrences",
        default=1,
        validators=_between(1, 1000),
        help_text="An incident opens once its alerts have begun to fire this many times.",
    )
    occurrence_minutes = models.PositiveIntegerField(
        "within minutes", default=60, validators=_between(1, YEAR_IN_MINUTES), help_text="Older ones do not count."
    )
    quiet_minutes = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=_between(1, YEAR_IN_MINUTES),
        help_text="For senders that never resolve: an alert ends when it has not been repeated for this long.",
    )

    class Meta(NamedSetting.Meta):
        ordering: ClassVar[Any] = [models.F("position").asc(nulls_last=True), "pk"]
        verbose_name_plural = "policies"

    def matches(self, source: str, labels: dict[str, str], severity: int) -> bool:
        return (
            severity <= self.min_severity
            and (not self.match_sources or source in self.match_sources)
            and labels_match(self.match_labels, labels)
        )

    def clean(self) -> None:
        super().clean()
        # A misspelt source would match nothing, and so page nobody.
        known = set(self.project.source_set.values_list("slug", flat=True)) if self.match_sources else set()
        if unknown := [str(slug) for slug in self.match_sources if slug not in known]:
            raise ValidationError({"match_sources": f"There is no source “{unknown[0]}”. {nearest(unknown[0], known)}"})

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: Any) -> None:
        if len(after["stages"]) > MOST_STAGES:
            raise ValidationError({"stages": f"A policy has at most {MOST_STAGES} stages."})
        if any(first["analysis"] and second["analysis"] for first, second in pairwise(after["stages"])):
            raise ValidationError({"stages": "Two analysis stages in a row would hold a page for too long."})


class Stage(Setting):
    """One step in telling people about an incident."""

    write_role = Role.EDITOR
    part_of = ("policy",)

    policy = models.ForeignKey(Policy, models.CASCADE, related_name="stages")
    delay_seconds = models.PositiveIntegerField(
        default=0, validators=_between(0, 7 * 86400), help_text="After the stage before it, or after the start."
    )
    roster = models.ForeignKey(Roster, models.RESTRICT, null=True, blank=True, help_text="Is told by e-mail.")
    channel = models.ForeignKey(Channel, models.RESTRICT, null=True, blank=True)
    analysis = models.BooleanField(
        default=False, help_text="Tells nobody, and gives an agent a head start on the following stage."
    )
    wait_seconds = models.PositiveSmallIntegerField(
        default=10, validators=_between(1, 30), help_text="The longest that an analysis stage holds the following one."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        what = "analysis" if self.analysis else " and ".join(map(str, self.recipients))
        return f"{self.policy}: {what}"

    @property
    def recipients(self) -> list[Roster | Channel]:
        return [recipient for recipient in (self.roster, self.channel) if recipient]

    def clean(self) -> None:
        super().clean()
        if self.analysis and self.recipients:
            raise ValidationError("An analysis stage has no recipients. Put them in the following stage.")
        if not self.analysis and not self.recipients:
            raise ValidationError("A stage needs a roster or a channel, unless it is an analysis stage.")
