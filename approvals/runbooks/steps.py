"""A runbook's steps, and how parameters go into them: as values, never as syntax."""

import json
import shlex
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

import orjson
import re2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from approvals.runbooks.parameters import Parameter, as_text
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.formats.values import digest
from policies.base.fields import TextMapField
from policies.base.models import Setting
from policies.base.text import nearest

MOST_STEPS = 50
MOST_PARAMETERS = 20
MOST_BODY = 20_000
_SLOT = re2.compile(r"\{\{ *([a-z][a-z0-9_]*) *\}\}")


class Phase(models.TextChoices):
    PRE_CHECK = "pre_check", "Pre-check"
    STEP = "step"
    POST_CHECK = "post_check", "Post-check"
    ROLLBACK = "rollback"


CHECKS = (Phase.PRE_CHECK, Phase.POST_CHECK)


def validate_json(text: str) -> None:
    try:
        orjson.dumps(orjson.loads(text))  # which also refuses deep nesting
    except (ValueError, TypeError) as error:
        raise ValidationError(f"Expected JSON, with each parameter inside quotes ({error}).") from None


class RunbookStep(Setting):
    class Type(models.TextChoices):
        HTTP = "http", "HTTP request"
        SSH = "ssh", "SSH command"
        MANUAL = "manual", "Manual step"

    NEEDS = {"http": ("connection", "path"), "ssh": ("command",), "manual": ("instructions",)}
    part_of = ("runbook",)

    runbook = models.ForeignKey("approvals.Runbook", models.CASCADE, related_name="steps")
    phase = models.CharField(max_length=12, choices=Phase, default=Phase.STEP)
    type = models.CharField(max_length=8, choices=Type)

    connection = models.ForeignKey(Connection, models.RESTRICT, null=True, blank=True, related_name="+")
    method = models.CharField(
        max_length=8, choices=[(verb, verb) for verb in ("get", "post", "put", "patch", "delete")], default="get"
    )
    path = models.CharField(max_length=1000, blank=True, help_text="Such as /services/{{service}}/restart.")
    query = TextMapField()
    # Text, as a project file does not tell 3 from "3".
    body = models.TextField(
        blank=True, max_length=MOST_BODY, validators=[validate_json], help_text='JSON, such as {"size": "{{size}}"}.'
    )
    command = models.TextField(blank=True, max_length=4000, help_text="Such as systemctl restart {{service}}.")
    instructions = models.TextField(blank=True, max_length=4000, help_text="What a person is to do.")

    expect = models.CharField(max_length=255, blank=True, help_text="It fails unless its answer holds these words.")
    timeout_seconds = models.PositiveSmallIntegerField(
        default=60, validators=[MinValueValidator(1), MaxValueValidator(3600)]
    )
    retry_seconds = models.PositiveSmallIntegerField(
        default=0, validators=[MaxValueValidator(3600)], help_text="For a check: how long to keep trying."
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = "step"

    def __str__(self) -> str:
        return f"{self.get_phase_display()}: {self.get_type_display()}"

    def clean(self) -> None:
        super().clean()
        for kind, names in self.NEEDS.items():
            for name in names:
                if bool(getattr(self, name)) != (kind == self.type):
                    verb = "needs" if kind == self.type else "does not use"
                    raise ValidationError({name: f"A step of the type {self.type} {verb} this."})
        if self.path and (not self.path.startswith("/") or "?" in self.path or "#" in self.path):
            raise ValidationError({"path": "Expected a path that starts with /. A query has a field of its own."})
        if self.connection and (self.connection.kind != Kind.HTTP or not self.connection.allows(self.method.upper())):
            raise ValidationError({"connection": f"{self.connection} does not allow {self.method.upper()} requests."})
        if self.retry_seconds and self.phase not in CHECKS:
            raise ValidationError({"retry_seconds": "Only a check is tried again."})

    @property
    def summary(self) -> str:
        return self.command or self.instructions or f"{self.method.upper()} {self.path}"

    @property
    def parsed_body(self) -> Any:
        return json.loads(self.body or "null")

    def filled(self, values: dict[str, Any]) -> dict[str, Any]:
        """Exactly what is sent."""
        step: dict[str, Any] = {"phase": self.phase, "type": self.type, "expect": _fill(self.expect, values)}
        step |= {"timeout_seconds": self.timeout_seconds, "retry_seconds": self.retry_seconds}
        if self.connection is None:
            return step | {"text": _fill(self.command, values, shlex.quote) or _fill(self.instructions, values)}
        path = _fill(self.path, values, lambda value: quote(value, safe=""))
        return step | {
            "text": f"{self.method.upper()} {path}",
            "connection": self.connection.slug,
            "reaches": reach_of(self.connection),
            "method": self.method.upper(),
            "path": path,
            "query": {name: _fill(value, values) for name, value in self.query.items()},
            "body": _fill_json(self.parsed_body, values),
        }


def reach_of(connection: Connection) -> str:
    """Binds a plan to a connection's address without showing it: viewers see plans, but not connections."""
    return digest([connection.url])


def check_together(parameters: list[Parameter], steps: list[RunbookStep]) -> None:
    types = {parameter.name: parameter.type for parameter in parameters}
    if len(steps) > MOST_STEPS or len(parameters) > MOST_PARAMETERS:
        raise ValidationError(f"A runbook has at most {MOST_STEPS} steps and {MOST_PARAMETERS} parameters.")
    if len(types) < len(parameters):
        raise ValidationError("Two parameters have the same name.")
    types["target"] = Parameter.Type.NAME
    for step in steps:
        for name in _SLOT.findall(json.dumps([step.summary, step.query, step.parsed_body, step.expect])):
            if name not in types:
                raise ValidationError(f"A step uses {{{{{name}}}}}, which is no parameter. {nearest(name, types)}")
        for name in _SLOT.findall(f"{step.command} {step.path}"):
            if types[name] == Parameter.Type.TEXT:
                raise ValidationError(f"The text {name} cannot be in a command or a path. Make it a name or a choice.")


def _fill(template: str, values: dict[str, Any], escape: Callable[[str], str] = str) -> str:
    return _SLOT.sub(lambda slot: escape(as_text(values[slot[1]])), template)


def _fill_json(template: Any, values: dict[str, Any]) -> Any:
    if isinstance(template, dict):
        return {key: _fill_json(inner, values) for key, inner in template.items()}
    if isinstance(template, list):
        return [_fill_json(inner, values) for inner in template]
    if not isinstance(template, str):
        return template
    return values[whole[1]] if (whole := _SLOT.fullmatch(template)) else _fill(template, values)
