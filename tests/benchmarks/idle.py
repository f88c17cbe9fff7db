"""A second start, until /healthz answers 200, and the memory of all processes at rest."""

import time

from tests.benchmarks.load import installed, mebibytes


def measure():
    with installed() as firstwatch:
        first = firstwatch.serve()
        first.terminate()
        first.wait()
        started = time.perf_counter()
        firstwatch.serve()
        yield f"a second start: {time.perf_counter() - started:.1f} s"
        time.sleep(10)
        yield f"memory: {mebibytes(firstwatch.family()):.0f} MiB"
