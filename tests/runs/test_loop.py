import json

import pytest

from tests.support.model import GROUNDED, call, calls, fails, hangs, says


@pytest.fixture(autouse=True)
def helper(shop, model):
    shop.agent()


def test_calls_of_one_turn_each_get_a_result_and_only_successes_get_a_label(shop, model):
    shop.logs("disk full")
    model.script(
        calls(
            call("read_events", "a", source="events"),
            call("read_events", "b", source="events", limit="many"),
            call("read_events", "c", source="secret"),
            call("delete_cluster", "d"),
        ),
        says('"disk full" [E3]'),
    )
    assert shop.run().status == "completed"
    read, bad_argument, bad_source, bad_tool = model.results()
    assert read.startswith("[E3]") and "disk full" in read
    assert "limit: Input should be a valid integer" in bad_argument
    assert "Use one of: events, prom" in bad_source
    assert "no such tool" in bad_tool and "read_events" in bad_tool


def test_a_shared_service_account_narrows_what_an_agent_may_do(shop, model):
    shop.apply(service_accounts=[{"slug": "narrow", "grants": ["source:prom"]}])
    shop.agent(service_account="narrow")
    shop.logs("hush")
    model.script(
        calls(call("read_events", "a", source="events"), call("read_events", "b", source="prom")), says(GROUNDED)
    )
    run = shop.run()
    assert "does not allow source:events" in model.results()[0] and "CheckoutDown" in model.results()[1]
    assert "hush" not in model.everything_sent
    assert shop.notes(run.incident) == []


def test_the_last_turn_is_told_to_answer_and_gets_no_tools(shop, model):
    shop.agent(limits={"max_turns": 3})
    model.script(
        lambda body: (
            calls(call("read_events", source="prom", limit=len(body["messages"])))
            if "tools" in body
            else says(GROUNDED)
        )
    )
    run = shop.run()
    assert (run.status, run.turns, len(model.requests)) == ("completed", 3, 3)
    assert "last turn" in model.requests[-1]["messages"][-1]["content"]
    assert "limit of 3 turns" in run.reason


def test_a_model_that_repeats_one_call_for_ever_is_stopped_and_shown_as_incomplete(shop, model):
    shop.agent(limits={"max_turns": 200})
    shop.logs("disk full")
    model.script(calls(call("read_events", source="events"), usage=None))
    run = shop.run()
    assert (run.status, run.turns) == ("degraded", 5)
    assert "repeating" in run.reason and run.tokens > 0
    assert "You made this call before" in model.results()[1]
    assert "disk full" in shop.page(f"runs/{run.pk}/")


@pytest.mark.parametrize("trouble", [says(""), fails(400, "Tools are not supported")])
def test_when_the_loop_yields_nothing_one_reply_without_tools_is_tried(shop, model, trouble):
    model.script(trouble, says(GROUNDED))
    run = shop.run()
    assert (run.status, run.answer) == ("degraded", GROUNDED)
    assert "tools" not in model.requests[-1]
    assert "Take care" in shop.notes(run.incident)[0]


