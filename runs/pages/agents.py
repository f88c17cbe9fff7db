from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from agents.definition import definitions_of
from agents.models import Agent
from incidents.models import Incident
from policies.base.errors import Conflict
from policies.base.pages import FORM, PageRequest, button, page, paged
from policies.roles import Role
from runs import services
from runs.admission.admit import why_no_runs
from runs.admission.budgets import Ledger
from runs.deleting import delete_agent
from runs.models import Run
from runs.statistics.charts import chart
from runs.statistics.figures import RANGES, USUAL_RANGE, budgets_of, figures_of


@page(Role.VIEWER)
def agents(request: PageRequest) -> HttpResponse:
    definitions, ledger = definitions_of(request.project), Ledger(request.project, timezone.now())
    rows = (
        Agent.objects.visible_to(request.access, request.project)
        .prefetch_related("triggers")
        .order_by("-built_in", "slug")
    )
    cards = [(agent, found, budgets_of(ledger, found)[:1]) for agent in rows if (found := definitions.get(agent.pk))]
    return render(request, "runs/agents.html", {"cards": cards, "no_runs": why_no_runs(request.project)})


@page(Role.VIEWER, Agent)
def agent(request: PageRequest, agent: Agent) -> HttpResponse:
    show = asked if (asked := request.GET.get("show", "")) in RANGES else USUAL_RANGE
    figures = figures_of(agent, show)
    history = agent.runs.history().order_by("-created_at").prefetch_related("incident")
    context = {
        "agent": agent,
        "definition": definitions_of(request.project)[agent.pk],
        "figures": figures,
        "charts": [
            chart("Runs", figures.periods, "started", "skipped"),
            chart("Outcomes", figures.periods, "completed", "degraded", "failed"),
            chart("Tokens", figures.periods, "tokens"),
        ],
        "show": show,
        "tabs": list(RANGES),
        "page": paged(request, history, 20),
        "incidents": Incident.objects.visible_to(request.access, request.project)[:20],
        "may_edit": request.access.allows(Role.EDITOR, request.project.pk, agent),
        "no_runs": why_no_runs(request.project),
    }
    return render(request, "runs/agent.html", context)


@button(Role.EDITOR, Agent)
def test(request: PageRequest, agent: Agent) -> Run:
    chosen = forms.ModelChoiceField(Incident.objects.visible_to(request.access, request.project))
    return services.run_agent(agent, request.user, chosen.clean(request.POST.get("incident")), dry=True)


class DeleteForm(forms.Form):
    erase = forms.BooleanField(label="Also erase its runs and memories", required=False)


@page(Role.EDITOR, Agent, FORM)
def delete(request: PageRequest, agent: Agent) -> HttpResponse:
    form = DeleteForm(request.POST if request.method == "POST" else None)
    try:
        if reason := agent.why_not_delete():
            raise Conflict(reason)
        if form.is_valid():
            delete_agent(agent, request.user, erase=form.cleaned_data["erase"])
            messages.success(request, f"{agent} is deleted.")
            return redirect("agents", request.project.slug)
    except Conflict as refusal:
        messages.error(request, str(refusal))
        return redirect(agent)
    intro = "This cannot be undone. Runs under way finish. Its runs and memories stay readable unless you erase them."
    context = {"title": f"Delete {agent}", "intro": intro, "form": form, "verb": "Delete the agent", "dangerous": True}
    return render(request, "components/form_page.html", context | {"back": agent.get_absolute_url()})
