import csv
from itertools import groupby

from django.http import HttpResponse
from django.shortcuts import render

from policies.base.pages import PageRequest, page
from policies.base.text import spreadsheet_text
from policies.roles import Role
from runs.admission.models import Usage
from runs.models import Run

_AMOUNTS = ("runs", "metered", "dropped", "tokens", "cost")


@page(Role.VIEWER)
def usage(request: PageRequest) -> HttpResponse:
    months = []
    for month, grouped in groupby(Usage.objects.visible_to(request.access, request.project), lambda row: row.month):
        rows = list(grouped)
        counted = [row for row in rows if row.kind != Run.Kind.DRY]
        months.append((month, rows, {name: sum(getattr(row, name) for row in counted) for name in _AMOUNTS}))
    return render(request, "runs/usage.html", {"months": months})


@page(Role.VIEWER)
def usage_csv(request: PageRequest) -> HttpResponse:
    disposition = f'attachment; filename="{request.project.slug}-usage.csv"'
    response = HttpResponse(content_type="text/csv; charset=utf-8", headers={"Content-Disposition": disposition})
    table = csv.writer(response)
    table.writerow(["month", "agent", "kind", *_AMOUNTS])
    for row in Usage.objects.visible_to(request.access, request.project):
        amounts = [round(getattr(row, name), 6) for name in _AMOUNTS]
        table.writerow([f"{row.month:%Y-%m}", spreadsheet_text(row.agent_slug), row.kind, *amounts])
    return response
