from django.db import models

from approvals.runbooks.models import Runbook
from policies.base.models import Setting, validate_slug


class Override(Setting):
    """A runbook that passes the trust table without asking, on the live targets of one role."""

    runbook = models.ForeignKey(Runbook, models.CASCADE, related_name="overrides")
    target_role = models.CharField(max_length=64, validators=[validate_slug])

    class Meta:
        ordering = ["runbook__slug", "target_role"]
        constraints = [
            models.UniqueConstraint(
                fields=["runbook", "target_role"],
                name="one_override_a_pair",
                violation_error_message="That override exists already.",
            )
        ]

    def __str__(self) -> str:
        return f"{self.runbook} on {self.target_role}"
