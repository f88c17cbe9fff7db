"""OTLP's protobuf encoding, to and from the shape of its JSON."""

from typing import Any

from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2 as service

from incidents.formats.protocol import MAX_ITEMS, MAX_VALUES, TooLarge, Unreadable

# The bytes with which a repeated message starts. Counting them bounds the memory that parsing takes.
_STARTS = (b"\x0a", b"\x12", b"\x32\x00")


def as_json(body: bytes) -> dict[str, Any]:
    if sum(map(body.count, _STARTS)) > MAX_VALUES:
        raise TooLarge(f"{MAX_VALUES:,} values")
    try:
        resources = service.ExportLogsServiceRequest.FromString(body).resource_logs
    except DecodeError:
        raise Unreadable("Not a valid OTLP logs request in protobuf.") from None
    if len(resources) > MAX_ITEMS or sum(len(resource.scope_logs) for resource in resources) > MAX_ITEMS:
        raise TooLarge(f"{MAX_ITEMS:,} items")
    return {"resourceLogs": [_resource(resource) for resource in resources]}


def _resource(resource: Any) -> dict[str, Any]:
    return {
        "resource": {"attributes": _attributes(resource.resource)},
        "scopeLogs": [{"logRecords": map(_record, scope.log_records)} for scope in resource.scope_logs],
    }


def _record(record: Any) -> dict[str, Any]:
    """`MessageToDict` would take several times as long as all the rest of intake."""
    return {
        "timeUnixNano": record.time_unix_nano,
        "observedTimeUnixNano": record.observed_time_unix_nano,
        "severityNumber": record.severity_number,
        "severityText": record.severity_text,
        "eventName": record.event_name,
        "traceId": record.trace_id.hex(),
        "body": _value(record.body),
        "attributes": _attributes(record),
    }


def _attributes(owner: Any) -> list[dict[str, Any]]:
    return [{"key": entry.key, "value": _value(entry.value)} for entry in owner.attributes]


def _value(value: Any) -> Any:
    kind = value.WhichOneof("value")
    return getattr(value, kind) if kind in ("string_value", "int_value", "bool_value") else MessageToDict(value)


def response(rejected: int, cause: str) -> bytes:
    partial = service.ExportLogsPartialSuccess(rejected_log_records=rejected, error_message=cause)
    return service.ExportLogsServiceResponse(partial_success=partial if rejected else None).SerializeToString()


def status(cause: str) -> bytes:
    """A `google.rpc.Status`, which has its message in the same field, and would be one more dependency."""
    return service.ExportLogsPartialSuccess(error_message=cause).SerializeToString()
