"""A seeded storm of faults. FAULTS says how many; `make test-slow` makes a hundred."""

import asyncio
import contextlib
import itertools
import os
import random
import threading
import time
from collections import Counter

import psutil
import psycopg
import pytest

from tests.real.fleet import Fleet
from tests.real.postgres import Postgres
from tests.real.programs import program, running
from tests.support.installation import Installation, triggered_agent
from tests.support.loopback import eventually, free_port
from tests.support.model import GROUNDED, call, calls, fails, says, turn_of
from tests.support.receivers import Receiver
from tests.support.senders import alertmanager_body

FAULTS = int(os.environ.get("FAULTS", 10))
FREEZE_SECONDS = 24  # longer than a lease


class Weather:
    """The model's behaviour, which the test changes as it goes."""

    def __init__(self):
        self.trouble, self.until = None, 0

    async def reply(self, body):
        await asyncio.sleep(0.3)
        if time.monotonic() > self.until:
            turn = turn_of(body)
            return (
                calls(call("read_events", source="events", limit=turn + 1))
                if turn < 2 and "tools" in body
                else says(GROUNDED)
            )
        if self.trouble == "hang":
            await asyncio.sleep(600)
        if self.trouble == "drop":
            raise asyncio.CancelledError
        return fails(self.trouble)(body)


@pytest.fixture
def hook():
    with contextlib.closing(Receiver()) as receiver:
        yield receiver


def keys_of_pages(hook):
    return [
        sent["headers"]["webhook-id"]
        for sent, body in zip(list(hook.requests), hook.got(), strict=False)
        if body["kind"] == "page"
    ]


def set_up(firstwatch, scripted, hook, **limits):
    firstwatch.apply(
        scripted,
        channels=[hook.webhook(paging=True)],
        policies=[{"slug": "everything", "group_by": ["alertname"], "stages": [{"channel": "hook"}]}],
        agents=[triggered_agent(actions=[{"type": "annotate"}, {"type": "create_task"}], limits=limits)],
    )


def rows(firstwatch, sql):
    with psycopg.connect(firstwatch.environment["DATABASE_URL"]) as connection:
        return connection.execute(sql).fetchall()


def test_nothing_is_lost_and_nothing_happens_twice_whatever_breaks(tmp_path, scripted, hook):
    chance, weather, acknowledged, calm = random.Random(7), Weather(), [], threading.Event()
    scripted.script(weather.reply)
    with (
        Postgres() as database,
        Installation(tmp_path, database.url, FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE="0") as firstwatch,
    ):
        set_up(firstwatch, scripted, hook, max_concurrent=100, max_seconds=15)
        fleet, thaws = Fleet(firstwatch), []

        def storm():
            for number in range(100 * FAULTS):
                if calm.wait(0.2):
                    return
                if fleet.post(alertmanager_body({"alertname": f"A{number}"})):
                    acknowledged.append(f"A{number}")

        def signal_all(processes, verb):
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    getattr(process, verb)()

        def freeze():
            frozen = fleet.descendants(chance.randrange(2, 5))
            signal_all(frozen, "suspend")
            thaws.append(threading.Timer(FREEZE_SECONDS, signal_all, [frozen, "resume"]))
            thaws[-1].start()

        def spoil(trouble):
            weather.trouble, weather.until = trouble, time.monotonic() + 2

        faults = [
            freeze,
            lambda: fleet.crash(chance.randrange(2, 5)),
            lambda: fleet.crash(chance.randrange(2)),
            lambda: signal_all(fleet.descendants(chance.randrange(5)), "kill"),
            lambda: fleet.stop_and_start(chance.randrange(2)),
            lambda: database.control("restart"),
            *(lambda trouble=trouble: spoil(trouble) for trouble in ("hang", "drop", 429, 500)),
        ]
        sender = threading.Thread(target=storm)
        sender.start()
        try:
            rounds = (chance.sample(faults, len(faults)) for _ in itertools.count())
            for fault in itertools.islice(itertools.chain.from_iterable(rounds), FAULTS):
                time.sleep(chance.uniform(1, 3))
                fault()
        finally:
            calm.set()
            for thread in (sender, *thaws):
                thread.join()
        eventually(lambda: not rows(firstwatch, "SELECT 1 FROM runs_run WHERE ended_at IS NULL"), 180, 1)
        incidents = [title for (title,) in rows(firstwatch, "SELECT title FROM incidents_incident")]
        runs = rows(
            firstwatch,
            """SELECT status, answer, reason,
                (SELECT count(*) FROM incidents_task t WHERE t.incident_id = r.incident_id),
                (SELECT count(*) FROM runs_finding f WHERE f.run_id = r.id AND by_model),
                (SELECT count(*) FROM incidents_entry e WHERE e.incident_id = r.incident_id AND kind = 'note')
            FROM runs_run r""",
        )
        print(f"{FAULTS} faults, {len(acknowledged)} alerts acknowledged, runs: {Counter(run[0] for run in runs)}")
        assert len(acknowledged) > FAULTS and set(acknowledged) <= set(incidents)
        assert len(set(incidents)) == len(incidents) == len(runs)
        for status, answer, reason, tasks, findings, notes in runs:
            assert (status, answer) == ("completed", GROUNDED) or (status in ("degraded", "failed") and reason)
            assert "internal error" not in reason
            assert tasks == findings == (answer == GROUNDED) and (notes == 1 or status == "failed")
        spent = "SELECT sum(tokens) FROM runs_spend WHERE key LIKE 'provider%' UNION SELECT sum(tokens) FROM runs_run"
        assert len(rows(firstwatch, spent)) == 1  # the two sums agree: no reservation is left over
        # A page whose outcome a crash left unknown is sent again, under the same key.
        eventually(lambda: len(set(keys_of_pages(hook))) == len(incidents), 120, 1)


@pytest.mark.parametrize("broker", ["database", "redis"])
def test_several_machines_share_the_load_and_hold_the_limits(tmp_path, postgres, scripted, hook, broker):
    scripted.delay = 0.2
    port, settings = free_port(), {"FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE": "0", "FIRSTWATCH_RUNS_PER_WORKER": "3"}
    with contextlib.ExitStack() as stack:
        if broker == "redis":
            stack.enter_context(
                running([program("redis-server"), "--bind", "127.0.0.1", "--port", str(port)], port, tmp_path)
            )
            settings["FIRSTWATCH_REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
        firstwatch = stack.enter_context(Installation(tmp_path, postgres.url, **settings))
        set_up(firstwatch, scripted, hook, max_concurrent=7)
        fleet = Fleet(firstwatch)
        body = alertmanager_body(*({"alertname": f"A{number}"} for number in range(40)))
        assert fleet.post(body) and fleet.post(body)  # once to each web process, as Alertmanager's replicas do
        eventually(lambda: firstwatch.count("runs/", status="completed") == 40, 90)
        eventually(lambda: len(keys_of_pages(hook)) >= 40, 30)
        # A worker takes three runs at most, so more at once means that the load was shared.
        assert (len(scripted.requests), firstwatch.count("tasks/")) == (40, 40)
        assert 3 < scripted.most_in_flight <= 7
        assert len(set(keys_of_pages(hook))) == len(keys_of_pages(hook)) == 40
        assert bool(rows(firstwatch, "SELECT 1 FROM django_q_ormq")) == (broker == "database")
