"""Alertmanager's webhook."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Message, Unreadable


def split(message: Message) -> list[Any]:
    group = values.mapping(values.load_json(message.body), "The body")
    if not isinstance(group.get("alerts"), list):
        raise Unreadable("The body has no “alerts” list. Is the source's format the right one?")
    return [{"status": group.get("status")} | item if isinstance(item, dict) else item for item in group["alerts"]]


def convert(item: Any, message: Message) -> AlertIn:
    item = values.mapping(item, "An alert")
    labels, annotations = values.pairs(item.get("labels")), values.pairs(item.get("annotations"), "annotations")
    if not labels and not annotations:
        raise Unreadable("The alert has neither labels nor annotations.")
    summary = annotations.get("summary") or ("" if "alertname" in labels else annotations.get("description"))
    link = values.web_link(item.get("generatorURL"))
    return values.alert(
        identity=labels or annotations,
        firing=values.text(item.get("status")).lower() != "resolved",
        title=": ".join(filter(None, [labels.get("alertname"), summary])),
        labels=labels,
        level=labels.get("severity") or annotations.get("severity"),
        annotations=annotations,
        rule=parse_qs(urlsplit(link).query).get("g0.expr", [""])[0],
        link=link,
        starts_at=values.past_moment(item.get("startsAt"), message.now),
        goes_stale=True,
    )


FORMAT = Format("alertmanager", "Alertmanager", split, convert)
