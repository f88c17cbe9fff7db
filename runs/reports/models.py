from django.db import models
from django.urls import reverse
from django.utils import timezone

from incidents.models import Incident
from policies.base.models import ProjectModel
from policies.roles import Role
from runs.models import Run


class Report(ProjectModel):
    """What an agent wrote, kept apart from any timeline."""

    write_role = Role.EDITOR

    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="reports")
    incident = models.ForeignKey(Incident, models.SET_NULL, null=True, related_name="reports")
    title = models.CharField(max_length=255)
    author = models.CharField(max_length=255)
    text = models.TextField()
    doubt = models.TextField(blank=True, help_text="Why its run's answer is not grounded, if it is not.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.project.slug, self.pk])
