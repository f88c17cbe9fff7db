from django.core.exceptions import ValidationError
from django.db import models

from policies.base.models import Setting
from policies.roles import Role


class Call(Setting):
    """One edge of the call graph, along which the brief follows a symptom to its cause."""

    write_role = Role.EDITOR

    caller = models.CharField(max_length=255, help_text="A service, named as in its logs and metrics.")
    callee = models.CharField(max_length=255, help_text="A service that it depends on.")

    class Meta:
        ordering = ["caller", "callee"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "caller", "callee"],
                name="incidents_call_once",
                violation_error_message="This call is listed already.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.caller} → {self.callee}"

    def clean(self) -> None:
        super().clean()
        if self.caller and self.caller == self.callee:
            raise ValidationError({"callee": "Name a service other than the caller."})
