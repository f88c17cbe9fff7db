from typing import Any

from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone

from incidents.models import Alert
from incidents.muting.models import Mute
from policies.base.db import lock


@receiver([post_save, post_delete], sender=Mute)
def review_muted_alerts(instance: Mute, created: bool = False, **_: Any) -> None:
    """When a mute is changed or ended early, the clock files the muted alerts anew."""
    if not created and instance.until > (now := timezone.now()):
        lock("incidents", instance.project_id)
        Alert.objects.filter(muted_until__gt=now, project=instance.project_id).update(muted_until=now)
