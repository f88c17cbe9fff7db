import asyncio
from datetime import timedelta

import pytest
from django.utils import timezone

from policies.base import db
from runs import services
from runs.admission.models import Spend
from runs.models import Run
from runs.workers.runner import Runner
from tests.support.model import GROUNDED, call, calls, hangs, says
from tests.support.workers import run_async, work

READ = calls(call("read_events", source="events"))


@pytest.fixture(autouse=True)
def helper(shop, model):
    shop.agent()


def expire():
    Run.objects.filter(status="running").update(due_at=timezone.now() - timedelta(seconds=1))


def crash_at_request(model, number):
    async def crash():
        runner = Runner()
        await runner.claim()
        while runner.held and len(model.requests) < number:
            await asyncio.sleep(0.01)

    run_async(crash())
    expire()


def test_after_a_crash_a_run_goes_on_from_its_last_step_and_is_charged_the_lost_call(shop, model):
    shop.logs("mail to ann@example.com bounced")
    model.script(READ, hangs, calls(call("read_events", source="events", contains="<EMAIL_1>")), says(GROUNDED))
    run = shop.start()
    crash_at_request(model, 2)
    work()
    run.refresh_from_db()
    assert (run.status, run.turns, run.placeholders) == ("completed", 3, {})
    assert model.requests[1] == model.requests[2]
    assert "<EMAIL_1> bounced" in model.results()[1]
    assert run.tokens > 360 and set(Spend.objects.values_list("tokens", flat=True)) == {run.tokens}
    assert shop.notes(run.incident) == [GROUNDED]


def test_a_run_that_keeps_being_interrupted_fails_and_gives_its_reservation_back(shop, model):
    model.script(hangs)
    run = shop.start()
    for number in range(1, 7):
        crash_at_request(model, number)
    run.refresh_from_db()
    assert (run.status, len(model.requests)) == ("failed", 5)
    assert set(Spend.objects.values_list("tokens", flat=True)) == {run.tokens}


def test_runs_that_keep_being_interrupted_are_tried_one_at_a_time(shop, model):
    model.script(hangs)
    shop.start(), shop.start()
    for number in (2, 4, 6):
        crash_at_request(model, number)
    model.script(says(GROUNDED))
    model.delay, model.most_in_flight = 0.05, 0
    work()
    assert ([run.status for run in Run.objects.all()], model.most_in_flight) == (["completed"] * 2, 1)


@pytest.mark.parametrize("how", ["cancelled", "taken over"])
def test_a_runner_that_has_lost_its_lease_writes_and_spends_nothing_more(shop, model, how):
    model.script(READ)
    model.delay = 0.1
    run, user = shop.start(), shop.user("contributor")

    async def lose_it():
        runner = Runner()
        await runner.claim()
        while not model.requests:
            await asyncio.sleep(0.01)
        await (
            db.write(services.cancel, run, user)
            if how == "cancelled"
            else db.write(lambda: Run.objects.update(claims=2))
        )
        await asyncio.wait(list(runner.held))

    run_async(lose_it())
    assert (len(model.requests), run.steps.filter(kind="reply").count()) == (1, 0)
