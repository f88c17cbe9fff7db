from django.contrib import messages
from django.urls import path

from agents.pipeline.proposals import rule_made_by
from approvals.models import Approval
from incidents.pipeline import services
from policies.base.errors import Conflict
from policies.base.pages import PageRequest, button
from policies.roles import Role


@button(Role.EDITOR, Approval)
def undo(request: PageRequest, approval: Approval) -> None:
    if not (rule := rule_made_by(approval)):
        raise Conflict("There is no rule in force to undo.")
    services.undo(rule, request.user)
    messages.success(request, "The rule is undone.")


pages = [path("approvals/<int:pk>/undo/", undo, name="approval_undo")]
