"""The two django-q2 clusters. Each has one worker, whose one task is the runner or the clock.

A cluster's queue has a name of its own at each start, so no task is ever delivered twice. The supervisor, and not
redelivery, brings a dead one back.
"""

import asyncio
import contextlib
import logging
import multiprocessing
import os
import signal
import socket
import uuid
from collections.abc import Callable
from functools import partial

import uvloop
from django.db import Error as DatabaseError
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.cluster import Sentinel
from django_q.tasks import async_task

from config.serving.lifeline import Lifeline, end_group
from config.serving.supervisor import Child
from policies import outbound
from policies.base import clock, db
from policies.privacy.masker import Masker
from runs.workers.jobs import forget
from runs.workers.models import BEAT, KINDS, Worker
from runs.workers.runner import Runner

log = logging.getLogger(__name__)
_lifeline: Lifeline  # inherited by the worker, as a task's arguments must be picklable


def cluster_children(after_fork: Callable[[], None] = lambda: None) -> list[Child]:
    clock.jobs()
    Masker().inbound("any@example.com")  # loads Presidio before the fork, to be shared
    return [Child(kind, partial(_cluster, kind, after_fork), beats=True) for kind in KINDS]


def _cluster(kind: str, after_fork: Callable[[], None], lifeline: Lifeline) -> None:
    global _lifeline
    _lifeline = lifeline
    after_fork()
    lifeline.watch()
    family = f"{kind}-{socket.gethostname()[:40]}-{os.getppid()}-"
    name = family + uuid.uuid4().hex[:8]
    for dead in Worker.objects.filter(name__startswith=family):
        forget(dead.name)
    Worker.objects.create(name=name, kind=kind, seen_at=timezone.now() - 4 * BEAT)
    broker = get_broker(name)
    async_task(f"{__name__}.work", kind, name, broker=broker, timeout=-1, save=False)
    sentinel = Sentinel(multiprocessing.Event(), multiprocessing.Event(), uuid.uuid4(), broker, start=False)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # the task winds down first, and then ends the group
    sentinel.start()


def work(kind: str, name: str) -> None:
    """The task."""
    try:
        uvloop.run(_work(kind, name))
    except BaseException:
        log.exception("The %s failed", kind)
    finally:
        end_group()


async def _work(kind: str, name: str) -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, stop.set)
    # Not add_reader, which would make the pipe non-blocking for the whole group.
    loop.run_in_executor(None, _lifeline.wait).add_done_callback(lambda _: stop.set())
    async with asyncio.TaskGroup() as tasks:
        background = [tasks.create_task(_beat(kind, name)), tasks.create_task(clock.keep_time(slow=kind == "runner"))]
        await (Runner().serve(stop) if kind == "runner" else stop.wait())
        for task in background:
            task.cancel()
    await outbound.close()
    await db.write(forget, name)
    end_group()


async def _beat(kind: str, name: str) -> None:
    while True:
        _lifeline.beat()
        with contextlib.suppress(DatabaseError):
            await db.write(
                lambda: Worker.objects.update_or_create(name=name, defaults={"kind": kind, "seen_at": timezone.now()})
            )
        await asyncio.sleep(BEAT.total_seconds())
