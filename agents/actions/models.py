from typing import ClassVar

from django.core.exceptions import ValidationError
from django.db import models

from agents.models import Agent
from policies.base.models import Setting
from policies.channels.models import Channel, Roster
from policies.roles import Role


class Action(Setting):
    """Something that follows an agent's answer."""

    class Type(models.TextChoices):
        ANNOTATE = "annotate", "Annotate the incident"
        CREATE_TASK = "create_task", "Create a task"
        NOTIFY = "notify", "Notify a channel"
        EMAIL = "email", "E-mail a roster"
        SAVE_REPORT = "save_report", "Save a report"
        ENRICH = "enrich", "Enrich the pending notification"

    FIELDS_FOR: ClassVar[dict[str, tuple[str, ...]]] = {
        Type.ANNOTATE: (),
        Type.CREATE_TASK: ("title",),
        Type.NOTIFY: ("channel", "title"),
        Type.EMAIL: ("roster", "title"),
        Type.SAVE_REPORT: ("title",),
        Type.ENRICH: (),
    }
    DETAILS = ("channel", "roster", "title")

    write_role = Role.EDITOR
    part_of = ("agent",)

    agent = models.ForeignKey(Agent, models.CASCADE, related_name="actions")
    type = models.CharField(max_length=24, choices=Type, default=Type.ANNOTATE)
    channel = models.ForeignKey(Channel, models.RESTRICT, null=True, blank=True, related_name="+")
    roster = models.ForeignKey(Roster, models.RESTRICT, null=True, blank=True, related_name="+")
    title = models.CharField(max_length=255, blank=True, help_text="Empty for the incident's title.")
    instruction = models.TextField(
        blank=True, max_length=4000, help_text="One more model call then writes its text. Empty to use the answer."
    )
    ask_approval = models.BooleanField(
        "ask first", default=False, help_text="The run pauses here until an editor approves."
    )

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        agent = getattr(self, "agent", None)  # a form may not have one yet
        return f"{self.get_type_display()} ({agent})" if agent else self.get_type_display()

    def clean(self) -> None:
        super().clean()
        used = self.FIELDS_FOR.get(self.type, ())
        for name in self.DETAILS:
            if getattr(self, name) and name not in used:
                raise ValidationError({name: f"Leave this empty: the action {self.type} does not use it."})
            if not getattr(self, name) and name in used and name != "title":
                raise ValidationError({name: f"The action {self.type} needs a {name}."})
