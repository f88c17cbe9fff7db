"""PagerDuty's Events API v2, alerts and changes, for senders whose PagerDuty address can be changed."""

from collections.abc import Mapping
from typing import Any

from django.http import HttpResponse, JsonResponse

from incidents.formats import values
from incidents.formats.protocol import Batch, EventIn, Format, Item, Message, Unreadable, whole


def split(message: Message) -> list[Any]:
    """Without the routing key, which is our token: an event that is rejected is kept."""
    return [{key: value for key, value in whole(message)[0].items() if key != "routing_key"}]


def convert(event: dict[str, Any], message: Message) -> Item:
    action = values.first(event, "event_action").lower()
    if action in ("acknowledge", "resolve"):
        if not (key := values.first(event, "dedup_key")):
            raise Unreadable(f"“dedup_key” is needed to {action}.")
        held = action == "acknowledge"
        return values.alert(identity=key, firing=held, title=key, labels={}, acknowledge=held, partial=True)
    if action != "trigger" and (action or values.first(event, "payload.severity")):
        raise Unreadable("“event_action” must be trigger, acknowledge or resolve.")
    if not (summary := values.first(event, "payload.summary")):
        raise Unreadable("“payload.summary” is missing.")
    payload = event["payload"]
    details = payload.get("custom_details")
    if not action:
        return _change(summary, payload, details, message)
    return values.alert(
        identity=_key(event),
        firing=True,
        title=summary,
        labels=values.pairs({name: payload.get(name) for name in ("source", "component", "group", "class")})
        | values.picked(details, service="service"),
        level=payload.get("severity"),
        annotations=values.pairs(details if isinstance(details, dict) else {"details": details}, "custom details"),
        link=values.first(event, "links.0.href", "client_url"),
    )


def _change(summary: str, payload: dict[str, Any], details: Any, message: Message) -> EventIn:
    detail = values.picked(details, author="author", ref="ref", diff="diff") | values.picked(
        payload, text="custom_details"
    )
    service = values.text(values.first(payload, "custom_details.service", "source"), 255)
    return EventIn("change", values.event_time(payload.get("timestamp"), message.now), service, summary, detail=detail)


def _key(event: dict[str, Any]) -> str:
    """One that is made up comes from the payload, so that a redelivery gets the same."""
    return values.first(event, "dedup_key") or values.digest(event.get("payload"))


def reply(message: Message, batch: Batch) -> HttpResponse:
    if batch.rejected:
        return refusal(message.headers, 400, batch.rejected[0][1])
    if not message.json.get("event_action"):
        return JsonResponse({"status": "success", "message": "Change event processed"}, status=202)
    return JsonResponse(
        {"status": "success", "message": "Event processed", "dedup_key": _key(message.json)}, status=202
    )


def refusal(headers: Mapping[str, str], status: int, cause: str) -> HttpResponse:
    return JsonResponse({"status": "invalid event", "message": cause, "errors": [cause]}, status=status)


def routing_key(message: Message) -> str:
    return values.first(message.json, "routing_key")


SAMPLE = {"event_action": "trigger", "payload": {"summary": "Test alert", "source": "test", "severity": "info"}}
FORMAT = Format("pagerduty", "PagerDuty Events v2", split, convert, SAMPLE, reply, refusal, routing_key)
