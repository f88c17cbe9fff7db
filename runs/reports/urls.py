from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path, reverse

from policies.base.pages import MenuItem, PageRequest, button, page, paged
from policies.roles import Role
from runs.findings.display import shown
from runs.findings.models import Finding
from runs.reports.models import Report


@page(Role.VIEWER)
def reports(request: PageRequest) -> HttpResponse:
    rows = Report.objects.visible_to(request.access, request.project)
    return render(request, "approvals/reports.html", {"page": paged(request, rows)})


@page(Role.VIEWER, Report)
def report(request: PageRequest, report: Report) -> HttpResponse:
    finding = Finding.objects.filter(run=report.run_id).first() if report.run_id else None
    answer = shown(report.text, finding.evidence if finding else [], "report")
    return render(request, "approvals/report.html", {"report": report, "answer": answer})


@button(Role.EDITOR, Report)
def delete(request: PageRequest, report: Report) -> str:
    report.delete()
    return reverse("reports", args=[request.project.slug])


pages = [
    path("reports/", reports, name="reports"),
    path("reports/<int:pk>/", report, name="report"),
    path("reports/<int:pk>/delete/", delete, name="delete_report"),
]
menu = [MenuItem(36, "Reports", "reports")]
