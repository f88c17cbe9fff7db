"""Two workers, and 32 requests at once."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.loopback import eventually
from tests.support.model import GROUNDED, hangs, says
from tests.support.senders import alertmanager_body


@pytest.fixture
def firstwatch(on_each_database):
    on_each_database.environment["FIRSTWATCH_WEB_PROCESSES"] = "2"
    on_each_database.serve()
    on_each_database.spawn("worker")
    return on_each_database


def at_once(request):
    with ThreadPoolExecutor(32) as clients:
        return [reply.raise_for_status().json() for reply in clients.map(lambda _: request(), range(32))]


def test_limits_hold_exactly(firstwatch, scripted):
    limits = {
        "rate": {"rate": {"runs": 5}, "max_concurrent": 100},
        "slots": {"max_concurrent": 5, "when_full": "discard"},
        "budget": {"max_concurrent": 100, "max_tokens": 10_000, "monthly_tokens": 50_000},
    }
    firstwatch.apply(scripted, agents=[{"slug": slug, "prompt": slug, "limits": own} for slug, own in limits.items()])
    scripted.script(hangs)
    at_once(lambda: firstwatch.post("prom", alertmanager_body({"alertname": "A"})))
    (incident,) = firstwatch.listed("incidents/")
    assert firstwatch.count("alerts/") == 1

    def start(slug):
        return firstwatch.api("POST", f"agents/{slug}/run/", json={"incident": incident["id"]})

    for slug in limits:
        assert Counter(run["status"] for run in at_once(lambda slug=slug: start(slug))) == {"queued": 5, "skipped": 27}
    eventually(lambda: scripted.in_flight == 15)

    for run in firstwatch.listed("runs/", status="running"):
        firstwatch.api("POST", f"runs/{run['id']}/cancel/").raise_for_status()
    eventually(lambda: scripted.in_flight == 0)
    scripted.script(says(GROUNDED))
    assert [start(slug).json()["status"] for slug in limits] == ["skipped", "queued", "queued"]
    eventually(lambda: firstwatch.count("runs/", status="completed") == 2)
    assert len(scripted.requests) == 17
    assert "Traceback" not in firstwatch.output
