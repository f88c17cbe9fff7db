from typing import Any

from incidents.models import Incident
from policies.base.pages import PageRequest
from policies.base.panels import panel
from runs.duties.handover import after, assigned
from runs.duties.models import Duty


@panel("incident", 40, "runs/duties.html")
def duties(request: PageRequest, incident: Incident) -> dict[str, Any] | None:
    reached = list(incident.duties.select_related("run").defer("run__definition", "run__placeholders"))
    if not reached:
        return None
    last = reached[-1]
    under_way = last.status == Duty.Status.UNDER_WAY
    again = last if last.status == Duty.Status.STOPPED else reached[0]
    return {
        "reached": reached,
        "ahead": assigned(request.project, incident, after(last.name)),
        "under_way": under_way,
        "again": None if under_way or incident.is_resolved else again,
    }
