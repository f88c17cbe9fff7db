from typing import Any

from django import forms
from django.contrib.auth.models import User

from incidents.models import Incident, Task
from policies.models import Project


class Assignable(forms.ModelForm):
    def __init__(self, project: Project, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.instance.project = project
        assignee: Any = self.fields["assignee"]
        assignee.queryset, assignee.empty_label = User.objects.filter(member__project=project), "Nobody"


class IncidentForm(Assignable):
    class Meta:
        model = Incident
        fields = ["title", "severity", "assignee"]


class TaskForm(Assignable):
    class Meta:
        model = Task
        fields = ["title", "description", "status", "assignee", "due"]
        widgets = {"due": forms.DateInput({"type": "date"}, "%Y-%m-%d"), "description": forms.Textarea({"rows": 6})}
