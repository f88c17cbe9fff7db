from typing import Any

from django.conf import settings
from django.contrib.auth.models import Permission
from django.core.exceptions import PermissionDenied
from django.db import models
from django.urls import reverse
from django.utils import timezone

from approvals.models import Approval
from approvals.runbooks.steps import Phase, RunbookStep, check_together
from approvals.targets.models import Target
from approvals.trust import Risk
from policies.access import Access
from policies.base.models import Grant, NamedSetting, ProjectModel, permission_id
from policies.roles import Role

KIND = "runbook"


class Runbook(NamedSetting):
    grantable = True
    admin_fields = ("risk", "targets", "editors")

    description = models.TextField(blank=True, max_length=1000, help_text="When to use it. Agents are shown this.")
    enabled = models.BooleanField(default=True)
    risk = models.CharField(
        max_length=8, choices=Risk, default=Risk.HIGH, help_text="Medium and high always ask, unless overridden."
    )
    targets = models.ManyToManyField(Target, blank=True, help_text="Where it may run. With none it always asks.")
    editors = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        through="RunbookGrant",
        blank=True,
        related_name="+",
        help_text="Members who may edit this one runbook, whatever their role.",
    )
    version = models.PositiveIntegerField(default=1, editable=False)

    def get_absolute_url(self) -> str:
        return reverse("runbook", args=[self.project.slug, self.slug])

    def ordered_steps(self) -> list[RunbookStep]:
        return sorted(self.steps.select_related("connection"), key=lambda step: Phase.values.index(step.phase))

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: Access | None) -> None:
        check_together(list(self.parameters.filter()), self.ordered_steps())
        if access and not access.has(Role.ADMIN, self.project_id) and _connections(after) - _connections(before):
            raise PermissionDenied("Only an admin may give a runbook another connection.")
        # Counted here, where a runbook and its parts are one change.
        if before and any(after[name] != before[name] for name in after if name != "editors"):
            Runbook.objects.filter(pk=self.pk).update(version=models.F("version") + 1)
            self.refresh_from_db(fields=["version"])


def _connections(snapshot: dict[str, Any]) -> set[str]:
    return {step["connection"] for step in snapshot.get("steps", []) if step["connection"]}


def may_change_runbook() -> int | None:
    return permission_id("approvals", "change_runbook")


class RunbookGrant(Grant):
    content_object = models.ForeignKey(Runbook, models.CASCADE)
    permission = models.ForeignKey(Permission, models.CASCADE, default=may_change_runbook)


class Suggestion(ProjectModel):
    """A run's choice of runbook, until the run has answered. A run that never answers proposes nothing."""

    run_id = models.PositiveBigIntegerField(unique=True)
    plan: Any = models.JSONField()
    reason = models.TextField()


class Attempt(models.Model):
    """One step of an execution. It is saved before anything is sent, and a step that has one is never sent again."""

    class State(models.TextChoices):
        RUNNING = "running"
        WAITING = "waiting"
        SUCCEEDED = "succeeded"
        FAILED = "failed"
        UNKNOWN = "unknown"

    approval = models.ForeignKey(Approval, models.CASCADE, related_name="attempts", db_index=False)
    position = models.PositiveSmallIntegerField(help_text="Its place in the plan's steps, from 0.")
    state = models.CharField(max_length=12, choices=State, default=State.RUNNING)
    note = models.TextField(blank=True, help_text="What happened, in a sentence.")
    output = models.TextField(blank=True, help_text="Without credentials and card numbers.")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["approval", "position"], name="one_attempt_a_step")]