def test_a_run_never_asks_for_more_tokens_than_it_has_left(shop, model):
    shop.agent(limits={"max_tokens": 3000})
    shop.logs(*(f"line {n} " + "word " * 30 for n in range(50)))

    def spends_as_asked(body):
        usage = (len(json.dumps(body)) // 4, 30)
        assert usage[0] + body["max_tokens"] <= 3000 - sum(spent)
        spent.append(sum(usage))
        return (
            calls(call("read_events", source="events", limit=50 + len(spent)), usage=usage)
            if "tools" in body
            else says(GROUNDED, usage=usage)
        )

    spent = []
    model.script(spends_as_asked)
    run = shop.run()
    assert (run.status, run.tokens) == ("completed", sum(spent))
    assert "3,000 tokens" in run.reason


def test_a_hung_model_ends_the_run_at_its_limit_of_seconds(shop, model):
    shop.agent(limits={"max_seconds": 1})
    model.script(hangs)
    run = shop.run()
    assert (run.status, "too slow" in run.reason) == ("degraded", True)
    assert run.seconds < 10


def test_a_large_result_is_stored_whole_shown_cut_and_can_be_paged(shop, model):
    shop.logs(*(f"line-{n} " + "filler " * 100 for n in range(30)))

    def next_page(body):
        last = body["messages"][-1]["content"]
        if "read_more" not in last:
            return says('"line-29" [E3]')
        return calls(call("read_more", label="E3", offset=int(last.rpartition("offset=")[2].partition(")")[0])))

    model.script(calls(call("read_events", source="events")), next_page)
    run = shop.run()
    assert run.status == "completed"
    assert "line-29" not in model.results()[0] and "line-29" in run.steps.get(label="E3").text
    assert all(f"line-{n} " in "".join(model.results()) for n in range(30))


def test_two_megabytes_of_results_are_fitted_to_a_window_of_8000_tokens(shop, model):
    shop.use(model, context_window=8000)
    shop.logs(*(f"line {n} " + "filler " * 600 for n in range(500)))
    too_long = fails(400, "request exceeds the available context size", type="exceed_context_size_error")
    replies = [*(calls(call("read_events", source="events", limit=n)) for n in (500, 400, 300)), says(GROUNDED)]
    model.script(lambda body: too_long(body) if len(json.dumps(body)) > 32_000 else replies.pop(0))
    run = shop.run()
    assert (run.status, len(model.requests)) == ("completed", 4)
    assert all("[Cut here." in result for result in model.results())


def test_a_window_smaller_than_declared_is_found_and_no_request_is_repeated(shop, model):
    shop.logs(*(f"line {n} " + "filler " * 100 for n in range(50)))
    too_long = fails(400, "This model's maximum context length is 4096 tokens", code="context_length_exceeded")
    replies = [calls(call("read_events", source="events")), says(GROUNDED)]
    model.script(lambda body: too_long(body) if len(json.dumps(body)) > 9000 else replies.pop(0))
    assert shop.run().status == "completed"
    assert len({json.dumps(body["messages"]) for body in model.requests}) == len(model.requests) > 2


def test_a_prompt_that_cannot_fit_fails_at_once_and_names_the_setting(shop, model):
    shop.use(model, context_window=8000)
    shop.apply({"instructions": "word " * 3000})
    shop.agent(prompt="word " * 3000)
    run = shop.run()
    assert (run.status, "context_window" in run.reason, model.requests) == ("failed", True, [])


def test_settings_are_frozen_at_the_start_and_fall_back_to_the_providers(shop, model):
    shop.use(model, temperature=0.3, max_reply_tokens=777)
    shop.agent(prompt="First wording.", model="chosen", temperature=0)
    run = shop.start()
    shop.agent(prompt="Second wording.", model="other")
    assert shop.run(incident=run.incident).status == "completed"
    first, second = sorted(model.requests, key=lambda body: body["model"])
    assert "First wording" in first["messages"][0]["content"] and "Second wording" in second["messages"][0]["content"]
    assert (first["temperature"], first["max_tokens"]) == (0, 777)


def test_context_holds_comments_and_on_request_related_incidents_and_rules(shop, model):
    shop.alert("Earlier")
    body = {"alerts": [{"labels": {"alertname": "Now"}, "generatorURL": "http://prom/graph?g0.expr=up+%3D%3D+0"}]}
    shop.post("prom", body)
    incident = shop.alert("Now", pod="second")
    shop.api("post", f"incidents/{incident.pk}/comments/", {"text": "We failed over"})
    shop.run(incident=incident)
    assert [words in model.everything_sent for words in ("We failed over", "Earlier", "up == 0")] == [
        True,
        False,
        False,
    ]
    shop.agent(
        context={
            "related_incidents": {"max_items": 3, "look_back": 2, "unit": "hours"},
            "detection_events": {"max_items": 5},
        }
    )
    shop.run(incident=incident)
    assert "Earlier" in model.everything_sent and "up == 0" in model.everything_sent
