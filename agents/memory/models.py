from django.db import models
from django.urls import reverse
from django.utils import timezone

from agents.models import Agent
from incidents.models import Incident
from incidents.register.words import LONGEST_WORD
from policies.base.fields import TextListField
from policies.base.models import ProjectModel
from policies.base.text import shorten
from policies.roles import Role

LONGEST_PART = 2000
MOST_SERVICES = 20
PARTS = ["symptoms", "cause", "confidence", "ruled_out", "fix", "services"]


class Memory(ProjectModel):
    """The one conclusion that a run kept. Change it through `services`, which keeps its words in step."""

    class Confidence(models.TextChoices):
        CONFIRMED = "confirmed"
        LIKELY = "likely"
        INCONCLUSIVE = "inconclusive"

    write_role = Role.CONTRIBUTOR

    agent = models.ForeignKey(Agent, models.SET_NULL, null=True, editable=False)
    agent_slug = models.CharField(max_length=64, editable=False, help_text="Outlives the agent.")
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, editable=False, related_name="memories")
    run_id = models.PositiveBigIntegerField(unique=True, null=True, editable=False)

    symptoms = models.TextField(max_length=LONGEST_PART)
    cause = models.TextField(max_length=LONGEST_PART)
    confidence = models.CharField(max_length=12, choices=Confidence)
    ruled_out = models.TextField(max_length=LONGEST_PART, blank=True)
    fix = models.TextField(max_length=LONGEST_PART, blank=True)
    services = TextListField()

    wrong = models.BooleanField(default=False, help_text="One that is marked wrong is never offered to an agent.")
    corrected_by = models.CharField(max_length=255, blank=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    known_at = models.DateTimeField(default=timezone.now, editable=False, help_text="When it was kept or corrected.")

    class Meta:
        ordering = ["-pk"]
        verbose_name_plural = "memories"

    def __str__(self) -> str:
        return f"Memory: {shorten(self.cause, 80)}"

    def get_absolute_url(self) -> str:
        return reverse("memory", args=[self.project.slug, self.pk])


class MemoryWord(models.Model):
    """The search index: a row for each word of each memory."""

    project = models.ForeignKey("policies.Project", models.CASCADE, db_index=False)
    memory = models.ForeignKey(Memory, models.CASCADE, related_name="words")
    word = models.CharField(max_length=LONGEST_WORD)

    class Meta:
        indexes = [models.Index(fields=["project", "word", "memory"])]
