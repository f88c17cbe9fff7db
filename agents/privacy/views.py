from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from agents.models import Agent
from agents.privacy.forms import PreviewForm
from agents.privacy.preview import levels_of, preview
from policies.base.errors import Conflict
from policies.base.pages import FORM, PageRequest, page
from policies.roles import Role


@page(Role.VIEWER, Agent, FORM)
@never_cache
def agent_privacy(request: PageRequest, agent: Agent) -> HttpResponse:
    form = PreviewForm(request.POST or None, auto_id="privacy_%s")
    context: dict[str, Any] = {"agent": agent, "levels": levels_of(agent), "form": form}
    if form.is_valid():
        try:
            context["seen"] = preview(agent, form.cleaned_data["text"])
        except Conflict as refusal:
            form.add_error("text", str(refusal))
    return render(request, "agents/privacy.html", context)
