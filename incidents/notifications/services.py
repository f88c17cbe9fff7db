import uuid

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from incidents.notifications import deliveries, outbox, transports
from incidents.notifications.models import Delivery
from policies import outbound
from policies.audit import Actor
from policies.base.errors import Conflict
from policies.channels.message import Kind
from policies.channels.models import Channel, Roster


def send_test(recipient: Channel | Roster, actor: Actor) -> Delivery:
    """Sends a real message now, once. Its outcome counts for the channel's health like any other."""
    project = recipient.project
    if isinstance(recipient, Channel) and not recipient.enabled:
        raise Conflict(f"The channel {recipient} is switched off.")
    (to,) = outbox.recipients(recipient) if isinstance(recipient, Channel) else outbox.recipients(roster=recipient)
    delivery = outbox.draft(
        project.pk,
        to,
        Kind.TEST,
        uuid.uuid4().hex,
        None,
        title="A test from Firstwatch",
        text=f"{actor} is checking that messages from {project} reach {to.name}. Nothing is wrong.",
        link=reverse("notifications", args=[project.slug]),
        status=Delivery.Status.SENDING,
        attempts=1,
        may_retry=False,
        tried_at=timezone.now(),
        due_at=timezone.now() + deliveries.LEASE,
    )
    delivery.project, delivery.channel = project, recipient if isinstance(recipient, Channel) else None
    delivery.save()
    failure = outbound.wait_for(transports.attempt(delivery))
    with transaction.atomic():
        deliveries.record(project.pk, [(delivery, failure)])
    delivery.refresh_from_db()
    return delivery
