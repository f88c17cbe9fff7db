"""Decisions that race, and an execution that is killed, with a real `serve` on each database."""

import random
import sqlite3
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg

from tests.support.estate import Estate, suggests
from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.senders import alertmanager_body

ENDS = {"approved": "completed", "rejected": "rejected", "expired": "approval_timed_out"}


def fall_due(firstwatch, column, ids, seconds=0):
    """Stands in for waiting."""
    moment = datetime.now(UTC) + timedelta(seconds=seconds)
    if url := firstwatch.environment.get("DATABASE_URL"):
        database = psycopg.connect(url, autocommit=True)
    else:
        database = sqlite3.connect(next((firstwatch.folder / "data").glob("*.sqlite3")), 20, isolation_level=None)
    value = moment if url else moment.replace(tzinfo=None)
    with closing(database):
        database.execute(f"UPDATE approvals_approval SET {column} = '{value}' WHERE id IN ({','.join(map(str, ids))})")


def race(firstwatch, ids):
    """Four people approve each and four reject it, while their time runs out."""

    def decide(request):
        return request, firstwatch.api("POST", f"approvals/{request[0]}/{request[1]}/").status_code

    def decide_all(some):
        requests = [(pk, how) for pk in some for how in random.sample(["approve", "reject"] * 4, 8)]
        with ThreadPoolExecutor(8) as people:
            return list(people.map(decide, requests))

    started = time.monotonic()
    answers = decide_all(ids[:4])
    fall_due(firstwatch, "expires_at", ids[4:-1], time.monotonic() - started)
    fall_due(firstwatch, "expires_at", ids[-1:])
    return answers + decide_all(ids[4:])


def test_one_decision_wins_and_a_step_that_was_killed_is_not_repeated(on_each_database, scripted, tmp_path):
    firstwatch = on_each_database
    firstwatch.environment["FIRSTWATCH_WEB_PROCESSES"] = "2"
    random.seed(1)
    with Estate(tmp_path / "estate") as estate:
        steps = [estate.http("/first/{{service}}"), estate.http("/hang"), estate.http("/last")]
        sections = estate.sections(steps=[*steps, estate.http("/undo", phase="rollback")])
        sections["runbooks"].append({"slug": "quick", "steps": [estate.http("/quick")]})
        firstwatch.apply(scripted, agents=[triggered_agent(tools={"runbooks": ["restart", "quick"]})], **sections)
        firstwatch.serve()
        firstwatch.api("POST", "connections/ops/activate/").raise_for_status()

        scripted.by_turn(*suggests("quick", parameters={}))
        firstwatch.post("prom", alertmanager_body(*({"alertname": f"A{n}"} for n in range(12))))
        eventually(lambda: firstwatch.count("runs/", status="pending") == 12, 60)
        scripted.by_turn(*suggests())
        firstwatch.post("prom", alertmanager_body({"alertname": "Slow"}))
        eventually(lambda: firstwatch.count("runs/", status="pending") == 13)
        slow, *others = [approval["id"] for approval in firstwatch.listed("approvals/")]
        firstwatch.api("POST", f"approvals/{slow}/approve/").raise_for_status()
        eventually(lambda: "POST /hang" in estate.requests)

        firstwatch.kill()
        fall_due(firstwatch, "due_at", [slow])
        firstwatch.serve()
        firstwatch.spawn("worker")
        assert firstwatch.count("runs/", status="pending") == 12
        answers = race(firstwatch, others)
        eventually(lambda: all(approval["finished_at"] for approval in firstwatch.listed("approvals/")), 30)

        killed, *raced = firstwatch.listed("approvals/")
        assert (killed["outcome"], [one["state"] for one in killed["attempts"]]) == (
            "unknown",
            ["succeeded", "unknown"],
        )
        assert {status for _, status in answers} == {200, 409}
        runs = {run["id"]: run["status"] for run in firstwatch.listed("runs/")}
        decisions = Counter(
            row["detail"]["approval"] for row in firstwatch.listed("audit/", action="APPROVAL_DECISION")
        )
        for approval in raced:
            won = [how for (pk, how), status in answers if pk == approval["id"] and status == 200]
            assert won == {"approved": ["approve"], "rejected": ["reject"], "expired": []}[approval["status"]]
            assert (runs[approval["run"]], decisions[approval["id"]]) == (ENDS[approval["status"]], 1)
        approved = sum(approval["status"] == "approved" for approval in raced)
        assert [request for request in estate.requests if request.startswith("POST")] == [
            *["POST /first/checkout", "POST /hang"],
            *["POST /quick"] * approved,
        ]
        assert "Traceback" not in firstwatch.output
