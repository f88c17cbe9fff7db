from datetime import timedelta

from django.db import models
from django.utils import timezone

BEAT = timedelta(seconds=5)
KINDS = ("runner", "clock")


class WorkerQuerySet(models.QuerySet["Worker"]):
    def kinds_alive(self) -> dict[str, bool]:
        alive = set(self.filter(seen_at__gt=timezone.now() - 4 * BEAT).values_list("kind", flat=True))
        return {kind: kind in alive for kind in KINDS}


class Worker(models.Model):
    """The heartbeat of one runner or clock."""

    name = models.CharField(max_length=255, unique=True, help_text="Also the name of its django-q2 queue.")
    kind = models.CharField(max_length=8)
    seen_at = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
