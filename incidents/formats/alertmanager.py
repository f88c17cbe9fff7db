"""Alertmanager's webhook. Prometheus and Grafana send alerts of the same shape."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Message, Notice, Unreadable, whole


def split(message: Message) -> list[Any]:
    (group,) = whole(message)
    if not isinstance(group.get("alerts"), list):
        raise Unreadable("The body has no “alerts” list. Is the source's format the right one?")
    for item in group["alerts"]:
        if isinstance(item, dict) and not item.get("status"):
            item["status"] = values.text(group.get("status"), 16)
    if cut := group.get("truncatedAlerts"):
        return [*group["alerts"], Notice(f"The sender left out {values.text(cut, 12)} alerts: raise its max_alerts.")]
    return group["alerts"]


def convert(item: Any, message: Message) -> AlertIn:
    item = values.mapping(item, "An alert")
    labels, annotations = values.pairs(item.get("labels")), values.pairs(item.get("annotations"), "annotations")
    if not labels and not annotations:
        raise Unreadable("The alert has neither labels nor annotations.")
    prose = annotations.get("description") or annotations.get("message")
    summary = annotations.get("summary") or ("" if "alertname" in labels else prose)
    link = values.web_link(item.get("generatorURL"))
    return values.alert(
        identity=labels or annotations,
        firing=values.text(item.get("status")).lower() != "resolved",
        title=": ".join(filter(None, [labels.get("alertname"), summary])),
        labels=labels,
        level=labels.get("severity") or annotations.get("severity"),
        annotations=annotations,
        rule=parse_qs(urlsplit(link).query).get("g0.expr", [""])[0] if link else "",
        link=link,
        starts_at=values.past_moment(item.get("startsAt"), message.now),
        goes_stale=True,
    )


SAMPLE_ALERT = {"labels": {"alertname": "Test alert", "service": "test", "severity": "low"}}
SAMPLE = {"status": "firing", "alerts": [SAMPLE_ALERT]}
FORMAT = Format("alertmanager", "Alertmanager", split, convert, SAMPLE)
