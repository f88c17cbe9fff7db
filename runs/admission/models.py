from django.db import models

from policies.base.models import ProjectModel


class Spend(ProjectModel):
    """One window of one budget: the tokens spent in it, and those that runs still hold."""

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    key = models.CharField(max_length=100)
    ends_at = models.DateTimeField()
    tokens = models.BigIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "ends_at", "key"], name="one_row_a_window")]


class Usage(ProjectModel):
    """One agent's month. It outlives the runs and the agent."""

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    month = models.DateField()
    agent_slug = models.CharField(max_length=64)
    kind = models.CharField(max_length=8)
    runs = models.PositiveIntegerField(default=0)
    metered = models.PositiveIntegerField(default=0)
    dropped = models.PositiveIntegerField(default=0, help_text="Firings beyond the limit on triggered runs.")
    tokens = models.PositiveBigIntegerField(default=0)
    cost = models.FloatField(default=0)

    class Meta:
        ordering = ["-month", "kind", "agent_slug"]
        constraints = [
            models.UniqueConstraint(fields=["project", "month", "agent_slug", "kind"], name="one_row_a_month")
        ]
