"""Time that passes when a test says so."""

import time_machine
from django.utils import timezone

from incidents.alerts.jobs import review_alerts
from incidents.notifications.jobs import advance_stages, deliver
from tests.support.workers import run_async


def passing_time():
    """For a fixture. Yields `wait(seconds)`, which moves the time on and does what is due for alerts and messages."""

    async def notify():
        while await advance_stages() or await deliver():
            pass

    with time_machine.travel(timezone.now(), tick=False) as clock:

        def wait(seconds=0):
            clock.shift(seconds)
            while review_alerts():
                pass
            run_async(notify())

        yield wait
