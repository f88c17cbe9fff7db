"""The real runner and the real clock jobs, inside a test's transaction."""

import asyncio
import inspect
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from asgiref.current_thread_executor import CurrentThreadExecutor

from policies import outbound
from policies.base import clock, db
from runs.workers.runner import Runner


def run_async(work):
    """Runs a coroutine on a thread, while this thread does its database calls on the test's own connection."""
    here = CurrentThreadExecutor(None)
    with mock.patch.multiple(db, writer=here, readers=here), ThreadPoolExecutor(1) as thread:
        future = thread.submit(outbound.wait_for, work)
        here.run_until_future(future)
        return future.result()


def work():
    """Drives every run that is due, until none is."""

    async def drain():
        runner = Runner()
        while await runner.claim() or runner.held:
            if runner.held:
                (await asyncio.wait(list(runner.held), return_when=asyncio.FIRST_COMPLETED))[0].pop().result()
                await asyncio.sleep(0)

    run_async(asyncio.wait_for(drain(), 60))


def tick():
    """Runs every job of the clock until it has no more to do."""
    for job in sorted(clock.jobs(), key=lambda job: inspect.iscoroutinefunction(job.function)):
        while run_async(job.function()) if inspect.iscoroutinefunction(job.function) else job.function():
            pass
