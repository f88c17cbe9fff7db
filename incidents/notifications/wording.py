"""What the messages about an incident say."""

from collections import defaultdict
from collections.abc import Iterable

from django.db.models import Window
from django.db.models.functions import RowNumber
from django.urls import reverse

from incidents.models import Alert, Incident
from incidents.signals import What

BY_AI = "Written by AI, and may be wrong:"
ALERTS_SHOWN = 3
LABELS_SHOWN = 12


def link(project_slug: str, incident: Incident) -> str:
    return reverse("incident", args=[project_slug, incident.pk])


def page_title(incident: Incident, cause: str) -> str:
    again = "" if cause == What.CREATED else f", {cause}"
    return f"[{incident.get_severity_display()}{again}] {incident}"


def marked(note: str) -> str:
    return f"{BY_AI}\n{note}" if note else ""


def firing_alerts(incident_ids: Iterable[int]) -> dict[int, str]:
    """The worst alerts of each incident, in one query."""
    firing = Alert.objects.filter(incident__in=incident_ids, status=Alert.Status.FIRING).order_by("severity", "pk")
    ranked = firing.annotate(rank=Window(RowNumber(), partition_by="incident", order_by=["severity", "pk"]))
    worst = ranked.filter(rank__lte=ALERTS_SHOWN + 1).values_list("incident", "rank", "title", "labels", "annotations")
    parts = defaultdict(list)
    for incident_id, rank, title, labels, annotations in worst:
        pairs = [f"{name}={value}" for name, value in labels.items() if name not in ("alertname", "severity")]
        lines = [title, annotations.get("description"), ", ".join(pairs[:LABELS_SHOWN])]
        parts[incident_id].append("\n".join(filter(None, lines)) if rank <= ALERTS_SHOWN else "More alerts are firing.")
    return {incident_id: "\n\n".join(alerts) for incident_id, alerts in parts.items()}
