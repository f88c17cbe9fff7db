from django.shortcuts import get_object_or_404
from django.urls import path

from agents.models import Agent
from policies.base.pages import PageRequest, button
from policies.roles import Role
from runs import services
from runs.models import Run


@button(Role.CONTRIBUTOR)
def run_now(request: PageRequest) -> Run:
    agents = Agent.objects.visible_to(request.access, request.project)
    return services.run_agent(get_object_or_404(agents, slug=request.POST.get("agent", "")), request.user, None)


pages = [path("run-now/", run_now, name="run_now")]
