from django.contrib import messages
from django.urls import path

from agents.pipeline import services
from approvals.models import Approval
from policies.base.pages import PageRequest, button
from policies.roles import Role


@button(Role.EDITOR, Approval)
def undo(request: PageRequest, approval: Approval) -> None:
    services.undo(approval, request.user)
    messages.success(request, "The rule is undone.")


pages = [path("approvals/<int:pk>/undo/", undo, name="pipeline_rule_undo")]
