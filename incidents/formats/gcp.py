"""Google Cloud Monitoring, by webhook or pushed from Pub/Sub."""

import base64
from typing import Any

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Message, Unreadable, load_json, whole

_LABELS = ("resource.labels", "metric.labels", "metadata.user_labels", "policy_user_labels")


def convert(item: dict[str, Any], message: Message) -> AlertIn:
    if not isinstance(incident := values.dig(_unwrapped(item), "incident"), dict):
        raise Unreadable("“incident” is missing. Is the source's format the right one?")
    labels = {name: said for path in _LABELS for name, said in values.tags(values.dig(incident, path)).items()}
    named = values.picked(incident, policy="policy_name", condition="condition_name")
    title = ": ".join(dict.fromkeys(named.values())) or values.first(incident, "summary")
    return values.alert(
        identity=values.first(incident, "incident_id") or title,
        firing=values.first(incident, "state").lower() != "closed",
        title=title,
        labels=labels | values.picked(incident, resource="resource_name", metric="metric.type"),
        level=incident.get("severity"),
        annotations=values.picked(
            incident, summary="summary", description="documentation.content", value="observed_value"
        ),
        rule=incident.get("condition"),
        link=incident.get("url"),
        starts_at=values.past_moment(incident.get("started_at"), message.now),
    )


def _unwrapped(item: dict[str, Any]) -> Any:
    if not isinstance(data := values.dig(item, "message.data"), str):
        return item
    try:
        return load_json(base64.b64decode(data).decode())
    except ValueError:
        raise Unreadable("“message.data” is not base64 of JSON.") from None


SAMPLE = {"version": "1.2", "incident": {"incident_id": "0", "policy_name": "Test alert", "state": "open"}}
FORMAT = Format("gcp", "Google Cloud Monitoring", whole, convert, SAMPLE)
