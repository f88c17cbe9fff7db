"""Incident policies: which alerts belong together, and what happens next."""

from typing import Any, ClassVar

import re2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models

from policies.base.fields import TextListField, TextMapField
from policies.base.models import NamedSetting
from policies.roles import Role
from policies.severity import Severity

YEAR_IN_MINUTES = 366 * 24 * 60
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

    class Meta(NamedSetting.Meta):
        ordering: ClassVar[Any] = [models.F("position").asc(nulls_last=True), "pk"]
        verbose_name_plural = "policies"

    def matches(self, source: str, labels: dict[str, str], severity: int) -> bool:
        return (
            severity <= self.min_severity
            and (not self.match_sources or source in self.match_sources)
            and labels_match(self.match_labels, labels)
        )
