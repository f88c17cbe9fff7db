from django.contrib import messages
from django.utils import timezone

from incidents.pipeline.models import PipelineRule
from incidents.pipeline.preview import preview
from policies import configuration
from policies.base.pages import PageRequest, button
from policies.roles import Role


@button(Role.ADMIN, PipelineRule)
def remove(request: PageRequest, rule: PipelineRule) -> None:
    configuration.delete(rule, request.user)
    messages.success(request, f"The rule is gone: {rule.sentence}.")


@button(Role.ADMIN, PipelineRule)
def try_out(request: PageRequest, rule: PipelineRule) -> None:
    found = preview(rule, timezone.now())
    messages.info(request, f"{found} For example: {found.examples[0]}" if found.examples else str(found))
