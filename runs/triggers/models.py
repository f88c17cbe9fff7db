"""What triggers remember. It is no `Setting`, so changing it starts no new revision."""

from django.db import models

from agents.triggers.models import Trigger


class TriggerState(models.Model):
    trigger = models.OneToOneField(Trigger, models.CASCADE, related_name="state")
    basis = models.TextField(help_text="The settings that this state is for. It starts afresh when they change.")
    due_at = models.DateTimeField(null=True, db_index=True, help_text="A schedule's or a patrol's next firing.")
    armed = models.BooleanField(default=True, help_text="The reading has been on the quiet side since the last firing.")
    read_at = models.DateTimeField(null=True, help_text="The time of the latest reading.")
    fired_at = models.DateTimeField(null=True)
    learn_before = models.DateTimeField(null=True, help_text="Log lines before this are still to be learnt.")
    learnt = models.PositiveIntegerField(default=0, help_text="How many stored log lines it has read.")


class SeenPattern(models.Model):
    state = models.ForeignKey(TriggerState, models.CASCADE, db_index=False)
    digest = models.CharField(max_length=32)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["state", "digest"], name="one_row_a_pattern")]
