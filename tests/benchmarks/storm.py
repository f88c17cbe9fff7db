"""Many runs at once against a model that takes a second, so that 200 cannot go faster than 40 a second."""

import time

from tests.benchmarks import peers
from tests.benchmarks.load import mebibytes
from tests.benchmarks.workload import RESULTS, complete, ready


def measure():
    with ready(delay=1) as (firstwatch, model):
        seconds = complete(firstwatch, model, 200, "Storm")
        yield f"200 at once: {200 / seconds:.1f} runs/s, with {model.most_in_flight} in flight"
        for name, peer in peers.AGENTS.items() if peers.WANTED else ():
            theirs = peers.agent_runs(peer, model, RESULTS, 200, 200)[0]
            yield f"200 at once, {name}: {200 / theirs:.1f} runs/s. Firstwatch is {theirs / seconds:.1f}× that"
        family, memory = firstwatch.family(), {}

        def watch():
            if (second := int(time.monotonic())) not in memory:
                memory[second] = mebibytes(family)

        seconds = complete(firstwatch, model, 1000, "Flood", watch)
        yield f"1,000 at once: {seconds:.1f} s, in {max(memory.values()):.0f} MiB"
