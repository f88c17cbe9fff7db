from typing import Any

from django.utils import timezone

from agents.models import Agent
from agents.triggers.models import Trigger
from policies.base.pages import PageRequest
from policies.base.panels import panel
from runs.admission.models import Usage
from runs.admission.usage import month_of
from runs.models import Run
from runs.triggers.firing import why_dropped
from runs.triggers.standing import standing_trigger


@panel("agent", 10, "runs/triggers.html")
def triggers(request: PageRequest, agent: Agent) -> dict[str, Any]:
    found = list(agent.triggers.select_related("policy", "source", "state"))
    month = Usage.objects.filter(project=request.project, month=month_of(request.project, timezone.now()))
    usage = month.filter(agent_slug=agent.slug, kind=Run.Kind.AGENT).first()
    return {
        "agent": agent,
        "trigger_rows": [(trigger, _why_idle(trigger)) for trigger in found],
        "policies": sorted({str(trigger.policy) for trigger in found if trigger.policy}),
        "standing": standing_trigger(found),
        "dropped": usage.dropped if usage else 0,
        "why_dropped": why_dropped(),
        "may_edit_triggers": request.access.allows(Trigger.write_role, request.project.pk, agent),
    }


def _why_idle(trigger: Trigger) -> str:
    if trigger.policy and not trigger.policy.enabled:
        return "The policy is switched off."
    if trigger.source and not trigger.source.enabled:
        return "The source is switched off."
    if trigger.duty and trigger.duty not in trigger.agent.duties:
        return "The agent no longer holds this duty."
    return ""
