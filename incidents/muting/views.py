from datetime import timedelta
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from incidents.models import Incident
from incidents.muting import services
from incidents.muting.models import Mute
from incidents.sources.models import Source
from policies import configuration
from policies.base.forms import SettingForm, field_for
from policies.base.pages import FORM, PageRequest, button, page
from policies.models import Project
from policies.roles import Role


class MuteForm(SettingForm):
    class Meta:
        model = Mute
        fields = ["labels", "source", "until", "reason"]
        widgets = {"until": forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")}

    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.project = project
        fields: Any = self.fields
        fields["labels"] = field_for(Mute._meta.get_field("labels"))
        fields["source"].queryset, fields["source"].empty_label = Source.objects.filter(project=project), "Any source"
        fields["until"].help_text = f"In the project's time zone, {project.time_zone}."


@page(Role.VIEWER)
def mutes(request: PageRequest) -> HttpResponse:
    active = Mute.objects.visible_to(request.access, request.project).filter(until__gt=timezone.now())
    return render(request, "incidents/mutes.html", {"mutes": active.select_related("source").order_by("until")})


@page(Role.CONTRIBUTOR, methods=FORM)
def new_mute(request: PageRequest) -> HttpResponse:
    return _mute_form(request, None)


@page(Role.CONTRIBUTOR, Incident, FORM)
def mute_incident(request: PageRequest, incident: Incident) -> HttpResponse:
    return _mute_form(request, incident)


@button(Role.CONTRIBUTOR, Mute)
def end_mute(request: PageRequest, mute: Mute) -> None:
    configuration.delete(mute, request.user)


def _mute_form(request: PageRequest, incident: Incident | None) -> HttpResponse:
    initial = {
        "until": timezone.now() + timedelta(hours=2),
        "labels": services.labels_for(incident) if incident else {},
    }
    form = MuteForm(request.project, request.POST or None, initial=initial)
    if form.is_valid():
        services.start(form.instance, request.user, incident)
        return redirect(incident) if incident else redirect("mutes", request.project.slug)
    intro = "Muted alerts are still listed, but do not open, reopen or escalate an incident."
    if incident and incident.status == Incident.Status.OPEN:
        intro += f" This also acknowledges incident #{incident.pk}, which ends its stages."
    context = {"title": "Mute alerts", "intro": intro, "form": form, "verb": "Mute"}
    return render(request, "components/form_page.html", context)
