"""Azure Monitor, in its common alert schema."""

from typing import Any

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Message, Unreadable, whole

_RULE = ("timeAggregation", "metricName", "searchQuery", "operator", "threshold")


def convert(item: dict[str, Any], message: Message) -> AlertIn:
    if not isinstance(alert := values.dig(item, "data.essentials"), dict):
        raise Unreadable("“data.essentials” is missing. Switch on the common alert schema in the action group.")
    condition = values.dig(item, "data.alertContext.condition.allOf.0")
    title = values.first(alert, "alertRule", "description")
    labels = values.tags(values.dig(condition, "dimensions")) | values.tags(values.dig(item, "data.customProperties"))
    return values.alert(
        identity=[values.first(alert, "alertId").lower(), title],  # Azure's test alerts all share one id
        firing=values.first(alert, "monitorCondition").lower() != "resolved",
        title=title,
        labels=labels | values.picked(alert, resource="configurationItems.0", monitor="monitoringService"),
        level=alert.get("severity"),
        annotations=values.picked(alert, description="description", target="alertTargetIDs.0")
        | values.picked(condition, value="metricValue"),
        rule=" ".join(filter(None, (values.first(condition, key) for key in _RULE))),
        link=alert.get("investigationLink"),
        starts_at=values.past_moment(alert.get("firedDateTime"), message.now),
    )


SAMPLE = {"data": {"essentials": {"alertRule": "Test alert", "monitorCondition": "Fired", "severity": "Sev3"}}}
FORMAT = Format("azure", "Azure Monitor", whole, convert, SAMPLE)
