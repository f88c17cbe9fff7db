"""A brief from much telemetry: from files, and from stored events while other runs go on."""

import json
import random
import tempfile
import time
from itertools import islice
from pathlib import Path

from tests.benchmarks.load import installed
from tests.support.installation import Installation, triggered_agent
from tests.support.loopback import eventually

POINTS = 60  # in each series
SPAN = 3000  # seconds, of which the last tenth is trouble
METRICS = ("cpu_cores", "memory_bytes", "latency_p95", "error_rate", "requests", *(f"gauge_{n}" for n in range(15)))
SAYINGS = [
    f"{verb} the {noun}" for verb in ("loaded", "saved", "checked", "sent") for noun in ("cart", "order", "user")
]


def events(lines, series, now):
    chance, start = random.Random(1), now - SPAN
    for at in range(lines):
        service, said = f"service-{at % 50}", SAYINGS[at // 50 % len(SAYINGS)]
        said = "ERROR no connection" if service == "service-7" and at > 0.9 * lines else f"INFO {said}"
        message = f"{said} {chance.randrange(10**6)} in {chance.randrange(900)}ms trace_id={at // 10 + 1:032x}"
        yield {"kind": "log", "time": round(start + SPAN * at / lines, 3), "service": service, "message": message}
    for at in range(series):
        named = {"kind": "reading", "service": f"service-{at // len(METRICS)}", "metric": METRICS[at % len(METRICS)]}
        for point in range(POINTS):
            value = chance.uniform(9, 11) * (8 if at == 7 * len(METRICS) and point >= 0.9 * POINTS else 1)
            yield named | {"time": round(start + SPAN * point / POINTS), "value": round(value, 3)}


def from_files(lines, series):
    with tempfile.TemporaryDirectory() as folder:
        with (Path(folder) / "logs").open("w") as logs, (Path(folder) / "metrics").open("w") as metrics:
            metrics.write("time,service,metric,value\n")
            for event in events(lines, series, 1_800_000_000):
                if event["kind"] == "log":
                    logs.write(json.dumps(event) + "\n")
                else:
                    metrics.write("{time},{service},{metric},{value}\n".format_map(event))
        at, started = str(1_800_000_000 - SPAN // 10), time.perf_counter()
        done = Installation(folder).run("analyze", "--at", at, "--logs", "logs", "--metrics", "metrics")
        assert "first suspect is service-7" in done.stdout, done.stdout
        return time.perf_counter() - started


def from_stored(firstwatch, lines, series):
    """Seconds until the brief is the note, and the longest that an agent with no source took meanwhile."""
    made = events(lines, series, time.time())
    while batch := list(islice(made, 10_000)):
        firstwatch.post("events", batch).raise_for_status()
    done, started = firstwatch.count("runs/", status="degraded"), time.perf_counter()
    firstwatch.post("events", {"title": "Down", "labels": {"alertname": "Down"}})
    (incident,), longest = firstwatch.listed("incidents/"), 0
    while "service-7" not in str(firstwatch.listed(f"incidents/{incident['id']}/timeline/")):
        began = time.perf_counter()
        path = f"runs/{firstwatch.api('POST', 'agents/other/run/', json={}).json()['id']}/"
        eventually(lambda path=path: firstwatch.api("GET", path).json()["status"] == "failed", 60, 0.02)
        longest = max(longest, time.perf_counter() - began)
        assert time.perf_counter() - started < 120
        time.sleep(0.1)
    assert firstwatch.count("runs/", status="degraded") == done + 1
    return time.perf_counter() - started, longest


def measure(sizes=((100_000, 1000), (1_000_000, 10_000))):
    other = {"slug": "other", "prompt": "Look around.", "triggers": [{"when": "schedule", "cron": "0 0 1 1 *"}]}
    for lines, series in sizes:
        size = f"{lines:,} lines and {series:,} series of {POINTS} points"
        with installed() as firstwatch:
            firstwatch.apply(agents=[triggered_agent(), other])
            firstwatch.serve()
            seconds, longest = from_stored(firstwatch, lines, series)
        yield f"{size}, stored: {seconds:.1f} s from alert to note; other runs took at most {longest:.2f} s meanwhile"
        yield f"{size}, by `analyze`: {from_files(lines, series):.1f} s, with its start"
