"""Starts the web server and the clusters, each in a process group of its own, and restarts whichever dies or stalls."""

import contextlib
import gc
import logging
import multiprocessing
import os
import signal
import time
from collections.abc import Callable

from django.db import connections

from config.serving.lifeline import LONGEST_GOODBYE, Lifeline

log = logging.getLogger(__name__)

STALLED_SECONDS = 30
TICK_SECONDS = 0.1


class Child:
    def __init__(self, name: str, main: Callable[[Lifeline], None], *, beats: bool) -> None:
        self.name, self.main, self.beats = name, main, beats
        self.pid = self.pipe = 0
        self.exited = False
        self.started = float("-inf")
        self.pulse = multiprocessing.RawArray("d", 2)

    def start(self, siblings: list["Child"]) -> None:
        connections.close_all()
        listen, self.pipe = os.pipe()
        self.started = time.monotonic()
        self.pulse[:] = [0, self.started]
        if pid := os.fork():
            self.pid, self.exited = pid, False
            os.close(listen)
            return
        try:
            os.setsid()
            for child in siblings:
                child.let_go()
            self.main(Lifeline(listen, self.pulse))
        except SystemExit:
            pass
        except BaseException:
            log.exception("The %s failed", self.name)
        finally:
            os._exit(0)

    def let_go(self) -> None:
        if self.pipe:
            os.close(self.pipe)
            self.pipe = 0

    def has_exited(self) -> bool:
        self.exited = self.exited or os.waitpid(self.pid, os.WNOHANG)[0] != 0
        return self.exited

    def trouble(self) -> str:
        if self.has_exited():
            return "has stopped"
        worker, seen = self.pulse
        try:
            os.kill(int(worker) or self.pid, 0)
        except ProcessLookupError:
            return "has lost its worker"
        return "has stalled" if self.beats and time.monotonic() - seen > STALLED_SECONDS else ""

    def kill(self) -> None:
        self.let_go()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        if not self.exited:  # it may be too young to have a group of its own
            os.kill(self.pid, signal.SIGKILL)
            os.waitpid(self.pid, 0)
        self.pid = 0


def supervise(children: list[Child], started: Callable[[], None] = lambda: None) -> None:
    """Returns after SIGTERM or SIGINT, once every child has gone. Start no thread before calling this."""
    stopping: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: stopping.append(received))
    gc.freeze()  # keeps the collector from writing to pages that the children share
    try:
        _mend(children)
        started()
        while not stopping:
            time.sleep(TICK_SECONDS)
            _mend(children)
    finally:
        _stop([child for child in children if child.pid])


def _mend(children: list[Child]) -> None:
    for child in children:
        if child.pid and (trouble := child.trouble()):
            log.warning("The %s %s, and is being restarted", child.name, trouble)
            child.kill()
        if not child.pid and time.monotonic() - child.started > 1:
            child.start(children)


def _stop(children: list[Child]) -> None:
    for child in children:
        child.let_go()
    deadline = time.monotonic() + LONGEST_GOODBYE
    while time.monotonic() < deadline and not all(child.has_exited() for child in children):
        time.sleep(TICK_SECONDS / 4)
    for child in children:
        child.kill()
