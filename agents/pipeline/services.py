from django.contrib.auth.models import User
from django.db import transaction

from agents.pipeline.proposals import KIND
from approvals import notices
from approvals.models import Approval
from incidents.pipeline.models import PipelineRule
from policies import configuration
from policies.base.errors import Conflict


@transaction.atomic
def undo(approval: Approval, user: User) -> None:
    """Whoever may approve a rule may take it back, although only an admin can otherwise delete one."""
    applied = approval.kind == KIND and approval.outcome == Approval.Outcome.SUCCEEDED
    rules = PipelineRule.objects.filter(project=approval.project_id)
    if not applied or not (rule := rules.filter(slug=approval.payload["slug"]).first()):
        raise Conflict("There is no rule in force to undo.")
    configuration.delete(rule, user)
    notices.log(approval, str(user), "Undone")
