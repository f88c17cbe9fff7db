"""Every page, admin list and API list, on a small project and on a very large one."""

import re
from statistics import median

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
            yield f"{name}: {report(firstwatch, token, paths)}"


def report(firstwatch, token, paths):
    """Two requests to each route find the slowest twelve, which then get twenty."""

    def timed(path):
        reply = firstwatch.http.get(path, headers={"Authorization": f"Bearer {token}"})
        assert reply.status_code < 500, path
        return reply.elapsed.total_seconds() * 1000

    quick = {path: min(timed(path), timed(path)) for path in paths}
    slowest = {path: p95([timed(path) for _ in range(20)]) for path in sorted(quick, key=quick.get)[-12:]}
    listed = ", ".join(f"{path} {slowest[path]:.0f} ms" for path in sorted(slowest, key=slowest.get, reverse=True))
    return f"{len(paths)} routes, median {median(quick.values()):.0f} ms. The slowest, p95: {listed}"
