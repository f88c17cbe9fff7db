import logging

from django.conf import settings

from incidents.notifications import stages, transports
from incidents.notifications.courier import Courier
from policies import outbound
from policies.base import db
from policies.base.clock import every
from policies.channels.models import Channel

log = logging.getLogger(__name__)


@every(0.2)
async def advance_stages() -> bool:
    due = await db.read(stages.projects_due)
    for project_id in due:
        await db.write(stages.advance, project_id)
    return bool(due)


@every(0.2)
async def deliver() -> bool:
    return await Courier().drain()


@every(15)
async def prepare_channels() -> None:
    """Loading Apprise takes a second or so, which the first page should not have to wait."""
    if await db.read(Channel.objects.filter(kind=Channel.Kind.APPRISE, enabled=True).exists):
        await transports.warm_up_apprise()


@every(60)
async def ping_dead_mans_switch() -> None:
    """From the worker that sends pages, and only if it can write, so that silence means that no page would go."""
    if not settings.DEAD_MANS_SWITCH_URL:
        return
    await db.write(stages.projects_due)
    try:
        reply = await outbound.fetch("GET", settings.DEAD_MANS_SWITCH_URL, seconds=10, limit=1024)
        if reply.status >= 400:
            log.warning("The dead-man's switch answered %s", reply.status)
    except outbound.OutboundError as error:
        log.warning("The dead-man's switch was not pinged: %s", error)
