from typing import Any

from django import forms

from agents.models import Agent
from agents.providers.models import Provider
from agents.skills.models import Skill
from runs.backtests import services
from runs.models import Run

MOST_OFFERED = 40


class BacktestForm(forms.Form):
    prompt = forms.CharField(widget=forms.Textarea({"rows": 12}), max_length=16384)
    provider = forms.TypedChoiceField(required=False, empty_value=None)
    model = forms.CharField(required=False, max_length=255, help_text="Empty for the provider's default.")
    skills = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    runs = forms.TypedMultipleChoiceField(
        label="Past incidents",
        coerce=int,
        widget=forms.CheckboxSelectMultiple,
        help_text=f"Up to {services.MOST_RUNS}. Each is a dry run, whose tokens count against the budgets.",
    )

    def __init__(self, agent: Agent, data: Any, initial: dict[str, Any]) -> None:
        self.offered = {run.pk: run for run in services.replayable(agent)[:MOST_OFFERED]}
        super().__init__(data, initial={"runs": list(self.offered)[: services.USUAL_RUNS]} | initial)
        fields: Any = self.fields
        providers = Provider.objects.filter(project=agent.project)
        fields["provider"].choices = [("", "The project's default"), *((one.slug, str(one)) for one in providers)]
        fields["skills"].choices = [(one.slug, str(one)) for one in Skill.objects.filter(project=agent.project)]
        fields["runs"].choices = [(pk, _label(run)) for pk, run in self.offered.items()]
        if not fields["skills"].choices:
            del fields["skills"]

    def clean_prompt(self) -> str:
        """A browser's line ends, and the trimming of the last, are no change."""
        typed, was = self.cleaned_data["prompt"].replace("\r\n", "\n"), self.initial["prompt"]
        return was if typed == was.replace("\r\n", "\n").strip() else typed

    def clean_runs(self) -> list[Run]:
        return [self.offered[pk] for pk in self.cleaned_data["runs"]]


def _label(run: Run) -> str:
    grade = getattr(run.finding, "grade", None)
    return f"{run.incident} (run {run.pk}{f', graded {grade.verdict}' if grade else ''})"
