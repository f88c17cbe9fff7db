import math
from typing import Any, ClassVar

from django.core.exceptions import ValidationError
from django.db import models

from agents.models import DUTIES, Agent, between
from agents.triggers.cron import in_words, validate_cron
from incidents.sources.models import Source
from policies.base.models import Setting
from policies.roles import Role
from policies.routing.models import YEAR_IN_MINUTES, Policy
from policies.severity import Severity

USUAL_HOLD_OFF = 15


class Trigger(Setting):
    """Ties an agent to a cause. It only queues a run."""

    class When(models.TextChoices):
        INCIDENT_CREATED = "incident_created", "An incident is created"
        INCIDENT_RESOLVED = "incident_resolved", "An incident is resolved"
        INCIDENT_REOPENED = "incident_reopened", "An incident is reopened"
        INCIDENT_ESCALATED = "incident_escalated", "An incident is escalated"
        SIGNAL = "signal", "A source sends an event"
        SCHEDULE = "schedule", "On a schedule"
        TAG_CONDITION = "tag_condition", "A reading crosses a threshold"
        PATROL = "patrol", "On patrol"
        STAGE = "notification_stage", "An analysis stage is reached"
        DUTY = "duty", "Its duty comes up"

    # Which fields each kind uses. The first is required, as are those in `_ALSO_REQUIRED`; no other may be set.
    FIELDS_FOR: ClassVar[dict[str, tuple[str, ...]]] = {
        When.INCIDENT_CREATED: ("policy", "tag", "min_severity"),
        When.INCIDENT_RESOLVED: ("policy", "tag", "min_severity"),
        When.INCIDENT_REOPENED: ("policy", "tag", "min_severity"),
        When.INCIDENT_ESCALATED: ("policy", "tag", "min_severity"),
        When.SIGNAL: ("source", "new_patterns"),
        When.SCHEDULE: ("cron",),
        When.TAG_CONDITION: ("tag", "operator", "threshold", "hold_off_minutes", "source"),
        When.PATROL: ("every_minutes",),
        When.STAGE: ("policy", "stage"),
        When.DUTY: ("policy", "duty", "tag", "min_severity"),
    }
    DETAILS = tuple(dict.fromkeys(name for names in FIELDS_FOR.values() for name in names))
    TIMED = (When.SCHEDULE, When.PATROL)
    _ALSO_REQUIRED = ("operator", "threshold", "stage", "duty")

    write_role = Role.EDITOR
    part_of = ("agent", "policy", "source")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="triggers")
    when = models.CharField(max_length=24, choices=When, default=When.INCIDENT_CREATED)
    policy = models.ForeignKey(Policy, models.CASCADE, null=True, blank=True, related_name="triggers")
    tag = models.CharField(
        "tag path",
        max_length=255,
        blank=True,
        help_text="For incidents, an optional branch such as plant/tanks. For a reading, its path or service/metric.",
    )
    min_severity = models.PositiveSmallIntegerField(
        "least severity", choices=Severity, null=True, blank=True, help_text="Empty for any."
    )
    source = models.ForeignKey(Source, models.CASCADE, null=True, blank=True, related_name="triggers")
    new_patterns = models.BooleanField(
        "only new log patterns", default=False, help_text="Otherwise every event of the source starts a run."
    )
    cron = models.CharField(
        "cron line",
        max_length=255,
        blank=True,
        validators=[validate_cron],
        help_text="Five fields, in the project's time zone: 0 9 * * 1-5 is nine o'clock on weekdays.",
    )
    operator = models.CharField(
        "comparison", max_length=2, blank=True, choices=[(sign, sign) for sign in (">", ">=", "<", "<=", "==", "!=")]
    )
    threshold = models.FloatField(null=True, blank=True)
    hold_off_minutes = models.PositiveIntegerField(
        "hold-off in minutes",
        null=True,
        blank=True,
        validators=between(0, YEAR_IN_MINUTES),
        help_text=f"How long it stays quiet after firing. Empty for {USUAL_HOLD_OFF}.",
    )
    every_minutes = models.PositiveIntegerField(
        "minutes between patrols", null=True, blank=True, validators=between(1, YEAR_IN_MINUTES)
    )
    stage = models.PositiveSmallIntegerField(
        null=True,
        blank=True,
        validators=between(1, 1000),
        help_text="The analysis stage's place in the policy, from 1.",
    )
    duty = models.CharField(max_length=12, blank=True, choices=[(duty, duty.capitalize()) for duty in DUTIES])

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        match self.when:
            case self.When.SIGNAL:
                return f"Each {'new log pattern' if self.new_patterns else 'event'} of the source {self.source}"
            case self.When.SCHEDULE:
                return in_words(self.cron)
            case self.When.TAG_CONDITION:
                origin = f" in the source {self.source}" if self.source else ""
                return f"The reading {self.tag} {self.operator} {self.threshold or 0:.12g}{origin}"
            case self.When.PATROL:
                return (
                    "A patrol every minute"
                    if self.every_minutes == 1
                    else f"A patrol every {self.every_minutes} minutes"
                )
            case self.When.STAGE:
                return f"Stage {self.stage} of the policy {self.policy}"
        cause = f"The {self.duty} duty" if self.when == self.When.DUTY else self.get_when_display()
        branch = f", in {self.tag}" if self.tag else ""
        least = f", {self.get_min_severity_display().lower()} or worse" if self.min_severity else ""
        return f"{cause} under the policy {self.policy}{branch}{least}"

    def clean(self) -> None:
        super().clean()
        self.tag = self.tag.strip("/")
        if problems := self._misfits() or self._faults():
            raise ValidationError(problems)

    def covers(self, tag: str, severity: int) -> bool:
        """Whether an incident lies in the trigger's branch of the tag tree, and is grave enough."""
        in_branch = not self.tag or f"{tag.strip('/')}/".startswith(f"{self.tag}/")
        return in_branch and severity <= (self.min_severity or Severity.INFO)

    def _misfits(self) -> dict[str, str]:
        used, problems = self.FIELDS_FOR.get(self.when, ()), {}
        for name in self.DETAILS if used else ():
            column: Any = self._meta.get_field(name)
            value = getattr(self, name)
            is_set = value is not False and value not in (None, "")
            if is_set and name not in used:
                problems[name] = f"Leave this empty: the trigger “{self.get_when_display()}” does not use it."
            elif not is_set and name in used and name in (used[0], *self._ALSO_REQUIRED):
                problems[name] = f"This trigger needs its {column.verbose_name}."
        return problems

    def _faults(self) -> dict[str, str]:
        agent = getattr(self, "agent", None)  # a form may not have one yet
        if agent and agent.built_in and self.when != self.When.INCIDENT_CREATED:
            return {"when": "A built-in agent starts only when an incident is created."}
        if agent and self.duty and self.duty not in agent.duties:
            return {"duty": f"{agent} does not hold the {self.duty} duty. Add it to the agent's duties."}
        if self.threshold is not None and not math.isfinite(self.threshold):
            return {"threshold": "Give a finite number."}
        if self.stage and self.stage not in (places := self._analysis_stages()):
            hint = f"Choose from: {', '.join(map(str, places))}." if places else "Save the policy with one first."
            return {"stage": f"Stage {self.stage} of {self.policy} is not an analysis stage. {hint}"}
        return {}

    def _analysis_stages(self) -> list[int]:
        stages = self.policy.stages.all() if self.policy and self.policy.pk else []
        return [place for place, stage in enumerate(stages, 1) if stage.analysis]
