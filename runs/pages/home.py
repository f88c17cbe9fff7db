from datetime import timedelta
from typing import Any

from django.db.models import BooleanField, ExpressionWrapper, OuterRef, Q, Subquery
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from agents.definition import providers_of
from agents.triggers.models import Trigger
from incidents.models import Alert, Incident, Task
from incidents.sources.models import Source
from policies.base.pages import PageRequest, page
from policies.models import Project
from policies.roles import Role
from runs.admission.admit import why_no_runs
from runs.findings.models import Finding
from runs.models import Run

MOST_ROWS = 10


@page(Role.VIEWER)
def home(request: PageRequest) -> HttpResponse:
    access, project = request.access, request.project
    active = Incident.objects.visible_to(access, project).filter(status__in=["open", "acknowledged"])
    runs = list(Run.objects.visible_to(access, project).history().prefetch_related("incident")[:MOST_ROWS])
    mine = Task.objects.visible_to(access, project).filter(assignee=request.user).exclude(status=Task.Status.DONE)
    context = {
        "incidents": _worst_with_causes(active),
        "active": active.count(),
        "tasks": mine.select_related("assignee")[:MOST_ROWS],
        "runs": runs,
        "first_steps": _first_steps(project),
        "unanswered": _unanswered(runs),
        "no_runs": why_no_runs(project),
    }
    return render(request, "runs/home.html", context)


def _worst_with_causes(incidents: Any) -> Any:
    """A model's answer counts only if it is grounded, since a list has no room for the warning."""
    sound = Finding.objects.filter(Q(doubt="") | Q(by_model=False), incident=OuterRef("pk"), published=True)
    leading = sound.order_by("-by_model", ExpressionWrapper(Q(author="Triage"), BooleanField()), "-pk")
    # Chosen first, or a storm's every incident would have its cause looked up before the sorting.
    worst = Incident.objects.filter(pk__in=incidents.order_by("severity", "-pk").values("pk")[:MOST_ROWS])
    return (
        worst.annotate(cause=Subquery(leading.values("text")[:1]))
        .select_related("assignee")
        .order_by("severity", "-pk")
    )


def _unanswered(latest: list[Run]) -> Run | None:
    """The latest run to have tried a provider, if that was lately and the provider gave no reply."""
    for run in latest:
        if run.turns:
            return None
        failed = run.status in (Run.Status.DEGRADED, Run.Status.FAILED) and run.reason.startswith("The provider")
        if failed and run.created_at > timezone.now() - timedelta(days=1):
            return run
    return None


def _first_steps(project: Project) -> dict[str, Any]:
    """How far the project has come on the way to a first investigated alert. Empty once it is there."""
    if Finding.objects.filter(project=project, by_model=True, published=True).exists():
        return {}
    return {
        "source": Source.objects.filter(project=project).first(),
        "alert": Alert.objects.filter(project=project).exists(),
        "provider": bool(providers_of(project)),
        "trigger": Trigger.objects.filter(project=project).exists(),
    }
