"""Stores what senders post. Requests that arrive together share one transaction, and so one wait for the disk."""

import threading
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field

from django.db import transaction

from incidents.formats.protocol import Batch
from incidents.intake.grouping import file_alerts
from incidents.signals import events_stored
from incidents.sources.models import Event, RejectedItem, Source
from policies.base.rows import insert

# What one transaction takes on, so that it holds SQLite's write lock only briefly.
ALERTS_AT_ONCE = 200
EVENTS_AT_ONCE = 2000


@dataclass
class _Piece:
    source: Source
    batch: Batch
    stored: Future[None] = field(default_factory=Future)

    @property
    def load(self) -> float:
        others = len(self.batch.events) + len(self.batch.rejected)
        return len(self.batch.alerts) / ALERTS_AT_ONCE + others / EVENTS_AT_ONCE


_waiting: deque[_Piece] = deque()
_turn = threading.Condition()
_writing = False


def store(source: Source, batch: Batch) -> None:
    """Returns once the batch is committed. Whichever request finds nobody writing writes for all that wait."""
    for part in _cut(batch):
        piece = _Piece(source, part)
        _waiting.append(piece)
        while _take_turn(piece):
            try:
                _commit(_next_group())
            finally:
                _end_turn()
        piece.stored.result()


def _cut(batch: Batch) -> Iterator[Batch]:
    # Events first, so that the brief for an alert sees the lines that came with it.
    for at in range(0, max(len(batch.events), len(batch.rejected)), EVENTS_AT_ONCE):
        yield Batch(events=batch.events[at : at + EVENTS_AT_ONCE], rejected=batch.rejected[at : at + EVENTS_AT_ONCE])
    for at in range(0, len(batch.alerts), ALERTS_AT_ONCE):
        yield Batch(alerts=batch.alerts[at : at + ALERTS_AT_ONCE])


def _take_turn(piece: _Piece) -> bool:
    global _writing
    with _turn:
        _turn.wait_for(lambda: piece.stored.done() or not _writing)
        if piece.stored.done():
            return False
        _writing = True
        return True


def _end_turn() -> None:
    global _writing
    with _turn:
        _writing = False
        _turn.notify_all()


def _next_group() -> list[_Piece]:
    group = [_waiting.popleft()]
    while _waiting and sum(piece.load for piece in group) + _waiting[0].load <= 1:
        group.append(_waiting.popleft())
    return group


def _commit(group: list[_Piece]) -> None:
    try:
        _write(group)
    except Exception as error:
        if len(group) == 1:
            group[0].stored.set_exception(error)
        else:
            for piece in group:  # alone, so that one request's trouble stays its own
                _commit([piece])
    else:
        for piece in group:
            piece.stored.set_result(None)


@transaction.atomic
def _write(group: list[_Piece]) -> None:
    for project_id in sorted({piece.source.project_id for piece in group}):
        pieces = [piece for piece in group if piece.source.project_id == project_id]
        if alerts := [(piece.source, alert) for piece in pieces for alert in piece.batch.alerts]:
            file_alerts(pieces[-1].source.project, alerts)
        for piece in pieces:
            _write_events(piece.source, piece.batch)


def _write_events(source: Source, batch: Batch) -> None:
    owner = {"project_id": source.project_id, "source_id": source.pk}
    insert([RejectedItem(**owner, raw=raw, reason=reason) for raw, reason in batch.rejected])
    events = [
        Event(
            **owner,
            kind=e.kind,
            time=e.time,
            service=e.service,
            text=e.text,
            level=e.level,
            value=e.value,
            detail=e.detail,
        )
        for e in batch.events
    ]
    if events:
        insert(events)
        events_stored.send(Event, source=source, events=events)
