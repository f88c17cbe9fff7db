"""News for the apps above. Each signal is sent inside the transaction that made the change."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.db import models
from django.dispatch import Signal

if TYPE_CHECKING:
    from incidents.models import Incident


class What(models.TextChoices):
    CREATED = "created"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"
    REOPENED = "reopened"
    ESCALATED = "escalated"


@dataclass(frozen=True)
class Change:
    incident: "Incident"
    what: What


# project, changes: list[Change]
incidents_changed = Signal()
# project, alerts: list[Alert], those that have just begun to fire or have ended; no repeats, and none that is muted
alerts_changed = Signal()
# source, events: list[Event], the log lines, readings and changes just stored
events_stored = Signal()
