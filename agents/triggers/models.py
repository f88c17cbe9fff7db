from django.core.exceptions import ValidationError
from django.db import models

from agents.models import Agent
from policies.base.models import Setting
from policies.roles import Role
from policies.routing.models import Policy


class Trigger(Setting):
    """Ties an agent to a cause. It only queues a run."""

    class When(models.TextChoices):
        INCIDENT_CREATED = "incident_created", "An incident is created"

    write_role = Role.EDITOR
    part_of = ("agent", "policy")

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="triggers")
    when = models.CharField(max_length=24, choices=When, default=When.INCIDENT_CREATED)
    policy = models.ForeignKey(Policy, models.CASCADE, null=True, blank=True, related_name="triggers")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.get_when_display()} under the policy {self.policy}"

    def clean(self) -> None:
        super().clean()
        if not self.policy:
            raise ValidationError({"policy": "This trigger needs a policy."})
