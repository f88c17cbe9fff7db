from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from incidents.forms import TaskForm
from incidents.models import Task
from policies.base.pages import FORM, PageRequest, button, page, paged
from policies.roles import Role
from runs.admission.admit import why_no_runs
from runs.findings.display import shown
from runs.findings.models import Finding
from runs.models import Run
from runs.questions import services
from runs.questions.answers import Item, items_in, lookups_of
from runs.questions.models import LONGEST_GOAL, Insight, Question

PAGE = 20


class AskForm(forms.Form):
    goal = forms.CharField(
        label="What do you want to know?",
        max_length=LONGEST_GOAL,
        widget=forms.Textarea({"rows": 3, "placeholder": "Which NIS2 controls are not implemented?"}),
    )
    type = forms.ChoiceField(choices=Question.Type.choices, widget=forms.Select({"aria-label": "Type"}))


class ItemsForm(forms.Form):
    """A tick and a title for each item of an answer."""

    def __init__(self, items: list[Item], data: Any) -> None:
        super().__init__(data)
        self.items = items
        for at, item in enumerate(items):
            tick, title = {"aria-label": f"Include item {at + 1}"}, {"aria-label": f"Title {at + 1}", "class": "main"}
            self.fields[f"take{at}"] = forms.BooleanField(
                required=False, initial=True, widget=forms.CheckboxInput(tick)
            )
            self.fields[f"title{at}"] = forms.CharField(
                required=False, max_length=255, initial=item.title, widget=forms.TextInput(title)
            )

    def rows(self) -> list[tuple[Any, Any]]:
        return [(self[f"take{at}"], self[f"title{at}"]) for at in range(len(self.items))]

    def chosen(self) -> list[Item]:
        said = self.cleaned_data
        taken = [(at, item) for at, item in enumerate(self.items) if said[f"take{at}"]]
        return [Item(said.get(f"title{at}") or item.title, item.description) for at, item in taken]

    def clean(self) -> None:
        if not self.chosen():
            raise forms.ValidationError("Tick at least one item.")


@page(Role.CONTRIBUTOR, methods=FORM)
def questions(request: PageRequest) -> HttpResponse:
    form = AskForm(request.POST or None)
    if form.is_valid():
        asked = services.ask(request.project, request.user, **form.cleaned_data)
        if asked.status != Run.Status.SKIPPED:
            return redirect(asked)
        form.add_error(None, asked.reason)
    rows = Question.objects.visible_to(request.access, request.project).select_related("started_by")
    history = paged(request, rows.defer("definition", "placeholders", "answer"), PAGE)
    context = {"form": form, "page": history, "is_live": any(row.is_live for row in history)}
    return render(request, "runs/questions.html", context | {"why_not": why_no_runs(request.project)})


@page(Role.CONTRIBUTOR, Question)
def question(request: PageRequest, question: Question) -> HttpResponse:
    finding = Finding.objects.filter(run=question).first()
    made = [output.item for output in question.outputs.prefetch_related("item")]
    context = {
        "question": question,
        "answer": shown(question.answer, finding.evidence if finding else [], "answer"),
        "has_list": bool(items_in(question.answer)),
        "lookups": lookups_of(question),
        "insight": next((item for item in made if isinstance(item, Insight)), None),
        "tasks": [item for item in made if isinstance(item, Task)],
        "form": AskForm(initial={"goal": question.subject, "type": question.type}),
    }
    return render(request, "runs/question.html", context)


@button(Role.CONTRIBUTOR, Question)
def save_insight(request: PageRequest, question: Question) -> Question:
    services.save_insight(question, request.user)
    messages.success(request, "Saved as an insight.")
    return question


@page(Role.CONTRIBUTOR, Question, FORM)
def new_task(request: PageRequest, question: Question) -> HttpResponse:
    if question.is_live or not question.answer:
        return redirect(question)
    form = TaskForm(request.project, request.POST or None, initial={"description": services.description_from(question)})
    if form.is_valid():
        return redirect(services.create_task(question, **form.cleaned_data))
    context = {"title": f"New task from question {question.pk}", "form": form, "verb": "Create the task"}
    return render(request, "components/form_page.html", context)


@page(Role.EDITOR, Question, FORM)
def new_tasks(request: PageRequest, question: Question) -> HttpResponse:
    if question.is_live or not (items := items_in(question.answer)):
        return redirect(question)
    form = ItemsForm(items, request.POST if request.method == "POST" else None)
    if form.is_valid():
        count = len(services.create_tasks(question, form.chosen()))
        messages.success(request, f"Created {count} task{'s' * (count > 1)}.")
        return redirect(question)
    return render(request, "runs/question_tasks.html", {"question": question, "form": form})


@page(Role.CONTRIBUTOR)
def insights(request: PageRequest) -> HttpResponse:
    rows = Insight.objects.visible_to(request.access, request.project)
    return render(request, "runs/insights.html", {"page": paged(request, rows, PAGE)})


@button(Role.CONTRIBUTOR, Insight)
def delete_insight(request: PageRequest, insight: Insight) -> None:
    insight.delete()
