from django.contrib import messages
from django.utils import timezone

from incidents.pipeline import services
from incidents.pipeline.models import PipelineRule
from incidents.pipeline.preview import preview
from policies.base.pages import PageRequest, button
from policies.roles import Role


@button(Role.EDITOR, PipelineRule)
def remove(request: PageRequest, rule: PipelineRule) -> None:
    services.undo(rule, request.user)
    messages.success(request, f"The rule is gone: {rule.sentence}.")


@button(Role.ADMIN, PipelineRule)
def try_out(request: PageRequest, rule: PipelineRule) -> None:
    found = preview(rule, timezone.now())
    messages.info(request, f"{found} For example: {found.examples[0]}" if found.examples else str(found))
