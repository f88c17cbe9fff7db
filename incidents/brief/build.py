"""The brief: what changed around an incident, worked out before any model is called."""

import asyncio
import logging
import subprocess
from dataclasses import dataclass, field
from datetime import datetime
from weakref import WeakKeyDictionary

from incidents.brief import apart, outside, stored
from incidents.brief.ranking import rank
from incidents.brief.survey import survey
from incidents.brief.telemetry import Survey, Telemetry
from incidents.brief.writing import Brief, write
from incidents.models import Incident
from policies.base import db

__all__ = ["Brief", "Reach", "build"]

log = logging.getLogger(__name__)

LITTLE = 3000  # events; more go to a process
SHARED_FOR = 10  # seconds
SAME_STORM = 30  # seconds between alerts


@dataclass(frozen=True)
class Reach:
    """What one brief may draw on."""

    sources: list[int]
    connections: list[int]
    until: datetime


async def build(incident: Incident, reach: Reach) -> Brief:
    background = await db.read(stored.background, incident, reach.until)
    opened = incident.opened_at.timestamp()
    found = await _shared(reach, background.alerted, opened)
    if not (found.lines or found.series or found.changes) and background.alerted < opened - stored.AFTER:
        found = await _shared(reach, opened, opened)  # the alert is older than anything that is kept
    return write(found, rank(found, background.calls, incident.service), background.precedents)


@dataclass(eq=False)
class _Work:
    """One survey, under way or lately done."""

    reach: Reach
    alerted: float
    costly: bool
    task: asyncio.Task[Survey] = field(init=False)

    def serves(self, reach: Reach, alerted: float, opened: float) -> bool:
        """Never with anything from after `reach.until`. A cheap survey is redone for a newer incident's events."""
        return (
            (self.reach.sources, self.reach.connections) == (reach.sources, reach.connections)
            and abs(alerted - self.alerted) <= SAME_STORM
            and self.reach.until <= reach.until
            and (reach.until - self.reach.until).total_seconds() <= (SAME_STORM if self.costly else 1)
            and (self.costly or self.reach.until.timestamp() >= opened)
        )


@dataclass
class _Desk:
    works: list[_Work] = field(default_factory=list)
    process: asyncio.Lock = field(default_factory=asyncio.Lock)


_desks: WeakKeyDictionary[asyncio.AbstractEventLoop, _Desk] = WeakKeyDictionary()


async def _shared(reach: Reach, alerted: float, opened: float) -> Survey:
    loop = asyncio.get_running_loop()
    desk = _desks.get(loop) or _desks.setdefault(loop, _Desk())
    work = next((work for work in reversed(desk.works) if work.serves(reach, alerted, opened)), None)
    if work is None:
        desk.works.append(work := _Work(reach, alerted, costly=False))
        work.task = asyncio.create_task(_survey(work, desk))
        work.task.add_done_callback(
            lambda _: loop.call_later(SHARED_FOR if work.costly else 1, desk.works.remove, work)
        )
    return await asyncio.shield(work.task)  # a run that is cancelled does not cancel it for the others


async def _survey(work: _Work, desk: _Desk) -> Survey:
    reach, alerted, until = work.reach, work.alerted, work.reach.until.timestamp()
    work.costly = bool(reach.connections)
    telemetry = await outside.gather(reach.connections, alerted, until)
    if telemetry.size < LITTLE and (found := await db.read(_survey_if_little, telemetry, reach, alerted)):
        return found
    work.costly = True
    async with desk.process:
        try:
            return await _survey_apart(telemetry, reach, alerted)
        except (OSError, subprocess.SubprocessError) as error:
            log.warning("A brief's analysis failed: %s", error)
            gaps = ["Logs, metrics and changes: their analysis failed, perhaps for lack of memory."]
            return survey(Telemetry(gaps=gaps), alerted)


def _survey_if_little(telemetry: Telemetry, reach: Reach, alerted: float) -> Survey | None:
    rows = stored.some_events(reach.sources, alerted, reach.until.timestamp(), LITTLE)
    return survey(apart.add_rows(telemetry, rows), alerted) if len(rows) < LITTLE else None


async def _survey_apart(telemetry: Telemetry, reach: Reach, alerted: float) -> Survey:
    process = apart.Process()
    try:
        await db.read(process.feed, stored.all_events(reach.sources, alerted, reach.until.timestamp(), telemetry.gaps))
        return await asyncio.to_thread(process.survey, telemetry, alerted)
    finally:
        process.end()
