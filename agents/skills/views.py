from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render

from agents.skills.models import Skill
from agents.skills.services import import_skill
from policies.base.errors import Conflict
from policies.base.pages import FORM, PageRequest, page, paged
from policies.roles import Role


class SkillFileForm(forms.Form):
    file = forms.FileField(label="SKILL.md")
    replace = forms.BooleanField(label="Replace a skill of the same name", required=False)


@page(Role.VIEWER)
def skills(request: PageRequest) -> HttpResponse:
    rows = Skill.objects.visible_to(request.access, request.project).defer("text").prefetch_related("agent_set")
    return render(request, "agents/skills.html", {"page": paged(request, rows)})


@page(Role.VIEWER, Skill)
def skill(request: PageRequest, skill: Skill) -> HttpResponse:
    return render(request, "agents/skill.html", {"skill": skill})


@page(Role.EDITOR, methods=FORM)
def upload(request: PageRequest) -> HttpResponse:
    form = SkillFileForm(request.POST, request.FILES) if request.method == "POST" else SkillFileForm()
    if form.is_valid():
        try:
            return redirect(import_skill(request.project, request.user, **form.cleaned_data))
        except Conflict as refusal:
            form.add_error("file", str(refusal))
        except ValidationError as refusal:
            form.add_error("file", " ".join(refusal.messages))
    intro = "The file starts with a name and a description between two lines of ---. Markdown follows."
    context = {"title": "Import a skill", "intro": intro, "form": form, "verb": "Import"}
    return render(request, "components/form_page.html", context)
