from django.http import HttpResponse
from django.shortcuts import render

from policies.base.pages import PageRequest, button, page, paged, searched
from policies.roles import Role
from runs import services
from runs.findings.citations import cited_evidence
from runs.findings.display import shown
from runs.findings.models import Finding
from runs.models import Run


@page(Role.VIEWER)
def runs(request: PageRequest) -> HttpResponse:
    rows = Run.objects.visible_to(request.access, request.project).history().prefetch_related("incident")
    if (status := request.GET.get("status", "")) in Run.Status.values:
        rows = rows.filter(status=status)
    rows = searched(request, rows, "agent_slug", "incident__title")
    return render(request, "runs/runs.html", {"page": paged(request, rows), "statuses": Run.Status.choices})


@page(Role.VIEWER, Run)
def run(request: PageRequest, run: Run) -> HttpResponse:
    steps = list(run.steps.all())
    finding = Finding.objects.filter(run=run).first()
    evidence = (
        finding.evidence if finding else cited_evidence(run.answer, {step.label: step for step in steps if step.label})
    )
    masked: dict[str, int] = {}
    for step in steps:
        for kind, count in step.detail.get("masked", {}).items():
            masked[kind] = masked.get(kind, 0) + count
    context = {
        "run": run,
        "steps": steps,
        "finding": finding,
        "answer": shown(run.answer, evidence, "answer"),
        "masked": masked,
        "outputs": [output.item for output in run.outputs.prefetch_related("item") if output.item],
    }
    return render(request, "runs/run.html", context)


@button(Role.CONTRIBUTOR, Run)
def cancel(request: PageRequest, run: Run) -> None:
    services.cancel(run, request.user)
