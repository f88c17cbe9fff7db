"""One request's way in: read by its format, put through the pipeline, and stored with a note of what became of it."""

import logging
from collections import Counter
from itertools import islice
from typing import Any

from django.http import HttpResponse

from incidents.formats.protocol import MAX_ITEMS, AlertIn, Batch, EventIn, Format, Message, Notice, TooLarge, Unreadable
from incidents.formats.values import text
from incidents.intake import writer
from incidents.pipeline.filtering import apply_rules
from incidents.sources.models import Receipt, RejectedItem, Source

log = logging.getLogger(__name__)
ALERTS_NAMED = 3
_NOUNS = {"log": "log line", "reading": "reading", "change": "change"}


def receive(source: Source, message: Message) -> HttpResponse:
    batch = read(source.reader, message)
    apply_rules(source, batch)
    response = source.reader.reply(message, batch)
    store(source, batch, response.status_code)
    return response


def read(format: Format, message: Message) -> Batch:
    try:
        items = list(islice(format.split(message), MAX_ITEMS + 1))
    except Exception as error:
        raise _explained(format, error) from None
    if len(items) > MAX_ITEMS:
        raise TooLarge(f"{MAX_ITEMS:,} items")
    batch = Batch()
    sorted_into: dict[type, list[Any]] = {AlertIn: batch.alerts, EventIn: batch.events, Notice: batch.notices}
    for item in items:
        try:
            found = item if isinstance(item, Notice) else format.convert(item, message)
        except Exception as error:
            batch.rejected.append((item, text(str(_explained(format, error)))))
        else:
            sorted_into[type(found)].append(found)
    return batch


def _explained(format: Format, error: Exception) -> Unreadable:
    """A body that trips a format up would do so every time, so the sender must not be told to try again."""
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, RecursionError):
        return Unreadable("The JSON is nested too deeply.")
    log.warning("The format %s failed with %s", format.name, type(error).__name__)
    return Unreadable(f"This is not what {format.label} sends ({type(error).__name__}).")


def store(source: Source, batch: Batch, status: int, prefix: str = "") -> Receipt:
    delivery = _delivery(source, status, prefix + outcome(batch))
    delivery.fingerprints = " ".join(alert.fingerprint for alert in batch.alerts[:ALERTS_NAMED])
    delivery.link = next((notice.link for notice in batch.notices if notice.link), "")
    rejected = [_rejected(source, item, reason) for item, reason in batch.rejected[: RejectedItem.KEPT]]
    writer.store(source, batch, [*rejected, delivery])
    return delivery


def record_refusal(source: Source, status: int, cause: str, raw: str = "") -> None:
    kept = [_rejected(source, raw, text(cause))] if raw else []
    writer.store(source, Batch(), [*kept, _delivery(source, status, cause)])


def outcome(batch: Batch) -> str:
    nouns = Counter(_NOUNS[event.kind] for event in batch.events)
    nouns.update(
        "acknowledgement" if alert.acknowledge else "firing alert" if alert.firing else "resolved alert"
        for alert in batch.alerts
    )
    parts = [f"{count:,} {noun}{'s' * (count != 1)}" for noun, count in nouns.items()]
    muted = sum(item.muted for items in (batch.alerts, batch.events) for item in items) if batch.caught else 0
    others = {"of them muted": muted, "dropped by a rule": batch.dropped, "rejected": len(batch.rejected)}
    parts += [f"{count:,} {fate}" for fate, count in others.items() if count]
    said = [", ".join(parts) + "."] if parts else []
    return " ".join(said + [notice.text for notice in batch.notices[:3]]) or "No events."


def _delivery(source: Source, status: int, said: str) -> Receipt:
    return Receipt(project_id=source.project_id, source_id=source.pk, status=status, outcome=text(said, 500))


def _rejected(source: Source, item: Any, reason: str) -> RejectedItem:
    try:
        raw = text(item)
    except RecursionError:
        raw = "(nested too deeply to show)"
    return RejectedItem(project_id=source.project_id, source_id=source.pk, raw=raw, reason=reason)
