"""OpenTelemetry's logs over HTTP, as JSON or protobuf."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from django.http import HttpResponse, JsonResponse

from incidents.formats import values
from incidents.formats.protocol import Batch, EventIn, Format, Message, Unreadable, whole

PROTOBUF = "application/x-protobuf"
_LEVELS = dict(enumerate(name for name in ("trace", "debug", "info", "warn", "error", "fatal") for _ in range(4)))


def _protobuf(headers: Mapping[str, str]) -> Any:
    """Loaded on first use, as few installations need it. None for a JSON request."""
    return import_module("incidents.formats.protobuf.logs") if "protobuf" in headers.get("Content-Type", "") else None


def split(message: Message) -> Iterator[Any]:
    protobuf = _protobuf(message.headers)
    request = protobuf.as_json(message.body) if protobuf else whole(message)[0]
    if request and not isinstance(request.get("resourceLogs"), list):
        raise Unreadable("The body has no “resourceLogs” list. This address takes logs, and no traces or metrics.")
    for resource in request.get("resourceLogs", []):
        attributes = _attributes(values.dig(resource, "resource.attributes"))
        service = values.text(attributes.get("service.name") or attributes.get("k8s.container.name"), 255)
        for scope in values.listed(values.dig(resource, "scopeLogs")):
            records = values.dig(scope, "logRecords")
            for record in records if protobuf else values.listed(records):
                yield {"service": service, "record": record}


def convert(item: dict[str, Any], message: Message) -> EventIn:
    record = values.mapping(item["record"], "A log record")
    # Where in the code a line was logged would double its length, and tell a reader little.
    attributes = {name: said for name, said in _attributes(record.get("attributes")).items() if name[:5] != "code."}
    detail = values.pairs(attributes | {"trace_id": record.get("traceId")}, "attributes")
    if not (said := values.text(_plain(record.get("body"))) or values.text(record.get("eventName") or detail or None)):
        raise Unreadable("The log record has no body, event name or attributes.")
    number = record.get("severityNumber")
    level = _LEVELS.get(number - 1) if isinstance(number, int) else None
    time = values.moment(record.get("timeUnixNano")) or values.moment(record.get("observedTimeUnixNano"))
    level = level or values.text(record.get("severityText"), 16).lower()
    return EventIn("log", min(time or message.now, message.now), item["service"], said, level, detail=detail or None)


def _attributes(given: Any) -> dict[str, Any]:
    entries = [entry for entry in values.listed(given) if isinstance(entry, dict)]
    return {values.text(entry.get("key")): _plain(entry.get("value")) for entry in entries}


def _plain(wrapped: Any) -> Any:
    if not isinstance(wrapped, dict):
        return wrapped
    if "kvlistValue" in wrapped:
        return _attributes(values.dig(wrapped, "kvlistValue.values"))
    if "arrayValue" in wrapped:
        return [_plain(inner) for inner in values.listed(values.dig(wrapped, "arrayValue.values"))]
    return next(iter(wrapped.values()), None)


def reply(message: Message, batch: Batch) -> HttpResponse:
    count, cause = len(batch.rejected), batch.rejected[0][1] if batch.rejected else ""
    if protobuf := _protobuf(message.headers):
        return HttpResponse(protobuf.response(count, cause), PROTOBUF)
    return JsonResponse({"partialSuccess": {"rejectedLogRecords": str(count), "errorMessage": cause}} if count else {})


def refusal(headers: Mapping[str, str], status: int, cause: str) -> HttpResponse:
    if protobuf := _protobuf(headers):
        return HttpResponse(protobuf.status(cause), PROTOBUF, status)
    return JsonResponse({"message": cause}, status=status)


SAMPLE = {"resourceLogs": [{"scopeLogs": [{"logRecords": [{"body": {"stringValue": "Test line"}}]}]}]}
FORMAT = Format("otlp", "OpenTelemetry logs", split, convert, SAMPLE, reply, refusal)
