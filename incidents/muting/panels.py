from typing import Any

from django.utils import timezone

from incidents.models import Incident
from incidents.muting.models import mute_for
from policies.base.pages import PageRequest
from policies.base.panels import panel


@panel("incident_side", 20, "incidents/mute_panel.html")
def muting(request: PageRequest, incident: Incident) -> dict[str, Any] | None:
    alert = incident.alerts.first()
    return {"mute": mute_for(request.project, alert.source_id, alert, timezone.now())} if alert else None
