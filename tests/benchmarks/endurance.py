"""Memory over 20,000 runs."""

from tests.benchmarks.load import mebibytes
from tests.benchmarks.workload import complete, ready


def measure():
    with ready(delay=0) as (firstwatch, model):
        readings = []
        for thousand in range(1, 21):
            for part in range(4):
                complete(firstwatch, model, 250, f"Run{thousand}x{part}x")
            readings.append(f"{mebibytes(firstwatch.family()):.0f}")
        yield f"MiB after each 1,000 runs: {' '.join(readings)}"
