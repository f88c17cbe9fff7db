from typing import Any

from django.dispatch import receiver

from incidents.notifications import stages
from incidents.signals import Change, incidents_changed
from policies.models import Project


@receiver(incidents_changed)
def follow_incidents(project: Project, changes: list[Change], **_: Any) -> None:
    stages.follow(project, changes)
