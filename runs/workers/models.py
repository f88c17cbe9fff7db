from datetime import timedelta

from django.db import models
from django.utils import timezone

BEAT = timedelta(seconds=5)
KINDS = ("runner", "clock")


class Worker(models.Model):
    """The heartbeat of one runner or clock."""

    name = models.CharField(max_length=255, unique=True, help_text="Also the name of its django-q2 queue.")
    kind = models.CharField(max_length=8)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @property
    def is_alive(self) -> bool:
        return timezone.now() - self.seen_at < 4 * BEAT
