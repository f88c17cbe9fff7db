"""The CPU of all our processes for one run, from its alert to its note, with a model that answers at once."""

import json
import time

from tests.benchmarks import peers
from tests.benchmarks.load import alert_bodies, cpu_seconds, p95
from tests.benchmarks.workload import RESULTS, complete, ready
from tests.support.loopback import eventually


def measure():
    with ready(delay=0) as (firstwatch, model):
        family = firstwatch.family()
        before = cpu_seconds(family)
        complete(firstwatch, model, 300, "Together")
        cpu = (cpu_seconds(family) - before) / 300
        yield f"300 together: {cpu * 1000:.1f} ms of CPU a run"

        before, waits = cpu_seconds(family), []
        for body in alert_bodies(100, prefix="Alone"):
            model.requests.clear()
            started = time.perf_counter()
            firstwatch.post("prom", body)
            eventually(lambda: model.requests, pause=0.001)
            waits.append(time.perf_counter() - started)
            eventually(lambda: len(model.requests) == 5, pause=0.01)
            time.sleep(0.02)
        yield f"one at a time: {(cpu_seconds(family) - before) / 100 * 1000:.1f} ms of CPU a run"
        yield f"alert to first model request, p95: {p95(waits) * 1000:.0f} ms"
        first = model.requests[0]
        ours = first["messages"][0]["content"] + json.dumps(first["tools"])
        yield f"our prompt and tool schemas: {len(ours):,} characters, or {len(ours) // 3} tokens at three each"
        for name, peer in peers.AGENTS.items() if peers.WANTED else ():
            theirs = peers.agent_runs(peer, model, RESULTS, 50, 1)[1] / 50
            yield f"{name}: {theirs * 1000:.1f} ms of CPU a run. Firstwatch needs {cpu / theirs:.2f} of that"
