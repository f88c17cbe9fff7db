"""Datadog's webhook, with the template that the source's page gives. Its default template works too, less well."""

from typing import Any

import re2

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Message, Unreadable, whole

_PREFIX = re2.compile(r"^(?:\[(?:P\d|(?:Re-)?(?:Triggered|Warn|No [Dd]ata)|Recovered|Renotify)(?: on [^\]]*)?\]\s*)*")


def convert(item: dict[str, Any], message: Message) -> AlertIn:
    if not (full := values.first(item, "title")):
        raise Unreadable("“title” is missing. Paste the template from the source's page into the webhook.")
    title = _PREFIX.sub("", full, 1).strip() or full
    scope = values.tags(item.get("scopes"))
    state = values.first(item, "alert_transition") or full.partition(title)[0]
    return values.alert(
        identity=[values.first(item, "monitor_id") or title, scope],
        firing="recovered" not in state.lower(),
        title=title,
        labels=values.tags(item.get("tags")) | scope | values.picked(item, host="hostname"),
        level=values.first(item, "priority", "severity", "alert_type"),
        annotations=values.pairs({"description": values.first(item, "body").strip("%\n ")}),
        rule=item.get("alert_query"),
        link=item.get("url"),
        starts_at=values.past_moment(item.get("date"), message.now),
    )


SAMPLE = {"monitor_id": "0", "title": "[Triggered] Test alert", "alert_transition": "Triggered", "priority": "P4"}
FORMAT = Format("datadog", "Datadog", whole, convert, SAMPLE)
