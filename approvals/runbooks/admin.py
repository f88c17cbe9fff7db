from typing import Any

from django.contrib import admin

from approvals.runbooks.models import Runbook
from approvals.runbooks.parameters import Parameter
from approvals.runbooks.steps import MOST_PARAMETERS, MOST_STEPS, RunbookStep, check_together
from policies.base.admin import PartFormSet, PartInline, SettingAdmin


def _kept(formset: Any) -> list[Any]:
    return [form.instance for form in formset.forms if form.cleaned_data and not form.cleaned_data.get("DELETE")]


class ParameterFormSet(PartFormSet):
    def clean(self) -> None:
        super().clean()
        self.instance.entered_parameters = None if any(self.errors) else _kept(self)


class StepFormSet(PartFormSet):
    def clean(self) -> None:
        """Saving would refuse the same, but only here can the form come back with all that was typed."""
        super().clean()
        if not any(self.errors) and (parameters := getattr(self.instance, "entered_parameters", None)) is not None:
            check_together(parameters, _kept(self))


class ParameterInline(PartInline):
    model = Parameter
    formset = ParameterFormSet
    max_num = MOST_PARAMETERS
    fields = [("name", "type"), "description", "choices", ("minimum", "maximum"), "default"]


class StepInline(PartInline):
    model = RunbookStep
    formset = StepFormSet
    max_num = MOST_STEPS
    fieldsets = [
        (None, {"fields": [("phase", "type"), "expect", ("timeout_seconds", "retry_seconds")]}),
        ("For an HTTP request", {"fields": [("connection", "method"), "path", ("query", "body")]}),
        ("For an SSH command", {"fields": ["command"]}),
        ("For a manual step", {"fields": ["instructions"]}),
    ]


@admin.register(Runbook)
class RunbookAdmin(SettingAdmin):
    list_display = ["slug", "name", "risk", "enabled", "version", "project"]
    list_filter = ["risk", "enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "description", "enabled"]}),
        ("Permissions", {"fields": ["risk", "targets", "editors"]}),
    ]
    inlines = [ParameterInline, StepInline]
