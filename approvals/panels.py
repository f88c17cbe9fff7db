from typing import Any

from approvals.cards import cards
from approvals.models import Approval
from incidents.models import Incident
from policies.base.pages import PageRequest
from policies.base.panels import panel
from policies.models import Project


@panel("home", 10, "approvals/home.html")
def waiting(request: PageRequest, project: Project) -> dict[str, Any] | None:
    found = Approval.objects.visible_to(request.access, project).waiting().select_related("incident")
    return {"rows": rows} if (rows := list(found[:10])) else None


@panel("incident", 10, "approvals/panel.html")
def proposals(request: PageRequest, incident: Incident) -> dict[str, Any] | None:
    return cards(incident.approvals.all())
