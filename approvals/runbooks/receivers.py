from typing import Any

from django.dispatch import receiver

from approvals.models import Approval
from approvals.runbooks.models import KIND
from approvals.signals import approval_finished
from incidents.lifecycle import changing


@receiver(approval_finished)
def escalate_a_failure(approval: Approval, **_: Any) -> None:
    went_wrong = approval.outcome in (Approval.Outcome.FAILED, Approval.Outcome.UNKNOWN)
    if approval.kind == KIND and went_wrong and (incident := approval.incident):
        with changing(incident, "Firstwatch") as changes:
            if not incident.is_resolved:
                changes.escalate(incident, f"Escalated: the runbook {approval.payload['name']} did not succeed.")
