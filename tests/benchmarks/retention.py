"""How long intake takes to answer while retention deletes 300,000 old log lines."""

import sqlite3
import time

from tests.benchmarks.load import installed, p95, post_all
from tests.support.senders import alertmanager_body

LINES, A_REQUEST = 300_000, 5000


def measure():
    with installed(DATABASE_URL="") as firstwatch:
        firstwatch.apply()
        server = firstwatch.serve()
        line = {"kind": "log", "service": "checkout", "message": "request served in 12 ms", "time": time.time() - 9e5}
        post_all(f"{firstwatch.url}/ingest/shop/events/", [[line] * A_REQUEST] * (LINES // A_REQUEST), 2)
        alerts = iter(range(10**9))
        yield f"before: {answers(firstwatch, alerts, iter(range(200, -1, -1)).__next__)}"
        server.terminate()
        server.wait()
        firstwatch.serve()  # retention takes its first turn at the start
        database = sqlite3.connect(firstwatch.folder / "data" / "firstwatch.sqlite3")
        (left,), started = database.execute("SELECT count(*) FROM incidents_event").fetchone(), time.perf_counter()
        during = answers(firstwatch, alerts, lambda: database.execute("SELECT 1 FROM incidents_event").fetchone())
        yield f"while deleting {left:,} lines at {left / (time.perf_counter() - started):,.0f}/s: {during}"
        database.close()


def answers(firstwatch, numbers, going_on):
    times = []
    while going_on():
        started = time.perf_counter()
        firstwatch.post("prom", alertmanager_body({"alertname": f"Alert{next(numbers)}"})).raise_for_status()
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.01)
    return f"an alert is stored in {p95(times):.0f} ms at p95, {max(times):.0f} ms at most"
