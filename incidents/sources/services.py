import json
from typing import Any

from django.core.exceptions import ValidationError

from incidents.formats.protocol import Batch, Unreadable
from incidents.intake import receiving
from incidents.models import Alert
from incidents.pipeline.filtering import apply_rules
from incidents.sources.models import Source
from policies import audit, configuration
from policies.base.errors import Conflict
from policies.base.text import shorten


def replace_token(source: Source, actor: audit.Actor) -> str:
    """The old token stops working at once."""
    with configuration.changing(source, actor):
        token = source.make_token()
        source.save()
    return token


def sample_of(source: Source) -> str:
    return json.dumps(source.reader.sample, indent=2)


def send_test(source: Source, body: str = "", *, preview: bool = False) -> Batch:
    """Takes a body in as if the sender had posted it. A preview stores nothing."""
    if not source.enabled and not preview:
        raise Conflict(f"{source} is switched off.")
    try:
        batch = receiving.read(source.reader, source.message((body or sample_of(source)).encode(errors="replace"), {}))
    except Unreadable as error:
        raise ValidationError({"body": str(error)}) from None
    apply_rules(source, batch)
    if not preview:
        receiving.store(source, batch, 200, "Test: ")
    return batch


def described(batch: Batch, most: int = 10) -> list[str]:
    """How the first few items of a test were read."""
    lines = [
        f"Alert, {'firing' if alert.firing else 'resolved'}, {alert.severity.name.lower()}: {alert.title} "
        + " ".join(f"{name}={value}" for name, value in alert.labels.items())
        for alert in batch.alerts[:most]
    ]
    for event in batch.events[:most]:
        parts = [f"{event.time:%Y-%m-%d %H:%M:%S} UTC", event.service, event.level, event.text, event.value]
        lines.append(f"{event.kind.title()}: " + " ".join(str(part) for part in parts if part not in (None, "")))
    return [shorten(line.strip(), 500) for line in lines + [f"Rejected: {why}" for _, why in batch.rejected[:most]]]


def with_alerts(source: Source, deliveries: Any) -> list[Any]:
    """Gives each delivery its first few `alerts`, as they stand now."""
    deliveries = list(deliveries)
    named = {fingerprint for delivery in deliveries for fingerprint in delivery.fingerprints.split()}
    latest = Alert.objects.filter(fingerprint__in=named).order_by("-pk")[:1000]
    alerts = {alert.fingerprint: alert for alert in list(latest)[::-1] if alert.source_id == source.pk}
    for delivery in deliveries:
        delivery.alerts = [alerts[one] for one in dict.fromkeys(delivery.fingerprints.split()) if one in alerts]
    return deliveries
