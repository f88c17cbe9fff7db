from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from agents import built_in
from policies.models import Project


@receiver(post_save, sender=Project)
def add_built_in_agents(instance: Project, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        built_in.add_to(instance)
