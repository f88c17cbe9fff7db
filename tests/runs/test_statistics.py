from datetime import timedelta

import time_machine
from django.utils import timezone

from runs.models import Run
from tests.support.model import GROUNDED, says
from tests.support.workers import tick, work


def test_an_agents_figures_count_its_runs_in_the_range_and_no_dry_run(shop, model):
    shop.agent(limits={"budget": {"tokens": 5000, "hours": 24}})
    with time_machine.travel(timezone.now() - timedelta(days=3)):
        shop.run(incident=shop.alert("Old"))
        shop.alert("Old", status="resolved")
    shop.run(how="test")
    Run.objects.filter(pk=shop.run().pk).update(status="failed")
    model.script(says(GROUNDED, usage=(3990, 10)))
    shop.run()

    day, week = (shop.api("get", f"agents/helper/statistics/?range={name}").json() for name in ("24 hours", "7 days"))
    assert (day["runs"], day["runs_ever"], day["failure_rate"], day["resolved_incidents"]) == (2, 3, 0.5, 0)
    assert (week["runs"], week["active_incidents"], week["resolved_incidents"]) == (3, 1, 1)
    assert sum(period["tokens"] for period in week["periods"]) == 4240
    assert (week["budgets"][0]["used"], week["budgets"][0]["blocks"]) == (4240, True)
    assert "no room in the agent&#x27;s 24-hour budget. It resets" in shop.page("agents/helper/", "viewer")
    assert len(shop.listed("runs/")) == 3


def test_usage_is_by_month_and_agent_with_its_cost_and_a_formula_stays_text_in_the_csv(shop, model):
    shop.use(model, prices={"input": 1000, "output": 5000})
    shop.agent("-1-1")
    shop.run("-1-1")
    shop.run("-1-1", how="test")
    month = f"{timezone.now():%Y-%m}"
    assert shop.page("usage.csv").splitlines()[1:] == [
        f"{month},'-1-1,agent,1,1,0,120,0.2",
        f"{month},'-1-1,dry,1,0,0,120,0.2",
    ]
    assert "Dry runs" in shop.page("usage/", "viewer")


def test_deleting_an_agent_waits_for_its_triggers_and_keeps_its_runs_unless_told(shop, model):
    shop.agent(triggers=[{"when": "incident_created", "policy": "everything"}], limits={"max_concurrent": 1})
    assert "under the policy everything" in shop.api("delete", "agents/helper/").json()["detail"]
    shop.agent(triggers=[])
    done, under_way, waiting = shop.run(), shop.start(), shop.start()
    assert shop.api("delete", "agents/helper/", role="editor").status_code == 204
    work()
    assert [run["status"] for run in shop.listed("runs/")] == ["skipped", "completed", "completed"]
    assert all("helper" in shop.page(f"runs/{run.pk}/") for run in (done, under_way, waiting))

    shop.agent("other")
    erased = shop.run("other")
    shop.submit("agents/other/delete/", {"erase": "on"}, "editor")
    assert shop.api("get", f"runs/{erased.pk}/").status_code == 404
    assert [row["runs"] for row in shop.listed("usage/?agent_slug=other")] == [1]


def test_a_dry_run_is_gone_within_the_hour_and_a_transcript_after_its_retention(shop, model):
    shop.agent()
    real, dry = shop.run(), shop.run(how="test")
    assert "Would do" in shop.page(f"runs/{dry.pk}/")
    assert shop.api("get", f"runs/{dry.pk}/", role="viewer").status_code == 404
    with time_machine.travel(timezone.now() + timedelta(minutes=50)):
        tick()
    assert (list(Run.objects.all()), real.steps.exists()) == ([real], True)
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        tick()
    assert "The transcript has expired" in shop.page(f"runs/{real.pk}/")
