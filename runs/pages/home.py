from django.http import HttpResponse
from django.shortcuts import render

from agents.definition import providers_of
from incidents.models import Incident
from incidents.sources.models import Source
from policies.base.pages import PageRequest, page
from policies.roles import Role
from runs.admission.admit import why_no_runs
from runs.models import Run


@page(Role.VIEWER)
def home(request: PageRequest) -> HttpResponse:
    access, project = request.access, request.project
    incidents = Incident.objects.visible_to(access, project)
    context = {
        "incidents": incidents.filter(status__in=["open", "acknowledged"]).order_by("severity", "-pk")[:10],
        "runs": Run.objects.visible_to(access, project).history().prefetch_related("incident")[:8],
        "first_source": None if incidents.exists() else Source.objects.visible_to(access, project).first(),
        "has_provider": bool(providers_of(project)),
        "no_runs": why_no_runs(project),
    }
    return render(request, "runs/home.html", context)
