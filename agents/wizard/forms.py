"""One form for an agent and its parts, shown a step at a time. Nothing is kept between steps but the form itself."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.db.models import Model
from django.utils.text import slugify

from agents.actions.models import Action
from agents.models import MOST_ACTIONS, Agent
from agents.triggers.models import Trigger
from incidents.connections.models import Connection
from policies import configuration
from policies.base.forms import PartFormSet, SettingForm, field_for
from policies.base.models import ProjectModel
from policies.base.pages import PageRequest
from policies.roles import Role


@dataclass(frozen=True)
class Step:
    name: str
    purpose: str
    groups: dict[str, list[str]]
    parts: str = ""


STEPS = [
    Step(
        "instructions",
        "What the agent is for. The prompt is all that it needs.",
        {"": ["name", "slug", "description", "prompt", "enabled"]},
    ),
    Step(
        "model",
        "Which model it uses, and how much. The defaults suit most agents.",
        {
            "Model": ["provider", "model", "temperature", "max_reply_tokens", "reasoning"],
            "Limits of a run": ["max_turns", "max_seconds", "max_tokens"],
            "How often": ["max_concurrent", "when_full", "max_wait_seconds", "rate_runs", "rate_minutes"],
            "Budget": ["budget_tokens", "budget_hours", "monthly_tokens"],
            "Privacy": ["privacy_input", "privacy_output"],
        },
    ),
    Step(
        "capabilities",
        "What it can read, and what becomes of its answer.",
        {
            "Tools": ["sources", "connections", "regions", "runbooks", "lookups", "skills"],
            "What it may change": ["runbook_mode", "trust", "pipeline_mode", "service_account", "duties"],
        },
        "actions",
    ),
    Step(
        "memory",
        "What it is told of the past before it starts.",
        {
            "Memory": ["memory_keep", "memory_search"],
            "Context": ["related_items", "related_look_back", "related_unit", "detection_items"],
        },
    ),
    Step("triggers", "When it starts by itself.", {}, "triggers"),
    Step("review", "Nothing has been created yet. All that is not listed is at its default.", {}),
]


def _form_field(column: Any, **options: Any) -> forms.Field | None:
    if column.many_to_many:
        options["widget"] = forms.CheckboxSelectMultiple
    return field_for(column) or column.formfield(**options)


class InProject(SettingForm):
    def __init__(self, *args: Any, project: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, forms.ModelChoiceField) and issubclass(field.queryset.model, ProjectModel):  # type: ignore[union-attr]
                field.queryset = field.queryset.filter(project=project)  # type: ignore[union-attr]
            if isinstance(field.widget, forms.Textarea):
                field.widget.attrs["rows"] = 10 if name == "prompt" else 2


class AgentForm(InProject):
    class Meta:
        model = Agent
        fields = [name for step in STEPS for names in step.groups.values() for name in names]
        formfield_callback = _form_field

    def __init__(self, *args: Any, project: Any, is_admin: bool, **kwargs: Any) -> None:
        super().__init__(*args, project=project, **kwargs)
        self.fields["model"].widget.attrs["list"] = "models"
        for name in set(Agent.admin_fields) & set(self.fields) if not is_admin else ():
            self.fields[name].disabled, self.fields[name].help_text = True, "Only an admin can change this."
        if not Connection.objects.filter(project=project, kind="aws").exists():
            del self.fields["regions"]
        for name, words in {"provider": "The project's default", "service_account": "One of its own"}.items():
            self.fields[name].empty_label = words  # type: ignore[attr-defined]
        self.fields["provider"].help_text = ""
        if not self.instance.pk:
            self.fields["slug"].help_text += " Made from the name, if left empty."
        if self.instance.built_in:
            self.fields = {"enabled": self.fields["enabled"]}

    def clean_regions(self) -> Any:
        return self.cleaned_data["regions"] or {}


class PartForm(InProject):
    """An action or a trigger: its first field says what kind it is, and so which of the others count."""

    def __init__(self, *args: Any, offered: dict[str, Any], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if isinstance(field, forms.ModelChoiceField):  # read once for all the rows
                field.choices = offered[name] = offered.get(name) or list(iter(field.choices))  # type: ignore[arg-type]
        self.kind = next(iter(self.fields))
        if self.is_bound:
            used = self.instance.FIELDS_FOR.get(self[self.kind].data, ())
            self.data = self.data.copy()  # type: ignore[attr-defined]
            for name in set(self.instance.DETAILS) - set(used):
                self.data.pop(self.add_prefix(name), None)

    def has_changed(self) -> bool:
        return True  # a new row left at its defaults is meant as it stands


def _parts(model: type[Model], most: int) -> Any:
    options: dict[str, Any] = {
        "exclude": ["project", "agent"],
        "max_num": most,
        "formfield_callback": _form_field,
        "extra": 0,
    }
    return forms.inlineformset_factory(Agent, model, PartForm, PartFormSet, **options)


_PARTS = {"actions": _parts(Action, MOST_ACTIONS), "triggers": _parts(Trigger, 100)}


class Wizard:
    def __init__(self, request: PageRequest, agent: Agent, initial: dict[str, Any] | None = None) -> None:
        self.request, self.agent = request, agent
        data = request.POST.copy() if request.method == "POST" else None
        if data is not None and (total := f"{data.get('add')}-TOTAL_FORMS") in data and str(data[total]).isdecimal():
            kind = "type" if data["add"] == "actions" else "when"
            data[f"{data['add']}-{data[total]}-{kind}"] = _PARTS[str(data["add"])].model._meta.get_field(kind).default
            data[total] = str(int(str(data[total])) + 1)
        if data is not None and not agent.pk and not data.get("slug"):
            data["slug"] = slugify(str(data.get("name", "")))
        is_admin = request.access.has(Role.ADMIN, request.project.pk)
        self.form = AgentForm(data, instance=agent, initial=initial, project=request.project, is_admin=is_admin)
        self.parts = {
            name: formset(data, instance=agent, prefix=name, form_kwargs={"project": request.project, "offered": {}})
            for name, formset in _PARTS.items()
            if name == "triggers" or not agent.built_in
        }
        if not agent.pk:
            self.parts["actions"].extra = 1  # to annotate, as most agents do

    def steps(self) -> list[dict[str, Any]]:
        """What the page shows. Validates, if the form was sent."""
        steps = []
        for step in STEPS:
            groups = {
                title: [self.form[n] for n in names if n in self.form.fields] for title, names in step.groups.items()
            }
            groups, parts = {title: fields for title, fields in groups.items() if fields}, self.parts.get(step.parts)
            if parts is not None and parts.forms and self.request.POST.get("add") == step.parts:
                parts.forms[-1].errors.clear()  # nobody has had the chance to fill it in
            wrong = any(field.errors for fields in groups.values() for field in fields)
            wrong = wrong or (parts is not None and parts.is_bound and not parts.is_valid())
            if groups or parts is not None or (step.name == "review" and not self.agent.pk):
                steps.append(
                    {"name": step.name, "purpose": step.purpose, "groups": groups, "parts": parts, "wrong": wrong}
                )
        return steps

    def is_valid(self) -> bool:
        return self.form.is_valid() and all(formset.is_valid() for formset in self.parts.values())

    def summary(self) -> list[tuple[str, str]]:
        """What differs from a blank agent, in words."""
        blank, lines = Agent(), []
        for name, value in self.form.cleaned_data.items():
            if Agent._meta.get_field(name).many_to_many or isinstance(value, list):
                words = ", ".join(map(str, value))
            elif value != getattr(blank, name):
                display = getattr(self.agent, f"get_{name}_display", None)
                words = (
                    {True: "Yes", False: "No"}[value]
                    if isinstance(value, bool)
                    else display()
                    if display
                    else str(value)
                )
            else:
                continue
            lines += [(str(self.form[name].label), words)] if words else []
        if not any(self.form.cleaned_data.get(name) for name in ("sources", "connections", "lookups")):
            lines.append(("Reads", "Only its context. Under Capabilities you can give it sources and connections."))
        for name, formset in self.parts.items():
            kept = [str(form.instance) for form in formset if form not in formset.deleted_forms]
            lines.append((name.capitalize(), "; ".join(kept) or "None"))
        return lines

    def save(self) -> Agent:
        with configuration.changing(self.agent, self.request.user):
            self.form.save()
            for formset in self.parts.values():
                formset.save()
        return self.agent
