from django.utils import timezone

from agents.definition import definitions_of
from policies.base import db
from policies.base.clock import every
from policies.privacy.levels import Level
from policies.privacy.masker import each_text
from policies.privacy.projects import masker_for
from runs.findings.models import Finding, WantedBrief
from runs.findings.services import publish_brief
from runs.loop.context import brief_for

AT_ONCE = 20  # a second's worth; more would take from intake and from runs in the very storm that causes them


@every(1, slow=True)
async def write_wanted_briefs() -> None:
    wanted = WantedBrief.objects.select_related("incident__project").order_by("incident__severity", "pk")
    for one in await db.read(lambda: list(wanted[:AT_ONCE])):
        try:
            await _write(one)
        finally:
            await db.write(WantedBrief.objects.filter(pk=one.pk).delete)


async def _write(wanted: WantedBrief) -> None:
    incident, project = wanted.incident, wanted.incident.project
    definition = (await db.read(definitions_of, project)).get(wanted.agent_id)
    if definition is None or await db.read(Finding.objects.filter(incident=incident, published=True).exists):
        return
    brief = await brief_for(incident, definition, timezone.now())
    level = Level.UNPROTECTED if definition.privacy_output == Level.UNPROTECTED else Level.MASK
    masker = await db.read(masker_for, project, level, level)
    masked = each_text({"text": brief.text, "data": brief.data}, masker.inbound)
    await db.write(publish_brief, incident, masked, wanted.why)
