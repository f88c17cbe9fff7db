from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from incidents.notifications import health, services
from incidents.notifications.models import Delivery
from policies.base.pages import PageRequest, button, page
from policies.channels.models import Channel, Roster
from policies.roles import Role
from policies.routing.models import Policy


@page(Role.VIEWER)
def notifications(request: PageRequest) -> HttpResponse:
    access, project = request.access, request.project
    context = {
        "policies": Policy.objects.visible_to(access, project).prefetch_related("stages__roster", "stages__channel"),
        "silent": health.silent_policies(project),
        "channels": health.channels(project),
        "rosters": Roster.objects.visible_to(access, project).prefetch_related("members"),
        "deliveries": Delivery.objects.visible_to(access, project).filter(digest=None).defer("text")[:30],
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "incidents/notifications.html", context)


@button(Role.ADMIN, Channel)
def test_channel(request: PageRequest, channel: Channel) -> None:
    _tell(request, services.send_test(channel, request.user))


@button(Role.EDITOR, Roster)
def test_roster(request: PageRequest, roster: Roster) -> None:
    _tell(request, services.send_test(roster, request.user))


def _tell(request: PageRequest, delivery: Delivery) -> None:
    if delivery.error:
        messages.error(request, f"The test did not reach {delivery.recipient}. {delivery.error}")
    else:
        messages.success(request, f"A test was sent to {delivery.recipient}.")
