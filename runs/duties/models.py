from django.db import models

from agents.models import DUTIES
from incidents.models import Incident
from policies.base.models import ProjectModel
from policies.roles import Role
from runs.models import Run


class Duty(ProjectModel):
    """One duty that has come up on one incident. Change it under the project's "incidents" lock."""

    class Status(models.TextChoices):
        UNDER_WAY = "under_way", "Under way"
        DONE = "done"
        STOPPED = "stopped"

    write_role = Role.CONTRIBUTOR

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="duties", db_index=False)
    name = models.CharField(max_length=12, choices=[(duty, duty.capitalize()) for duty in DUTIES])
    agent_name = models.CharField(max_length=255)
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="duty")
    status = models.CharField(max_length=12, choices=Status, default=Status.UNDER_WAY)
    verdict = models.CharField(
        max_length=12, blank=True, help_text="A severity or noise; how the runbook ended; resolve or escalate."
    )
    reason = models.TextField(blank=True, help_text="The agent's reason for its verdict.")
    outcome = models.TextField(blank=True, help_text="What came of the duty, or why it stopped.")
    attempts = models.PositiveIntegerField(default=0)
    resumes = models.BooleanField(default=False, help_text="It goes on by itself if the incident reopens or escalates.")

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "duties"
        constraints = [models.UniqueConstraint(fields=["incident", "name"], name="one_row_a_duty")]

    def __str__(self) -> str:
        return f"{self.get_name_display()} of incident #{self.incident_id}"

    def stop(self, why: str, *, resumes: bool = False) -> None:
        self.status, self.outcome, self.resumes = self.Status.STOPPED, why, resumes
