"""Surveys much telemetry in a process of its own, which lives no longer than that and loads no Django."""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from incidents.brief.survey import survey
from incidents.brief.telemetry import Change, Survey, Telemetry

LONGEST = 120  # seconds

Row = tuple[float, int, str, str, str, str, Any]  # time, id, kind, service, text, level or ref, value


def add_rows(telemetry: Telemetry, rows: list[Row]) -> Telemetry:
    rows.sort()
    for time, _, kind, service, text, level, value in rows:
        if kind == "log":
            telemetry.lines.append((time, service, text, level))
        elif kind == "change":
            telemetry.changes.append(Change(time, service, text, str(level or "")))
        elif value is not None:
            # What a tag path measures belongs to the branch that it is on.
            telemetry.series.setdefault((service or text.rpartition("/")[0], text), []).append((time, value))
    return telemetry


class Process:
    def __init__(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
        )

    def feed(self, chunks: Iterable[list[Row]]) -> None:
        """In small pieces, so that this process neither holds all the rows nor keeps its other threads waiting."""
        for chunk in chunks:
            pickle.dump(chunk, self._child.stdin)  # type: ignore[arg-type]

    def survey(self, telemetry: Telemetry, alerted: float) -> Survey:
        answer, _ = self._child.communicate(pickle.dumps((telemetry, alerted)), LONGEST)
        if self._child.returncode:
            raise subprocess.CalledProcessError(self._child.returncode, __name__)
        return pickle.loads(answer)

    def end(self) -> None:
        self._child.kill()
        self._child.wait()


def _serve() -> None:
    os.nice(5)
    gc.disable()  # it would walk millions of tuples again and again, and free none
    rows: list[Row] = []
    while isinstance(given := pickle.load(sys.stdin.buffer), list):
        rows += given
    telemetry, alerted = given
    sys.stdout.buffer.write(pickle.dumps(survey(add_rows(telemetry, rows), alerted)))
    sys.stdout.flush()
    os._exit(0)  # and not free them one by one


if __name__ == "__main__":
    _serve()
