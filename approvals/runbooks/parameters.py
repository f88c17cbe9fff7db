"""A runbook's parameters. What a model may put into each is decided here, and nowhere else."""

import math
from typing import Any

import re2
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models

from policies.base.fields import TextListField
from policies.base.models import Setting

MOST_TEXT = 1000
# No shell, URL or option syntax, in or out of quotes.
_NAME = re2.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,252}")
_NAME_IN_WORDS = "letters, digits, dots, - and _, starting with a letter or digit"


class Parameter(Setting):
    class Type(models.TextChoices):
        NAME = "name"
        INTEGER = "integer"
        NUMBER = "number"
        BOOLEAN = "boolean"
        CHOICE = "choice"
        TEXT = "text"

    part_of = ("runbook",)

    runbook = models.ForeignKey("approvals.Runbook", models.CASCADE, related_name="parameters")
    name = models.CharField(
        max_length=40,
        validators=[RegexValidator(r"^[a-z][a-z0-9_]*\Z", "Use lower-case letters, digits and _.")],
        help_text="Steps use it as {{name}}.",
    )
    type = models.CharField(
        max_length=8, choices=Type, default=Type.NAME, help_text="A text cannot be used in a command or a path."
    )
    description = models.CharField(max_length=255, blank=True, help_text="Agents are shown this.")
    choices = TextListField(help_text="For a choice.")
    minimum = models.FloatField(default=0, help_text="For an integer or a number.")
    maximum = models.FloatField(default=1_000_000)
    default = models.CharField(max_length=MOST_TEXT, blank=True, help_text="Empty if the agent must give a value.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        super().clean()
        if self.name == "target":
            raise ValidationError({"name": "{{target}} is always the target's slug. Choose another name."})
        if (self.type == self.Type.CHOICE) != bool(self.choices):
            raise ValidationError({"choices": "A choice needs its choices, and no other type has any."})
        if not -(2**53) <= self.minimum <= self.maximum <= 2**53:
            raise ValidationError({"maximum": "Expected a minimum up to the maximum, both within ±2^53."})
        if self.default and self.typed(self.default) is None:
            raise ValidationError({"default": f"Expected {self.expects}."})

    @property
    def expects(self) -> str:
        limits = f"from {self.minimum:.15g} to {self.maximum:.15g}"
        return {
            "name": f"a name of {_NAME_IN_WORDS}",
            "integer": f"an integer {limits}",
            "number": f"a number {limits}",
            "boolean": "true or false",
            "choice": f"one of: {', '.join(self.choices)}",
            "text": f"one line of text, up to {MOST_TEXT} characters",
        }[self.type]

    def typed(self, given: Any) -> str | float | bool | None:
        """The value in its type, or None if it does not fit. Models often quote numbers, so "3" is 3."""
        if not isinstance(given, str | int | float) or len(text := as_text(given)) > MOST_TEXT:
            return None
        match self.type:
            case self.Type.NAME:
                return text if text.isascii() and _NAME.fullmatch(text) and ".." not in text else None
            case self.Type.BOOLEAN:
                return {"true": True, "false": False}.get(text.lower())
            case self.Type.CHOICE:
                return text if text in self.choices else None
            case self.Type.TEXT:
                return text if text.isprintable() else None
        return self._number(text)

    def _number(self, text: str) -> float | None:
        try:
            number = float(text)
        except ValueError:
            return None
        if not math.isfinite(number) or not self.minimum <= number <= self.maximum:
            return None
        return int(number) if number.is_integer() else number if self.type == self.Type.NUMBER else None


def as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
