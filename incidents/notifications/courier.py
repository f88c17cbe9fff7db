"""Sends what is due side by side, so that a recipient that hangs holds up no other."""

import asyncio
import logging
from collections import Counter

from django.db import Error as DatabaseError

from incidents.notifications import deliveries, transports
from incidents.notifications.models import Delivery
from policies.base import db
from policies.channels.message import Undelivered

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1


class Courier:
    def __init__(self) -> None:
        self.flights: dict[asyncio.Task[Undelivered | None], Delivery] = {}

    async def drain(self) -> bool:
        """Keeps taking deliveries as they come due, until none is on its way. True if it sent any."""
        await self._claim()
        busy = bool(self.flights)
        while self.flights:
            await asyncio.wait(self.flights, timeout=POLL_SECONDS)
            try:
                await self._record()
                await self._claim()
            except DatabaseError:  # giving up now would forget what has been sent, and send it twice
                log.exception("The outbox could not be updated, and will be tried again")
                await asyncio.sleep(1)
        return busy

    async def _claim(self) -> None:
        flying = Counter(map(deliveries.route_of, self.flights.values()))
        for route in await db.read(deliveries.routes_due):
            if (room := deliveries.most_at_once(route) - flying[route]) > 0:
                for delivery in await db.write(deliveries.claim, route, room):
                    self.flights[asyncio.create_task(transports.attempt(delivery))] = delivery

    async def _record(self) -> None:
        landed = {task: delivery for task, delivery in self.flights.items() if task.done()}
        for project_id in {delivery.project_id for delivery in landed.values()}:
            own = [task for task, delivery in landed.items() if delivery.project_id == project_id]
            await db.write(deliveries.record, project_id, [(landed[task], task.result()) for task in own])
            for task in own:
                del self.flights[task]
