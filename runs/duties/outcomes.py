"""What comes of a duty once its run has ended, and with it any runbook that the run suggested."""

from approvals.models import Approval
from incidents.lifecycle import Changes, changing
from incidents.models import Alert, Incident
from policies.base.db import lock
from policies.severity import Severity
from runs.duties.handover import after, assigned, hand_over
from runs.duties.models import Duty
from runs.models import Run

NOISE = "noise"
_DIAGNOSES = {
    "confirmed": "It confirmed the cause.",
    "likely": "It found a likely cause.",
    "inconclusive": "It could not find the cause.",
}
_WENT_WRONG = ("failed", "unknown")


def conclude(run: Run) -> None:
    """Hold the project's "admission" lock."""
    lock("incidents", run.project_id)
    duty = Duty.objects.filter(run=run, status=Duty.Status.UNDER_WAY).select_related("incident__project").first()
    approval = Approval.objects.filter(run_id=run.pk, kind="runbook").first()
    if duty is None or run.ended_at is None or (approval and approval.finished_at is None):
        return
    incident = duty.incident
    with changing(incident, duty.agent_name) as changes:
        duty.status = Duty.Status.DONE
        if approval:
            _executed(duty, approval)
        elif run.status != Run.Status.COMPLETED:
            # A flapping alarm gets its duties once more, and not at every flap.
            cut_short = run.status == Run.Status.SKIPPED and incident.is_resolved and duty.attempts < 2
            duty.stop(f"Its run ended as {run.get_status_display().lower()}. {run.reason}".strip(), resumes=cut_short)
        else:
            _ANSWERED[duty.name](duty, changes)
        duty.save()
        changes.log(incident, f"{duty.get_name_display()} {duty.get_status_display().lower()}. {duty.outcome}")
    if duty.status == Duty.Status.DONE and duty.verdict != NOISE:
        for trigger in assigned(incident.project, incident, after(duty.name))[:1]:
            hand_over(trigger, incident)


def _triaged(duty: Duty, changes: Changes) -> None:
    if duty.verdict == NOISE:
        # It stays open: words planted in an alert must not be able to stop a page.
        duty.outcome = f"Called noise, so no other duty follows. {duty.reason}"
    elif duty.verdict:
        duty.outcome = f"The severity is {duty.verdict}. {duty.reason}"
        if (severity := Severity[duty.verdict.upper()]) != duty.incident.severity:
            changes.set_severity(duty.incident, severity)
    else:
        duty.outcome = "It gave no verdict, so the severity stands."


def _diagnosed(duty: Duty, changes: Changes) -> None:
    finding = getattr(duty.run, "finding", None)
    duty.outcome = _DIAGNOSES.get(finding.confidence if finding else "", "It gave its finding.")


def _passed(duty: Duty, changes: Changes) -> None:
    duty.outcome = "It suggested no runbook."


def _executed(duty: Duty, approval: Approval) -> None:
    duty.verdict = approval.outcome or approval.status
    if approval.outcome in ("succeeded", *_WENT_WRONG):
        duty.outcome = f"{approval.title}: {approval.outcome}. {approval.result}".strip()
    else:
        duty.stop(f"{approval.title}: {approval.status}, so nothing ran.")


def _reviewed(duty: Duty, changes: Changes) -> None:
    incident = duty.incident
    executed = incident.duties.filter(name="execute").values_list("verdict", flat=True).first()
    objection = _why_not_resolve(incident, executed) if duty.verdict == "resolve" else ""
    if not duty.verdict:
        duty.stop("It gave no verdict.")
    elif incident.is_resolved:
        duty.outcome = f"The incident had resolved already. The verdict was to {duty.verdict}. {duty.reason}"
    elif duty.verdict == "resolve" and not objection:
        duty.outcome = f"It resolved the incident. {duty.reason}"
        changes.resolve(incident, "Resolved on review.")
    else:
        duty.verdict = "escalate"
        duty.outcome = (
            f"It wanted to resolve, but {objection}. Escalated." if objection else f"Escalated. {duty.reason}"
        )
        if executed not in _WENT_WRONG:  # the runbook's failure has escalated it already
            changes.escalate(incident, "Escalated on review.")


def _why_not_resolve(incident: Incident, executed: str | None) -> str:
    """A model's word alone closes no incident whose alarm still sounds."""
    if executed in _WENT_WRONG:
        return "the runbook did not succeed"
    if executed != "succeeded" and incident.alerts.filter(status=Alert.Status.FIRING).exists():
        return "no runbook ran and an alert is still firing"
    return ""


_ANSWERED = {"triage": _triaged, "diagnose": _diagnosed, "execute": _passed, "review": _reviewed}
