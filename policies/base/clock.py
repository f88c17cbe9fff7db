"""The clock: everything with a due time is a job in some subject's `jobs.py`.

Every worker runs every job, so a job claims its rows with a conditional UPDATE or under a lock.
"""

import asyncio
import inspect
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError

from policies.base.db import reconnecting
from policies.base.discovery import discover

log = logging.getLogger(__name__)
F = TypeVar("F", bound=Callable[[], Any])


@dataclass(frozen=True)
class Job:
    function: Callable[[], Any]
    seconds: float
    slow: bool


_jobs: list[Job] = []


def every(seconds: float, *, slow: bool = False) -> Callable[[F], F]:
    """Registers a job, which may be a coroutine function. One that returns true has more to do, and goes again.

    A slow job runs beside the runner, where it cannot delay a page.
    """

    def register(function: F) -> F:
        _jobs.append(Job(function, seconds, slow))
        return function

    return register


def jobs() -> list[Job]:
    discover("jobs")
    return _jobs


async def keep_time(*, slow: bool) -> None:
    thread = ThreadPoolExecutor(1, "clock")
    await asyncio.gather(*(_repeat(job, thread) for job in jobs() if job.slow == slow))


async def _repeat(job: Job, thread: ThreadPoolExecutor) -> None:
    while True:
        more = False
        try:
            if inspect.iscoroutinefunction(job.function):
                more = await job.function()
            else:
                more = await asyncio.get_running_loop().run_in_executor(thread, reconnecting, job.function)
        except (OperationalError, InterfaceError) as error:
            log.warning("The job %s cannot use the database: %s", job.function.__name__, str(error).partition("\n")[0])
            await asyncio.sleep(2)
            continue
        except Exception:
            log.exception("The job %s failed, and will be tried again", job.function.__name__)
        await asyncio.sleep(0.05 if more else job.seconds)
