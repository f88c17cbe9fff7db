"""Two processes fire timed triggers side by side, through both nights on which the clocks change in Berlin.

Run it in `firstwatch shell`. It prints when each run was queued.
"""

import multiprocessing
from datetime import UTC, datetime, timedelta

import time_machine
from django.db import connections

from agents.triggers.models import Trigger
from runs.models import Run
from runs.triggers.jobs import fire_timed_triggers
from runs.triggers.models import TriggerState

NIGHTS = [datetime(2027, 3, 27, 23, tzinfo=UTC), datetime(2027, 10, 30, 23, tzinfo=UTC)]


def keep_time(night, together):
    for minutes in range(0, 240, 10):
        with time_machine.travel(night + timedelta(minutes=minutes), tick=False):
            together.wait(30)
            fire_timed_triggers()
            Run.objects.update(status="completed", due_at=None)


def main():
    forking = multiprocessing.get_context("fork")
    for night in NIGHTS:
        TriggerState.objects.all().delete()
        with time_machine.travel(night):
            Trigger.objects.get(when="schedule").save()
        connections.close_all()
        together = forking.Barrier(2)
        workers = [forking.Process(target=keep_time, args=(night, together)) for _ in range(2)]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()
            assert worker.exitcode == 0
    print(*(f"{run.created_at:%m-%dT%H:%M}" for run in Run.objects.order_by("pk")))
