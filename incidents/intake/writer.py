"""Stores what senders post. Requests that arrive together share one transaction, and so one wait for the disk."""

import threading
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from incidents.formats.protocol import AlertIn, Batch, EventIn
from incidents.intake.events import store_events
from incidents.intake.grouping import file_alerts
from incidents.pipeline.filtering import count_caught
from incidents.sources.models import Receipt, RejectedItem, Source
from policies.base.rows import insert

# What one transaction takes on, so that it holds SQLite's write lock only briefly.
ALERTS_AT_ONCE = 200
EVENTS_AT_ONCE = 2000
CHARACTERS_AT_ONCE = 2_000_000


@dataclass
class _Piece:
    source: Source
    load: float = 0  # its share of a transaction
    alerts: list[AlertIn] = field(default_factory=list)
    events: list[EventIn] = field(default_factory=list)
    records: list[Receipt | RejectedItem] = field(default_factory=list)
    caught: dict[int, int] = field(default_factory=dict)
    stored: Future[None] = field(default_factory=Future)


_waiting: dict[int, deque[_Piece]] = {}  # by source, in the order of their turns
_turn = threading.Condition()
_writing = False


def store(source: Source, batch: Batch, records: list[Any]) -> None:
    """Returns once all is committed. Whichever request finds nobody writing writes for all that wait."""
    pieces = list(_cut(source, batch)) or [_Piece(source)]
    pieces[-1].records, pieces[-1].caught = records, batch.caught
    pieces[-1].load += (len(records) - 1) / EVENTS_AT_ONCE
    for piece in pieces:
        with _turn:
            _waiting.setdefault(source.pk, deque()).append(piece)
        while group := _take_turn(piece):
            try:
                _commit(group)
            finally:
                _end_turn()
        piece.stored.result()


def _cut(source: Source, batch: Batch) -> Iterator[_Piece]:
    # Events first, so that the brief for an alert sees the lines that came with it.
    start = characters = 0
    for end, event in enumerate(batch.events, 1):
        characters += len(event.text) + (sum(map(len, event.detail.values())) if event.detail else 0)
        if end - start == EVENTS_AT_ONCE or characters >= CHARACTERS_AT_ONCE or end == len(batch.events):
            load = max((end - start) / EVENTS_AT_ONCE, characters / CHARACTERS_AT_ONCE)
            yield _Piece(source, load, events=batch.events[start:end])
            start, characters = end, 0
    for at in range(0, len(batch.alerts), ALERTS_AT_ONCE):
        alerts = batch.alerts[at : at + ALERTS_AT_ONCE]
        yield _Piece(source, len(alerts) / ALERTS_AT_ONCE, alerts=alerts)


def _take_turn(piece: _Piece) -> list[_Piece]:
    """What to write next, or nothing once `piece` is stored."""
    global _writing
    with _turn:
        _turn.wait_for(lambda: piece.stored.done() or not _writing)
        if piece.stored.done():
            return []
        _writing = True
        return _next_group()


def _end_turn() -> None:
    global _writing
    with _turn:
        _writing = False
        _turn.notify_all()


def _next_group() -> list[_Piece]:
    """Sources take turns, so a quiet one waits for one piece of a noisy one, and not for all its backlog."""
    group: list[_Piece] = []
    load = 0.0
    while _waiting:
        source_id, queue = next(iter(_waiting.items()))
        load += queue[0].load
        if group and load > 1:
            break
        group.append(queue.popleft())
        del _waiting[source_id]
        if queue:
            _waiting[source_id] = queue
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
        if alerts := [(piece.source, alert) for piece in pieces for alert in piece.alerts]:
            file_alerts(pieces[-1].source.project, alerts)
        for piece in pieces:
            store_events(piece.source, piece.events)
    for model in (RejectedItem, Receipt):
        insert([record for piece in group for record in piece.records if isinstance(record, model)])
    count_caught(sum((Counter(piece.caught) for piece in group if piece.caught), Counter()))
