from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from agents.models import Agent
from agents.providers.models import Provider
from runs.endings import wake_queue


@receiver(post_save, sender=Agent)
@receiver(post_save, sender=Provider)
def reconsider_waiting_runs(instance: Agent | Provider, created: bool, **_: Any) -> None:
    """A limit may have been raised."""
    if not created:
        wake_queue(instance.project_id)
