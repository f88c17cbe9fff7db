import contextlib
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.model import GROUNDED, call, calls, hangs, says
from tests.support.senders import alertmanager_body


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


def test_after_everything_is_killed_no_alert_is_lost_and_each_incident_gets_one_note(on_each_database, scripted):
    firstwatch = on_each_database
    firstwatch.apply(scripted, agents=[triggered_agent(limits={"max_concurrent": 200})])
    turns = [*(calls(call("read_events", source="events", limit=n)) for n in (1, 2)), says(GROUNDED)]
    scripted.script(lambda body: turns[0] if len(body["messages"]) == 2 else hangs(body))
    scripted.delay = 1
    firstwatch.serve()
    with ThreadPoolExecutor(8) as senders:
        replies = list(
            senders.map(lambda n: firstwatch.post("prom", alertmanager_body({"alertname": f"A{n}"})), range(200))
        )
    assert {reply.status_code for reply in replies} == {200}
    eventually(lambda: len(scripted.requests) == 400 and scripted.in_flight == 200, 60)

    firstwatch.kill()
    killed = time.monotonic()
    scripted.by_turn(*turns)
    firstwatch.serve()
    eventually(lambda: len(scripted.requests) >= 600, 45 - (time.monotonic() - killed))
    eventually(lambda: firstwatch.count("runs/", status="completed") == 200, 60)
    assert firstwatch.count("alerts/") == firstwatch.count("runs/") == 200
    assert len(scripted.requests) == 800  # only the call that was under way was made again
    for incident in firstwatch.listed("incidents/"):
        assert [entry["kind"] for entry in firstwatch.listed(f"incidents/{incident['id']}/timeline/")].count(
            "note"
        ) == 1


@pytest.mark.parametrize("victims", ["leaders", "workers"])
def test_a_dead_child_is_restarted(installation, scripted, victims):
    installation.apply(scripted, agents=[triggered_agent()])
    leaders = psutil.Process(installation.serve().pid).children()
    workers = [member for leader in leaders for member in leader.children()]
    for process in leaders if victims == "leaders" else workers:
        with contextlib.suppress(psutil.NoSuchProcess):  # the supervisor may have ended its group already
            process.kill()
    eventually(lambda: all(map(is_gone, workers)))
    assert installation.post("prom", alertmanager_body({"alertname": "A"})).status_code == 200
    eventually(lambda: installation.count("runs/", status="completed") == 1, 30)


def test_no_child_outlives_its_parent(installation):
    server = installation.serve()
    family = installation.family()
    server.kill()
    server.wait()
    eventually(lambda: all(map(is_gone, family)), 30)
    assert len(family) > 3


def test_sigterm_lets_a_run_under_way_finish(installation, scripted):
    installation.apply(scripted, agents=[triggered_agent()])
    scripted.delay = 2
    server = installation.serve()
    installation.post("prom", alertmanager_body({"alertname": "A"}))
    eventually(lambda: scripted.requests)
    server.terminate()
    assert server.wait(30) == 0
    installation.serve()
    assert (installation.count("runs/", status="completed"), len(scripted.requests)) == (1, 1)
