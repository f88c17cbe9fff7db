from django.contrib.auth.models import User

from incidents.pipeline.models import PipelineRule
from policies import configuration
from policies.access import Access
from policies.roles import Role


def undo(rule: PipelineRule, user: User) -> None:
    """Deletes a rule. Whoever may approve an agent's rule may also take it back."""
    Access(user).require(Role.EDITOR if rule.proposed_by else Role.ADMIN, rule.project_id)
    configuration.delete(rule, user)
