from django.contrib import messages
from django.core.exceptions import ValidationError
from django.urls import path

from approvals.overrides.models import Override
from approvals.runbooks.models import Runbook
from policies import configuration
from policies.base.pages import PageRequest, button
from policies.base.text import storable
from policies.roles import Role


@button(Role.ADMIN)
def add(request: PageRequest) -> None:
    slug, _, role = storable(request.POST.get("pair", "")).partition("/")
    runbook = Runbook.objects.visible_to(request.access, request.project).filter(slug=slug).first()
    if runbook is None:
        raise ValidationError("Choose a runbook and a role.")
    override = Override(project=request.project, runbook=runbook, target_role=role)
    with configuration.changing(override, request.user):
        override.full_clean()
        override.save()
    messages.success(request, f"Agents in the mode by trust now run {override} without asking, on live targets.")


@button(Role.ADMIN, Override)
def revoke(request: PageRequest, override: Override) -> None:
    configuration.delete(override, request.user)


pages = [
    path("overrides/add/", add, name="add_override"),
    path("overrides/<int:pk>/revoke/", revoke, name="revoke_override"),
]
