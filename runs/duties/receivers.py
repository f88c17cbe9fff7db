from typing import Any

from django.dispatch import receiver

from agents.tools.verdicts import verdict_given
from approvals.models import Approval
from approvals.signals import approval_finished
from incidents.signals import Change, incidents_changed
from policies.models import Project
from runs.duties.handover import begin
from runs.duties.models import Duty
from runs.duties.outcomes import conclude
from runs.models import Run
from runs.signals import run_ended


@receiver(incidents_changed)
def begin_duties(project: Project, changes: list[Change], **_: Any) -> None:
    begin(project, changes)


@receiver(verdict_given)
def record_verdict(run_id: int, verdict: str, reason: str, **_: Any) -> None:
    Duty.objects.filter(run=run_id, status=Duty.Status.UNDER_WAY).update(verdict=verdict, reason=reason)


@receiver(run_ended)
def conclude_with_run(run: Run, **_: Any) -> None:
    if run.purpose.startswith("duty:"):
        conclude(run)


@receiver(approval_finished)
def conclude_with_runbook(approval: Approval, **_: Any) -> None:
    if run := Run.objects.filter(pk=approval.run_id or 0, purpose="duty:execute").first():
        conclude(run)
