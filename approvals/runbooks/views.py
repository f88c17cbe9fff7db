from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from approvals.models import Approval
from approvals.overrides.gate import earned_overrides
from approvals.runbooks.models import KIND, Runbook
from approvals.targets.models import Target
from policies.base.pages import PageRequest, page, paged
from policies.roles import Role


@page(Role.VIEWER)
def runbooks(request: PageRequest) -> HttpResponse:
    context = {
        "runbooks": Runbook.objects.visible_to(request.access, request.project),
        "targets": Target.objects.visible_to(request.access, request.project),
    }
    return render(request, "approvals/runbooks.html", context)


@page(Role.VIEWER, Runbook)
def runbook(request: PageRequest, runbook: Runbook) -> HttpResponse:
    return render(
        request, "approvals/runbook.html", {"runbook": runbook, "page": _history(request, runbook_id=runbook.pk)}
    )


@page(Role.VIEWER, Target)
def target(request: PageRequest, target: Target) -> HttpResponse:
    context = {"target": target, "earned": earned_overrides(target), "page": _history(request, target__id=target.pk)}
    return render(request, "approvals/target.html", context)


def _history(request: PageRequest, **in_plan: int) -> Any:
    rows = Approval.objects.visible_to(request.access, request.project).filter(kind=KIND).select_related("incident")
    return paged(request, rows.filter(**{f"payload__{key}": value for key, value in in_plan.items()}), 20)
