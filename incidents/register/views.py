from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone

from incidents.register import standing
from incidents.register.forms import ImportForm
from incidents.register.importing import import_records
from incidents.register.models import KINDS
from policies.base.errors import Conflict
from policies.base.pages import FORM, PageRequest, page
from policies.roles import Role


@page(Role.CONTRIBUTOR)
def register(request: PageRequest) -> HttpResponse:
    project = request.project
    tallies = standing.tallies(project, timezone.localdate())
    context = {
        "kinds": [
            (tally, reverse(f"admin:incidents_{KINDS[tally.name]._meta.model_name}_changelist")) for tally in tallies
        ],
        "is_empty": not any(tally.total for tally in tallies),
        "frameworks": standing.progress(project),
        "risks": standing.standing_risks(project)[:5],
    }
    return render(request, "incidents/register.html", context)


@page(Role.EDITOR, methods=FORM)
def upload(request: PageRequest) -> HttpResponse:
    form = ImportForm(request.POST, request.FILES) if request.method == "POST" else ImportForm()
    faults = []
    if form.is_valid():
        try:
            done = import_records(request.project, request.user, **form.cleaned_data)
        except ValidationError as refusal:
            faults = refusal.messages
        except Conflict as refusal:
            faults = [str(refusal)]
        else:
            counts = f"{done.added} added, {done.changed} changed, {done.unchanged} unchanged"
            messages.success(request, f"Imported {form.cleaned_data['kind']}: {counts}.")
            if done.ignored_columns:
                messages.warning(request, f"These columns were left out: {', '.join(done.ignored_columns[:20])}.")
            return redirect("register", request.project.slug)
    return render(request, "incidents/register_import.html", {"form": form, "faults": faults})
