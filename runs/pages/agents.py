from django.http import HttpResponse
from django.shortcuts import render

from agents.definition import definitions_of
from agents.models import Agent
from policies.base.pages import PageRequest, page, paged
from policies.roles import Role
from runs.admission.admit import why_no_runs


@page(Role.VIEWER)
def agents(request: PageRequest) -> HttpResponse:
    definitions = definitions_of(request.project)
    rows = Agent.objects.visible_to(request.access, request.project).prefetch_related("triggers")
    cards = [(agent, definitions[agent.pk]) for agent in rows if agent.pk in definitions]
    return render(request, "runs/agents.html", {"cards": cards, "no_runs": why_no_runs(request.project)})


@page(Role.VIEWER, Agent)
def agent(request: PageRequest, agent: Agent) -> HttpResponse:
    context = {
        "agent": agent,
        "definition": definitions_of(request.project)[agent.pk],
        "triggers": agent.triggers.select_related("policy"),
        "page": paged(request, agent.runs.history().prefetch_related("incident"), 20),
        "may_edit": request.access.allows(Role.EDITOR, request.project.pk, agent),
        "no_runs": why_no_runs(request.project),
    }
    return render(request, "runs/agent.html", context)
