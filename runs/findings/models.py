from django.db import models
from django.utils import timezone

from agents.models import Agent
from incidents.models import Incident
from policies.base.models import ProjectModel
from runs.models import Run


class Finding(ProjectModel):
    """What a run concluded, or a brief that stands in for that. It keeps its evidence after the transcript expires."""

    class Confidence(models.TextChoices):
        CONFIRMED = "confirmed"
        LIKELY = "likely"
        INCONCLUSIVE = "inconclusive"

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    incident = models.ForeignKey(Incident, models.CASCADE, null=True, related_name="findings")
    run = models.OneToOneField(Run, models.SET_NULL, null=True, related_name="finding")
    author = models.CharField(max_length=255)
    by_model = models.BooleanField(default=True)
    published = models.BooleanField(default=False, help_text="Shown on its incident.")
    text = models.TextField()
    confidence = models.CharField(max_length=12, choices=Confidence, blank=True)
    doubt = models.TextField(blank=True, help_text="Why it is not grounded, if it is not.")
    evidence = models.JSONField(default=list, help_text="What it cites: label, name, text and quotes.")
    brief = models.JSONField(default=dict, help_text="The brief's text and data.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Finding by {self.author}"


class WantedBrief(models.Model):
    """An incident for which no model is going to answer soon."""

    incident = models.ForeignKey(Incident, models.CASCADE)
    agent = models.ForeignKey(Agent, models.CASCADE, db_index=False)
    why = models.TextField()
