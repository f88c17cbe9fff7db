"""Whether a page would reach anybody."""

from typing import Any

from django.conf import settings
from django.db.models import OuterRef, Q, Subquery

from incidents.notifications.models import Delivery
from policies.channels.models import Channel, Roster
from policies.models import Project
from policies.routing.models import Policy


def channels(project: Project) -> Any:
    """Each has `last_error`: empty if its latest attempt went well, and None if there has been none."""
    tried = Delivery.objects.filter(channel=OuterRef("pk"), tried_at__isnull=False).order_by("-tried_at", "-pk")
    known = tried.exclude(status=Delivery.Status.SENDING, error="")
    return Channel.objects.filter(project=project).annotate(last_error=Subquery(known.values("error")[:1]))


def mail_error(project: Project) -> str:
    """Why the latest mail to a roster failed, if it did."""
    if not settings.MAIL_IS_SET_UP:
        return ""
    tried = Delivery.objects.filter(channel=None, tried_at__isnull=False, project=project).order_by("-tried_at", "-pk")
    return tried.exclude(status=Delivery.Status.SENDING, error="").values_list("error", flat=True).first() or ""


def silent_policies(project: Project) -> list[Policy]:
    reaches = Q(stages__channel__enabled=True)
    if settings.MAIL_IS_SET_UP:
        with_address = Q(members__member__project=project, members__is_active=True, members__email__gt="")
        reaches |= Q(stages__roster__in=Roster.objects.filter(~Q(emails=[]) | with_address, project=project))
    policies = Policy.objects.filter(project=project, enabled=True)
    return list(policies.exclude(pk__in=policies.filter(reaches).values("pk")))
