"""Every page, admin list and API list: p95 of 20 requests, on a small project and on a very large one."""

import re
import time

from tests.benchmarks.load import installed, p95
from tests.support.installation import ROOT

SIZES = {"100 incidents and runs": 100, "100,000 incidents and runs, 1,000,000 events": 100_000}


def measure():
    for name, size in SIZES.items():
        with installed(PYTHONPATH=str(ROOT)) as firstwatch:
            printed = firstwatch.run(
                "shell", "-v0", "-c", f"from tests.support.history import fill; fill({size})"
            ).stdout
            session, token, *paths = re.findall(r"^> (.+)", printed, re.M)
            firstwatch.serve()
            firstwatch.http.cookies["sessionid"] = session
            times = {path: _time(firstwatch, path, token) for path in paths}
            worst = sorted(times, key=times.get, reverse=True)
            slowest = ", ".join(f"{path} {times[path]:.0f} ms" for path in worst[:8])
            yield f"{name}: {len(paths)} routes, median {times[worst[len(worst) // 2]]:.0f} ms; slowest: {slowest}"


def _time(firstwatch, path, token):
    samples = []
    for _ in range(21):
        started = time.perf_counter()
        firstwatch.http.get(path, headers={"Authorization": f"Bearer {token}"}).raise_for_status()
        samples.append((time.perf_counter() - started) * 1000)
    return p95(samples[1:])
