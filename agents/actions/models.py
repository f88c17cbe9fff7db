from django.db import models

from agents.models import Agent
from policies.base.models import Setting
from policies.roles import Role


class Action(Setting):
    """Something that follows an agent's answer."""

    class Type(models.TextChoices):
        ANNOTATE = "annotate", "Annotate the incident"

    write_role = Role.EDITOR
    part_of = ("agent",)

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="actions")
    type = models.CharField(max_length=24, choices=Type, default=Type.ANNOTATE)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_type_display()
