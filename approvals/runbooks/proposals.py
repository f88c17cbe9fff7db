from approvals.kinds import Kind
from approvals.models import Approval
from approvals.overrides.gate import why_unasked
from approvals.runbooks import plans
from approvals.runbooks.execution import execute
from approvals.runbooks.models import KIND


def check(approval: Approval) -> str:
    plan = dict(approval.payload)
    modes = plan.pop("agent")
    if stale := plans.why_stale(plan):
        return stale
    if approval.automatic and not why_unasked(plan, **modes):
        return "It would now need approval: its target is no longer live, or its override was revoked."
    return ""


kinds = [Kind(KIND, check, execute=execute, resumes=True, needs_open_incident=True, template="approvals/plan.html")]
