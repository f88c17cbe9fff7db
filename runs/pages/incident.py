"""An incident's page, which draws on every app."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agents.models import Agent
from incidents.models import Incident
from policies.base.pages import PageRequest, button, page
from policies.roles import Role
from runs import services
from runs.admission.admit import why_no_runs
from runs.briefs.panels import opening_of
from runs.findings.display import shown
from runs.findings.models import Finding
from runs.models import Run

MOST_ROWS = 200


@page(Role.VIEWER, Incident)
def incident(request: PageRequest, incident: Incident) -> HttpResponse:
    runs = list(incident.runs.history()[:20])
    findings = _latest_of_each_author(incident)
    context = {
        "incident": incident,
        "findings": [(finding, shown(opening_of(finding), finding.evidence, f"f{finding.pk}")) for finding in findings],
        "runs": runs,
        "live": any(run.is_live for run in runs) or incident.duties.filter(status="under_way").exists(),
        "alerts": incident.alerts.select_related("source").order_by("status", "severity", "-pk")[:MOST_ROWS],
        "alert_count": incident.alerts.count(),
        "waiting": incident.approvals.waiting().count(),
        "timeline": list(incident.timeline.order_by("-pk")[:MOST_ROWS])[::-1],
        "tasks": incident.tasks.select_related("assignee"),
        "agents": Agent.objects.visible_to(request.access, request.project).filter(enabled=True),
        "no_runs": why_no_runs(request.project),
    }
    return render(request, "runs/incident.html", context)


def _latest_of_each_author(incident: Incident) -> list[Finding]:
    """Grounded answers first. The brief stands in only while no model has answered."""
    latest: dict[str, Finding] = {}
    for finding in incident.findings.filter(published=True)[:20]:
        latest.setdefault(finding.author, finding)
    by_model = [finding for finding in latest.values() if finding.by_model]
    return sorted(by_model or latest.values(), key=lambda finding: (bool(finding.doubt), finding.author == "Triage"))


@button(Role.CONTRIBUTOR, Incident)
def run_agent(request: PageRequest, incident: Incident) -> Run | None:
    agents = Agent.objects.visible_to(request.access, request.project)
    agent = get_object_or_404(agents, slug=request.POST.get("agent", ""))
    if dry := "test" in request.POST:
        request.access.require(Role.EDITOR, request.project.pk, agent)
    run = services.run_agent(agent, request.user, incident, dry=dry)
    return run if dry or not run.is_live else None
