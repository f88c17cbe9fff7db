from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from agents.actions.models import Action
from incidents.notifications.models import Delivery, Progress
from runs import services
from runs.actions.protocol import action_types
from tests.approvals.steps import decide, latest
from tests.support.model import GROUNDED, fails, says
from tests.support.workers import tick, work

ASKS = [{"type": "annotate"}, {"type": "create_task", "ask_approval": True}, {"type": "save_report"}]


@pytest.fixture
def recipients(shop):
    shop.apply(
        channels=[{"slug": "chat", "kind": "webhook", "url": "http://127.0.0.1:9/", "secret": "s" * 16}],
        rosters=[{"slug": "team", "emails": ["team@example.com"]}],
        policies=[{"slug": "everything", "stages": [{"channel": "chat", "delay_seconds": 600}]}],
    )


def test_every_action_follows_the_answer_in_order(shop, model, recipients):
    details = {"notify": {"channel": "chat"}, "email": {"roster": "team", "title": "For the team"}}
    shop.agent(actions=[{"type": kind, **details.get(kind, {})} for kind in Action.Type.values])
    run = shop.run()
    assert (run.status, len(model.requests)) == ("completed", 1)
    assert [step.name for step in run.steps.filter(kind="action")] == Action.Type.values
    assert set(action_types()) == set(Action.Type.values)
    assert shop.notes(run.incident) == [GROUNDED]
    assert [(task["title"], task["incident"]) for task in shop.listed("tasks/")] == [
        ("Follow up: CheckoutDown", run.incident_id)
    ]
    assert [(one.title, one.text) for one in Delivery.objects.order_by("pk")] == [
        (title, f"Written by AI, and may be wrong:\n{GROUNDED}") for title in ("CheckoutDown", "For the team")
    ]
    assert shop.listed("reports/")[0]["text"] == Progress.objects.get().note == GROUNDED
    assert run.outputs.count() == 3


def test_an_action_names_what_it_lacks(shop, recipients):
    shop.agent()
    for action, words in [({"type": "notify"}, "needs a channel"), ({"roster": "team"}, "does not use it")]:
        assert words in shop.api("patch", "agents/helper/", {"actions": [action]}).text


@pytest.mark.parametrize(("output", "shown"), [("mask", "<EMAIL_1>"), ("unprotected", "ann@example.com")])
def test_an_instruction_takes_one_more_call_whose_text_keeps_to_the_privacy_level(shop, model, output, shown):
    shop.agent(privacy={"output": output}, actions=[{"type": "create_task", "instruction": "Say whom to call."}])
    model.script(says(GROUNDED), says("Call <EMAIL_1>."))
    run = shop.run(incident=shop.alert(owner="ann@example.com"))
    assert shop.listed("tasks/")[0]["description"] == f"Call {shown}."
    assert "Say whom to call." in model.requests[1]["messages"][-1]["content"]
    assert "tools" not in model.requests[1] and "ann@example.com" not in model.everything_sent
    assert (run.answer, run.tokens, run.steps.filter(kind="reply").count()) == (GROUNDED, 240, 2)


def test_without_its_text_a_note_takes_the_answer_and_a_message_is_left_out(shop, model, recipients):
    notify = {"type": "notify", "channel": "chat", "instruction": "Write for customers."}
    shop.agent(actions=[notify, {"type": "annotate", "instruction": "Be brief."}])
    model.script(says(GROUNDED), fails(400))
    run = shop.run()
    assert (run.status, shop.notes(run.incident), Delivery.objects.count()) == ("completed", [GROUNDED], 0)
    assert "notify: Left out: its text could not be written." in run.reason


def test_ask_first_pauses_there_and_goes_on_with_the_words_that_were_approved(shop, model):
    shop.agent(actions=[ASKS[0], ASKS[1] | {"instruction": "Name the fix."}, ASKS[2] | {"ask_approval": True}])
    model.script(says(GROUNDED), says("Raise the pool."), says("Something else."))
    run = shop.run()
    assert (run.status, shop.listed("tasks/"), latest(shop)["details"]) == ("pending", [], "Raise the pool.")
    for reports in (0, 1):
        assert decide(shop).status_code == 200
        work()
        assert [task["description"] for task in shop.listed("tasks/")] == ["Raise the pool."]
        assert len(shop.listed("reports/")) == reports
    assert (shop.listed("runs/")[0]["status"], len(model.requests)) == ("completed", 2)
    assert shop.notes(run.incident) == [GROUNDED]


def test_after_a_rejection_or_a_lapse_no_later_action_runs(shop, model):
    shop.agent(actions=ASKS)
    shop.run(), shop.run()
    decide(shop, "reject")
    with time_machine.travel(timezone.now() + timedelta(hours=24)):
        tick()
        work()
    assert [run["status"] for run in shop.listed("runs/")] == ["rejected", "approval_timed_out"]
    assert shop.listed("tasks/") == shop.listed("reports/") == []


def test_a_run_with_no_incident_saves_its_note_as_one_report(shop, model):
    for count, kinds in enumerate([["annotate"], ["annotate", "save_report"], ["enrich"]], 1):
        agent = shop.agent(actions=[{"type": kind} for kind in kinds])
        services.request(shop.project, shop.user("admin"), agent=agent, agent_slug=agent.slug, subject="Look around.")
        work()
        assert [report["text"] for report in shop.listed("reports/")] == [GROUNDED] * count
    assert "out of connections" in shop.page("reports/")
    assert 'class="cite" href' in shop.page(f"reports/{shop.listed('reports/')[0]['id']}/")


def test_a_credential_in_a_title_reaches_no_task_approval_or_step(shop, model):
    key = "AKIA" + "QZ3R7T2W" * 2
    shop.agent(actions=ASKS)
    run = shop.run(incident=shop.alert(f"Bad key {key}"))
    decide(shop)
    work()
    assert shop.listed("tasks/")[0]["title"] == "Follow up: Bad key <SECRET>"
    assert key not in str([shop.listed("approvals/"), shop.listed(f"runs/{run.pk}/steps/")])
