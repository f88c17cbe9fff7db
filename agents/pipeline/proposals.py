"""A pipeline rule that an agent proposes. Undoing it is deleting the rule."""

from typing import Any

from django.core.exceptions import ValidationError

from agents.models import Agent
from approvals import services
from approvals.kinds import Kind
from approvals.models import Approval
from approvals.trust import PipelineMode
from incidents.formats.values import digest
from incidents.models import Incident
from incidents.pipeline.models import PipelineRule
from incidents.sources.models import Source
from policies import configuration
from policies.base.db import lock
from policies.models import Project

KIND = "pipeline_rule"
MOST_WAITING = 5  # of one agent, so that a confused model cannot flood the approvers


def rule_of(project_id: int, payload: dict[str, Any]) -> PipelineRule:
    """Its slug comes from what it does, so that the same rule is never made twice."""
    fields = payload["rule"]
    slug = f"{fields['action']}-{digest([fields['source_id'], fields['kind'], fields['contains'].lower()])[:10]}"
    return PipelineRule(project_id=project_id, slug=slug, **fields)


def why_not(project_id: int, payload: dict[str, Any]) -> str:
    rule = rule_of(project_id, payload)
    if not Source.objects.filter(pk=rule.source_id).exists():
        return "The source has been deleted."
    if PipelineRule.objects.filter(project=project_id, slug=rule.slug).exists():
        return "The source has that rule already."
    try:
        rule.clean()
    except ValidationError as error:
        return " ".join(error.messages)
    return ""


def why_not_again(project_id: int, payload: dict[str, Any]) -> str:
    pending = Approval.objects.filter(project=project_id, kind=KIND, status=Approval.Status.PENDING)
    waiting = list(pending.values_list("payload", flat=True))
    if rule_of(project_id, payload).slug in {rule_of(project_id, other).slug for other in waiting}:
        return "That rule is waiting for approval already."
    if sum(other["agent"] == payload["agent"] for other in waiting) >= MOST_WAITING:
        return f"{MOST_WAITING} of your rules are waiting for approval, which is the limit."
    return ""


def file(project: Project, payload: dict[str, Any], incident: Incident | None, run_id: int, by: str) -> Approval | None:
    lock("admission", project.pk)
    if why_not(project.pk, payload) or why_not_again(project.pk, payload):  # another call may have got here first
        return None
    rule = rule_of(project.pk, payload)
    return services.propose(
        project,
        kind=KIND,
        title=f"{rule.sentence} in {rule.source}",
        payload=payload | {"slug": rule.slug},
        details=payload["preview"],
        incident=incident,
        run_id=run_id,
        proposed_by=by,
        # The mode is read now, and not from what the run froze.
        automatic=Agent.objects.filter(pk=payload["agent"], pipeline_mode=PipelineMode.AUTO_APPLY).exists(),
        reason="The agent's pipeline mode is auto-apply.",
    )


def rule_made_by(approval: Approval) -> PipelineRule | None:
    if approval.kind != KIND or approval.outcome != Approval.Outcome.SUCCEEDED:
        return None
    return PipelineRule.objects.filter(project=approval.project_id, slug=approval.payload["slug"]).first()


def _check(approval: Approval) -> str:
    return why_not(approval.project_id, approval.payload)


def _apply(approval: Approval) -> str:
    rule = rule_of(approval.project_id, approval.payload)
    rule.proposed_by = approval.proposed_by
    with configuration.changing(rule, approval.proposed_by if approval.automatic else approval.decided_by):
        rule.save()
    return f"The rule {rule.slug} was added to the source {rule.source}."


kinds = [Kind(KIND, check=_check, apply=_apply, template="agents/pipeline_rule.html")]
