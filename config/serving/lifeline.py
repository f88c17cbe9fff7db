"""What a child process knows of its supervisor."""

import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

LONGEST_GOODBYE = 25


@dataclass(frozen=True)
class Lifeline:
    pipe: int  # reaches its end when the supervisor wants the child to stop, or has died
    pulse: Any  # shared memory: the worker's process id, and when it last showed life

    def beat(self) -> None:
        self.pulse[:] = [os.getpid(), time.monotonic()]

    def wait(self) -> None:
        os.read(self.pipe, 1)

    def watch(self, stop: Callable[[], None] = lambda: None) -> None:
        """Sees to it that no process of this group outlives the supervisor for long."""

        def guard() -> None:
            self.wait()
            stop()
            time.sleep(LONGEST_GOODBYE)
            end_group()

        threading.Thread(target=guard, name="lifeline", daemon=True).start()


def end_group() -> None:
    os.killpg(0, signal.SIGKILL)
