"""Prometheus itself, which takes us for an Alertmanager. It sends no status: an alert fires until its `endsAt`."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from incidents.formats import alertmanager, values
from incidents.formats.protocol import AlertIn, Format, Message, Unreadable

WITHOUT_AN_END = timedelta(minutes=5)


def split(message: Message) -> list[Any]:
    if not isinstance(message.json, list):
        raise Unreadable("The body must be a list of alerts. For Alertmanager's webhook, use the format alertmanager.")
    return message.json


def convert(item: Any, message: Message) -> AlertIn:
    alert = alertmanager.convert(item, message)
    ends = values.moment(item.get("endsAt")) or message.now + WITHOUT_AN_END
    firing = ends > message.now
    return replace(alert, firing=firing, expires_at=ends if firing else None, goes_stale=False)


FORMAT = Format("prometheus", "Prometheus", split, convert, [alertmanager.SAMPLE_ALERT])
