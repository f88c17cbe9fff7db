from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import render

from policies.base.pages import PageRequest, page, paged, searched
from policies.models import AuditEntry
from policies.roles import Role

_SHOWN = {
    "all": Q(),
    "runs": Q(action="AI_AGENT_RUN"),
    "configuration": Q(action="CONFIG_CHANGE"),
    "members": Q(action="MEMBERSHIP_CHANGE"),
    "decisions": ~Q(action__in=["AI_AGENT_RUN", "CONFIG_CHANGE", "MEMBERSHIP_CHANGE"]),
}


@page(Role.ADMIN)
def audit_log(request: PageRequest) -> HttpResponse:
    show = request.GET.get("show", "all")
    rows = AuditEntry.objects.visible_to(request.access, request.project).filter(_SHOWN.get(show, Q()))
    rows = searched(request, rows, "actor", "action", "subject")
    return render(request, "policies/audit.html", {"page": paged(request, rows), "show": show, "tabs": list(_SHOWN)})
