from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render

from agents import services
from agents.definition import providers_of
from agents.models import Agent
from agents.starters import STARTERS, starter
from agents.wizard.forms import Wizard
from policies.base.pages import FORM, PageRequest, button, page
from policies.roles import Role


@page(Role.EDITOR, methods=FORM)
def new_agent(request: PageRequest) -> HttpResponse:
    chosen = request.GET.get("starter")
    wizard = Wizard(request, Agent(project=request.project), starter(chosen) if chosen in STARTERS else None)
    return _step(request, wizard, starters=[starter(slug) for slug in STARTERS])


@page(Role.EDITOR, Agent, FORM)
def agent_settings(request: PageRequest, agent: Agent) -> HttpResponse:
    return _step(request, Wizard(request, agent), slug=agent.slug)


def _step(request: PageRequest, wizard: Wizard, **context: Any) -> HttpResponse:
    trouble = ""
    if "save" in request.POST and wizard.is_valid():
        is_new = not wizard.agent.pk
        try:
            agent = wizard.save()
        except (ValidationError, PermissionDenied) as refusal:
            trouble = " ".join(getattr(refusal, "messages", refusal.args))
            wizard.agent.pk = None if is_new else wizard.agent.pk
        else:
            messages.success(request, f"{agent} is saved." + ("" if is_new else " The change applies to later runs."))
            return redirect(agent)
    steps = wizard.steps()
    names = [step["name"] for step in steps]
    asked = request.POST.get("step") or request.POST.get("add") or request.GET.get("step")
    current = "capabilities" if asked == "actions" else asked if asked in names else names[0]
    # Going on, to the review or to saving, stops at the first step that needs mending.
    if current == "review" or "save" in request.POST or "next" in request.POST:
        here = names.index(request.POST["next"]) if request.POST.get("next") in names else len(names) - 1
        current = next(
            (step["name"] for step in steps[: here + 1] if step["wrong"]), names[min(here + 1, len(names) - 1)]
        )
    context |= {
        "wizard": wizard,
        "steps": steps,
        "current": current,
        "previous": names[at - 1] if (at := names.index(current)) else "",
        "trouble": trouble,
        "summary": wizard.summary() if current == "review" and wizard.is_valid() else [],
        "models": sorted({name for one in providers_of(request.project).values() for name in one.models_served}),
    }
    return render(request, "agents/wizard.html", context)


@button(Role.EDITOR, Agent)
def switch(request: PageRequest, agent: Agent) -> None:
    services.switch(agent, request.user, on=request.POST.get("to") == "on")
