import json
from datetime import timedelta

import pytest
import time_machine
from django.apps import apps
from django.utils import timezone

from runs.backtests.models import Backtest
from runs.jobs import expire_transcripts, purge_dry_runs
from runs.models import Run
from tests.support.model import GROUNDED, call, calls, says
from tests.support.workers import work

READ = call("read_events", source="events")
BETTER = '**Confirmed:** the pool ran dry: "pool empty" [E3].'


@pytest.fixture
def past(shop, model):
    """A run that a person has graded."""
    shop.agent(actions=[{"type": "annotate"}], limits={"max_concurrent": 1, "when_full": "discard"})
    shop.logs("pool empty")
    model.by_turn(calls(READ), says(GROUNDED))
    run = shop.run()
    grade = {"run": run.pk, "verdict": "wrong", "true_cause": "HINDSIGHT cause"}
    assert shop.api("post", "grades/", grade, "contributor").status_code == 201
    return run


def backtest(shop, status=201, **values):
    response = shop.api("post", "backtests/", {"agent": "helper", "prompt": "Dig deeper."} | values, "editor")
    assert response.status_code == status, response.content
    return response.json()


def everything_but(*names):
    models = [
        model for model in apps.get_models() if model._meta.app_label in ("policies", "incidents", "agents", "runs")
    ]
    return {model: list(model._base_manager.order_by("pk").values()) for model in models if model.__name__ not in names}


def test_a_finding_has_one_grade_which_its_incident_and_agent_show(shop, past):
    shop.submit(f"runs/{past.pk}/grade/", {"verdict": "partly", "true_cause": "<b>A leak</b>"}, "contributor")
    (grade,) = shop.listed("grades/", "viewer")
    assert (grade["run"], grade["verdict"]) == (past.pk, "partly")
    page = shop.page(f"incidents/{past.incident_id}/", "viewer")
    assert ("&lt;b&gt;A leak" in page, "Change the grade" in page) == (True, False)
    assert "Partly" in shop.page("agents/helper/", "viewer")
    for bad in ({"verdict": "splendid"}, {"true_cause": "x" * 4001}, {"run": shop.start().pk}):
        assert shop.api("post", "grades/", {"run": past.pk, "verdict": "right"} | bad).status_code == 400


def test_a_backtest_sees_nothing_from_after_the_original_run_and_changes_nothing(shop, model, past):
    shop.logs("HINDSIGHT line")
    shop.submit(f"incidents/{past.incident_id}/comment/", {"text": "HINDSIGHT comment"})
    shop.client("editor")
    unchanging = ("Run", "Step", "Backtest", "Replay", "AuditEntry", "Spend", "Usage")
    before = everything_but(*unchanging)
    model.requests.clear()
    model.by_turn(calls(READ, call("read_events", "call_1", source="events", minutes=900)), says(BETTER))
    made = backtest(shop, model="larger")
    work()
    assert "HINDSIGHT" not in model.everything_sent
    assert ["pool empty" in result for result in model.results()] == [True, True]
    assert (model.requests[0]["model"], "Dig deeper." in json.dumps(model.requests[0])) == ("larger", True)
    assert everything_but(*unchanging) == before
    assert [run["id"] for run in shop.listed("runs/")] == [past.pk]

    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        purge_dry_runs()
    (pair,) = shop.api("get", f"backtests/{made['id']}/").json()["replays"]
    assert (pair["old"]["answer"], pair["grade"]["true_cause"]) == (GROUNDED, "HINDSIGHT cause")
    new = pair["new"]
    assert (new["run"], new["answer"], new["citations"], new["turns"], new["tokens"]) == (None, BETTER, 1, 2, 240)
    page = shop.page(f"agents/backtests/{made['id']}/")
    assert all(words in page for words in ("<mark>pool empty</mark>", "HINDSIGHT cause", "<ins>+Dig deeper."))


def test_the_change_is_saved_from_the_comparison_once(shop, model, past):
    other = shop.run(incident=shop.alert("Other"))
    assert "graded wrong" in shop.page("agents/helper/backtest/", "editor")
    form = {"prompt": "Dig\r\ndeeper.", "runs": [past.pk, other.pk]}
    assert "0 of 2 replayed" in shop.submit("agents/helper/backtest/", form, "editor").text
    work()
    made = Backtest.objects.get()
    assert [replay.status for replay in made.replays.all()] == ["completed"] * 2
    assert "deeper." in shop.page(f"agents/helper/backtest/?from={made.pk}")
    shop.agent(model="edited-since")
    assert "The change is saved" in shop.submit(f"agents/backtests/{made.pk}/save/", role="editor").text
    agent = shop.api("get", "agents/helper/").json()
    assert (agent["prompt"], agent["model"]) == ("Dig\ndeeper.", "edited-since")
    assert shop.api("post", f"backtests/{made.pk}/save/").status_code == 409


def test_saving_does_not_overwrite_a_later_edit(shop, past):
    made = backtest(shop)
    shop.agent(prompt="Edited since.")
    assert shop.api("post", f"backtests/{made['id']}/save/").status_code == 409


def test_what_cannot_be_tried_is_refused_with_the_reason(shop, past):
    shop.agent("idle")
    for status, values, words in [
        (400, {"provider": "mian"}, "main"),
        (400, {"skills": ["absent"]}, "absent"),
        (400, {"prompt": "x" * 20_000}, "16384"),
        (400, {"agent": "idle", "runs": [past.pk]}, "cannot be replayed"),
        (409, {"agent": "idle"}, "no past answer"),
        (409, {"agent": "triage"}, "built-in"),
    ]:
        assert words in json.dumps(backtest(shop, status, **values))
    shop.apply({"ai_enabled": False})
    assert "AI switch" in backtest(shop, 409)["detail"]
    assert not Run.objects.filter(kind="dry").exists()


def test_a_transcript_that_was_not_masked_is_not_replayed_by_an_agent_that_now_masks(shop, past):
    shop.agent(privacy={"input": "unprotected"})
    bare = shop.run(incident=past.incident)
    backtest(shop, runs=[bare.pk, past.pk])
    shop.agent(privacy={"input": "mask"})
    backtest(shop, 400, runs=[bare.pk])


def test_a_call_that_cannot_go_back_in_time_is_counted(shop, model, past):
    Run.objects.update(purpose="patrol")
    model.by_turn(calls(call("open_incident", title="Again", summary="It is back.")), says(GROUNDED))
    made = backtest(shop)
    work()
    assert shop.api("get", f"backtests/{made['id']}/").json()["replays"][0]["not_recorded"] == 1
    assert len(shop.listed("incidents/")) == 1


def test_only_a_graded_run_keeps_its_transcript_for_good(shop, past):
    ungraded = shop.run(incident=past.incident)
    with time_machine.travel(timezone.now() + timedelta(days=91)):
        expire_transcripts()
    assert (past.steps.exists(), ungraded.steps.exists()) == (True, False)
