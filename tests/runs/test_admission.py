from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.utils import timezone

from policies.models import AuditEntry, Plan
from runs.admission.models import Spend
from runs.models import Run
from tests.support.model import GROUNDED, says
from tests.support.workers import tick, work

ON_CREATION = [{"when": "incident_created", "policy": "everything"}]


@pytest.fixture(autouse=True)
def morning(model):
    with time_machine.travel(datetime(2031, 3, 10, 9, 10, tzinfo=UTC)) as clock:
        yield clock


def held():
    return set(Spend.objects.values_list("tokens", flat=True))


def test_the_rate_limit_skips_and_says_when_it_lifts(shop, morning):
    shop.agent(limits={"rate": {"runs": 2, "minutes": 10}})
    runs = [shop.run() for _ in range(3)]
    assert [run.status for run in runs] == ["completed", "completed", "skipped"]
    assert "2 runs in 10 minutes" in runs[2].reason and "09:20 UTC" in runs[2].reason
    assert AuditEntry.objects.filter(action="AI_AGENT_RUN", detail__status="skipped").count() == 1
    morning.shift(timedelta(minutes=11))
    assert shop.run().status == "completed"


@pytest.mark.parametrize(
    ("when_full", "first", "finally_"), [("queue", "queued", "completed"), ("discard", "skipped", "skipped")]
)
def test_runs_beyond_the_concurrency_wait_or_are_discarded(shop, model, when_full, first, finally_):
    shop.agent(limits={"max_concurrent": 2, "when_full": when_full})
    model.delay = 0.05
    third = [shop.start() for _ in range(3)][2]
    assert (third.status, "2 runs at once" in third.reason) == (first, True)
    work()
    assert (Run.objects.get(pk=third.pk).status, model.most_in_flight) == (finally_, 2)


def test_the_queue_is_served_by_severity_then_age(shop, model):
    shop.agent(limits={"max_concurrent": 1})
    for name, severity in [
        ("First", "info"),
        ("Low", "low"),
        ("Old", "critical"),
        ("Medium", "warning"),
        ("Young", "critical"),
    ]:
        shop.start(incident=shop.alert(name, severity=severity))
    work()
    assert [run.incident.title for run in Run.objects.order_by("ended_at")] == [
        "First",
        "Old",
        "Young",
        "Medium",
        "Low",
    ]


def test_a_run_reserves_what_it_could_spend_and_gives_back_the_rest(shop):
    shop.agent(limits={"max_turns": 2})
    run = shop.start()
    assert run.token_limit == 256_000 and held() == {256_000}
    work()
    assert held() == {120}


def test_a_budget_smaller_than_the_run_limit_still_allows_many_runs(shop):
    shop.agent(limits={"budget": {"tokens": 5000}})
    assert [shop.run().status for _ in range(10)] == ["completed"] * 10


@pytest.mark.parametrize(
    ("limits", "provider", "name", "resets", "hours"),
    [
        ({"budget": {"tokens": 5000, "hours": 4}}, {}, "the agent's 4-hour budget", "03-10 12:00", 3),
        ({"monthly_tokens": 5000}, {}, "the agent's monthly budget", "04-01 00:00", 22 * 24),
        ({}, {"budget": {"tokens": 5000}}, "the provider main's 1-hour budget", "03-10 10:00", 1),
    ],
)
def test_with_no_room_a_manual_run_is_skipped_and_a_triggered_one_waits(
    shop, model, morning, limits, provider, name, resets, hours
):
    shop.use(model, **provider)
    shop.agent(limits=limits)
    model.script(says(GROUNDED, usage=(4400, 100)), says(GROUNDED))
    shop.run()
    manual = shop.run()
    assert (manual.status, name in manual.reason, resets in manual.reason) == ("skipped", True, True)

    shop.agent(triggers=ON_CREATION)
    incident = shop.alert("Later")
    work()
    tick()
    assert (incident.runs.get().status, len(shop.notes(incident))) == ("queued", 1)
    morning.shift(timedelta(hours=hours))
    work()
    assert (incident.runs.get().status, shop.notes(incident)[1]) == ("completed", GROUNDED)


def test_a_triggered_run_that_waits_too_long_is_skipped_and_a_manual_one_is_not(shop, morning):
    shop.agent(limits={"max_concurrent": 1, "max_wait_seconds": 30})
    first, manual = shop.start(), shop.start()
    Run.objects.filter(pk=first.pk).update(status="running", due_at=timezone.now() + timedelta(hours=1))
    shop.agent(triggers=ON_CREATION)
    incident = shop.alert("Later")
    work()
    morning.shift(31)
    work()
    assert (incident.runs.get().status, "30 seconds" in incident.runs.get().reason) == ("skipped", True)
    assert Run.objects.get(pk=manual.pk).status == "queued"


def test_cancelling_gives_the_reservation_and_the_slot_back(shop, model):
    shop.agent(limits={"max_concurrent": 1})
    first, second = shop.start(), shop.start()
    assert shop.api("post", f"runs/{first.pk}/cancel/", role="contributor").json()["status"] == "cancelled"
    assert held() == {0}
    work()
    assert (Run.objects.get(pk=second.pk).status, len(model.requests)) == ("completed", 1)
    assert shop.api("post", f"runs/{first.pk}/cancel/").status_code == 409


def test_the_starter_plan_allows_ten_runs_a_calendar_month_and_dry_runs_count_apart(shop, morning):
    shop.apply({"plan": "starter", "time_zone": "Asia/Tokyo"})
    shop.agent()
    assert [shop.run().status for _ in range(11)] == ["completed"] * 10 + ["skipped"]
    assert "2031-04-01 00:00 JST" in Run.objects.first().reason
    assert shop.run(how="test").status == "completed"
    morning.move_to(datetime(2031, 3, 31, 15, 1, tzinfo=UTC))
    assert shop.run().status == "completed"


@pytest.mark.parametrize(
    ("project", "why"),
    [
        ({"ai_enabled": False}, "AI switch is off"),
        ({"plan": None}, "has no plan"),
        ({"plan": "bare"}, "does not include AI"),
    ],
)
def test_without_ai_no_run_starts_and_the_pages_say_why(shop, model, project, why):
    Plan.objects.create(slug="bare", name="Bare", includes_ai=False)
    shop.apply(project)
    shop.agent()
    run = shop.run()
    assert (run.status, why in run.reason, model.requests) == ("skipped", True, [])
    assert all(why in shop.page(path) for path in ("", "agents/", f"incidents/{run.incident_id}/"))


def test_an_agent_that_is_off_or_invalid_cannot_run_and_shows_why(shop, model):
    shop.agent(enabled=False)
    assert shop.run().status == shop.run(how="test").status == "skipped"
    shop.agent(enabled=True)
    shop.use(model, default_model="")
    assert "no default model" in shop.run().reason
    assert "no default model" in shop.page("agents/")
