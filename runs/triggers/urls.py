from django.urls import path

from agents.triggers.models import Trigger
from policies.base.pages import PageRequest, button
from policies.roles import Role
from runs import services
from runs.models import Run


@button(Role.CONTRIBUTOR, Trigger)
def run_now(request: PageRequest, trigger: Trigger) -> Run:
    return services.run_now(trigger, request.user)


pages = [path("triggers/<int:pk>/run/", run_now, name="run_trigger")]
