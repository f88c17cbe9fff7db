from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.models import Agent
from policies.base.models import ProjectModel
from policies.roles import Role
from runs.findings.models import Finding
from runs.models import Run


class Grade(ProjectModel):
    """What a person made of a finding. Its run keeps its transcript for as long as this stands."""

    class Verdict(models.TextChoices):
        RIGHT = "right"
        PARTLY = "partly"
        WRONG = "wrong"

    LONGEST_CAUSE = 4000
    write_role = Role.CONTRIBUTOR

    finding = models.OneToOneField(Finding, models.CASCADE, related_name="grade")
    verdict = models.CharField(max_length=8, choices=Verdict)
    true_cause = models.TextField(blank=True, max_length=LONGEST_CAUSE)
    graded_by = models.CharField(max_length=150)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_verdict_display()}, says {self.graded_by}"


class Backtest(ProjectModel):
    """A change to an agent, tried on past incidents before it is saved."""

    read_role = write_role = Role.EDITOR

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="backtests")
    before: Any = models.JSONField(help_text="The prompt, provider, model and skills that the agent had.")
    after: Any = models.JSONField(help_text="Those that were tried.")
    started_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    saved_at = models.DateTimeField(null=True, help_text="When the change was saved to the agent.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Backtest {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("backtest", args=[self.project.slug, self.pk])

    @property
    def change(self) -> dict[str, Any]:
        return {name: value for name, value in self.after.items() if value != self.before[name]}


class Replay(models.Model):
    """One past run, done again. It keeps what the dry run gave, as that is purged within the hour."""

    backtest = models.ForeignKey(Backtest, models.CASCADE, related_name="replays")
    original = models.ForeignKey(Run, models.CASCADE, related_name="+")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="+")
    status = models.CharField(max_length=20, choices=Run.Status, default=Run.Status.QUEUED)
    reason = models.TextField(blank=True)
    answer = models.TextField(blank=True)
    evidence = models.JSONField(default=list)
    turns = models.PositiveSmallIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)
    not_recorded = models.PositiveIntegerField(default=0, help_text="Calls that could not go back in time.")

    class Meta:
        ordering = ["pk"]

    @property
    def is_live(self) -> bool:
        return self.status == Run.Status.QUEUED
