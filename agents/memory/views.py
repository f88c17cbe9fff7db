from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from agents.memory import services
from agents.memory.models import PARTS, Memory
from agents.memory.search import search
from policies.base.forms import LinesField
from policies.base.pages import FORM, PageRequest, button, page, paged
from policies.roles import Role


class MemoryForm(forms.ModelForm):
    services = LinesField(widget=forms.Textarea({"rows": 2}), required=False, help_text="One a line.")

    class Meta:
        model = Memory
        fields = PARTS
        widgets = dict.fromkeys(["symptoms", "cause", "ruled_out", "fix"], forms.Textarea({"rows": 3}))


@page(Role.VIEWER)
def memories(request: PageRequest) -> HttpResponse:
    text = request.GET.get("search", "")
    rows = search(request.project, text, 50) if text else Memory.objects.visible_to(request.access, request.project)
    return render(request, "agents/memories.html", {"page": paged(request, rows), "search": text})


@page(Role.VIEWER, Memory)
def memory(request: PageRequest, memory: Memory) -> HttpResponse:
    return render(request, "agents/memory.html", {"memory": memory})


@page(Role.CONTRIBUTOR, Memory, FORM)
def correct(request: PageRequest, memory: Memory) -> HttpResponse:
    form = MemoryForm(request.POST or None, instance=memory)
    if form.is_valid():
        try:
            return redirect(services.correct(memory, request.user, **form.cleaned_data))
        except ValidationError as refusal:
            form.add_error(None, refusal)
    return render(request, "components/form_page.html", {"title": "Correct the memory", "form": form})


@button(Role.CONTRIBUTOR, Memory)
def mark(request: PageRequest, memory: Memory) -> Memory:
    return services.correct(memory, request.user, wrong=request.POST.get("wrong") != "no")


@button(Role.CONTRIBUTOR, Memory)
def delete(request: PageRequest, memory: Memory) -> str:
    services.delete(memory, request.user)
    messages.success(request, "The memory is deleted.")
    return reverse("memories", args=[request.project.slug])
