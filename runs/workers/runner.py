"""Claims queued runs and drives hundreds of them on one event loop."""

import asyncio
import contextlib
import itertools
import logging
from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import transaction

from policies.base import db
from runs.loop.drive import drive
from runs.models import Run
from runs.workers import doorbell, leases

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
GRACE_SECONDS = 20


class Runner:
    def __init__(self) -> None:
        self.held: dict[asyncio.Task[None], Run] = {}
        self._wake = asyncio.Event()

    async def serve(self, stop: asyncio.Event) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(doorbell.LISTEN, self._rung)
        keeper = asyncio.create_task(self._keep_leases())
        while not stop.is_set():
            self._wake.clear()
            try:
                if await self.claim():
                    continue
            except DatabaseError as error:
                log.warning("The runner cannot use the database: %s", str(error).partition("\n")[0])
                await asyncio.sleep(1)
            timer = loop.call_later(POLL_SECONDS, self._wake.set)
            await self._wake.wait()
            timer.cancel()
        loop.remove_reader(doorbell.LISTEN)
        await self._wind_down()
        keeper.cancel()

    async def claim(self) -> bool:
        """Starts what is due. True if there may be more."""
        room = min(leases.CLAIMS_AT_ONCE, settings.RUNS_PER_WORKER - len(self.held))
        due = await db.read(lambda: leases.due(room, suspects=self._takes_suspects())) if room > 0 else {}
        for project_id, ids in due.items():
            for run in await db.write(leases.claim, project_id, ids, self._takes_suspects()):
                task = asyncio.create_task(drive(run))
                self.held[task] = run
                task.add_done_callback(self.held.pop)
        return sum(map(len, due.values())) == leases.CLAIMS_AT_ONCE

    def _takes_suspects(self) -> bool:
        return all(run.interruptions < leases.SUSPECT_AFTER for run in list(self.held.values()))

    def _rung(self) -> None:
        doorbell.clear()
        self._wake.set()

    async def _keep_leases(self) -> None:
        """On a thread of its own, so that a queue of steps to save cannot cost a lease."""
        thread, loop = ThreadPoolExecutor(1, "leases"), asyncio.get_running_loop()
        for second in itertools.count():
            await asyncio.sleep(1)
            if not (held := dict(self.held)):
                continue
            with contextlib.suppress(DatabaseError):
                if second % 4 == 0:
                    await loop.run_in_executor(
                        thread, db.reconnecting, transaction.atomic(leases.renew), list(held.values())
                    )
                lost = set(
                    map(id, await loop.run_in_executor(thread, db.reconnecting, leases.lost, list(held.values())))
                )
                for task, run in held.items():
                    if id(run) in lost:
                        task.cancel()

    async def _wind_down(self) -> None:
        if self.held:
            await asyncio.wait(list(self.held), timeout=GRACE_SECONDS)
        unfinished = dict(self.held)
        for task in unfinished:
            task.cancel()
        await asyncio.gather(*unfinished, return_exceptions=True)
        await db.write(leases.release, list(unfinished.values()))
