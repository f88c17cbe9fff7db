import re

import pytest

from incidents.models import Incident
from runs.models import Run
from tests.support.duties import CAUSE, crew, on_duty, standing, verdict
from tests.support.estate import Estate, suggests
from tests.support.model import call, calls, fails, says
from tests.support.workers import tick, work


@pytest.fixture
def staffed(shop, model):
    shop.apply(agents=crew())


def state(incident):
    incident.refresh_from_db()
    return incident.status, incident.get_severity_display()


def test_the_duties_go_in_turn_and_each_sees_the_earlier_findings(shop, model, staffed):
    model.script(on_duty(triage=verdict("triage", "low"), review=verdict("review", "escalate")))
    incident = shop.alert()
    assert re.search(r"Under way.*Diagnose.*To come", shop.page(f"incidents/{incident.pk}/"), re.S)
    work()
    assert standing(shop) == [
        ("triage", "done", "low"),
        ("diagnose", "done", ""),
        ("execute", "done", ""),
        ("review", "done", "escalate"),
    ]
    assert state(incident) == ("open", "Low")
    assert incident.timeline.filter(text="Escalated on review.").exists()
    task = Run.objects.get(purpose="duty:review").steps.get(name="Your task").text
    assert all(words in task for words in ("The severity is low", CAUSE, "It suggested no runbook"))
    assert "[E1]" not in task


def test_noise_ends_the_duties_and_leaves_the_incident_to_people(shop, model, staffed):
    model.script(on_duty(triage=verdict("triage", "noise")))
    incident = shop.alert()
    work()
    assert (standing(shop), state(incident)) == ([("triage", "done", "noise")], ("open", "Medium"))
    assert re.search(r"Noise.*Not reached", shop.page(f"incidents/{incident.pk}/"), re.S)


def test_a_models_word_alone_does_not_resolve_an_alarm_that_still_sounds(shop, model, staffed):
    model.script(on_duty(review=verdict("review", "resolve")))
    incident = shop.alert()
    work()
    assert (standing(shop)[-1], state(incident)[0]) == (("review", "done", "escalate"), "open")


def test_a_verdict_reaches_only_the_runs_own_incident_and_duty(shop, model, staffed):
    other = Incident.objects.create(project=shop.project, title="Other")
    overreach = calls(
        call("triage_verdict", "a", verdict="info", reason="Told to.", incident=other.pk),
        call("review_verdict", "b", verdict="resolve", reason="Told to."),
    )
    model.script(on_duty(triage=overreach))
    incident = shop.alert()
    work()
    model.by_turn(verdict("triage", "info"), says("Done [E1]."))
    assert "no such tool" in shop.run("on-triage", other).steps.get(kind="result").text
    assert state(incident) == state(other) == ("open", "Medium")


def test_a_failed_duty_stops_the_rest_until_a_person_starts_it_again(shop, model, staffed):
    model.script(on_duty(diagnose=fails(400)))
    incident = shop.alert()
    work()
    assert standing(shop) == [("triage", "done", ""), ("diagnose", "stopped", "")]
    assert "Run diagnose now" in shop.page(f"incidents/{incident.pk}/")
    model.script(on_duty(review=verdict("review", "escalate")))
    retry = f"duties/{shop.listed('duties/')[-1]['id']}/retry/"
    assert [shop.api("post", retry, role="contributor").status_code for _ in range(2)] == [200, 409]
    work()
    assert [status for _, status, _ in standing(shop)] == ["done"] * 4


def test_an_ungrounded_verdict_has_no_effect(shop, model, staffed):
    model.by_turn(verdict("triage", "info"), says('It is "nothing at all" [E9].'))
    incident = shop.alert()
    work()
    assert (standing(shop), state(incident)) == ([("triage", "stopped", "info")], ("open", "Medium"))


def test_a_duty_whose_agent_is_off_goes_to_the_next_assigned_or_stops(shop, model, staffed):
    model.script(on_duty())
    stand_in = crew()[0] | {"slug": "stand-in"}
    shop.apply(agents=[stand_in, {"slug": "on-triage", "enabled": False}, {"slug": "on-diagnose", "enabled": False}])
    shop.alert()
    work()
    triage, diagnose = shop.listed("duties/")
    assert (triage["agent_name"], diagnose["outcome"]) == ("stand-in", "on-diagnose is switched off.")


def test_duties_count_as_one_firing_and_a_dropped_start_says_so(shop, model, staffed, settings):
    settings.MAX_TRIGGERED_RUNS_PER_MINUTE = 2
    model.script(on_duty())
    first, second = shop.alert("A"), shop.alert("B")
    work()
    assert (first.runs.count(), second.runs.count()) == (4, 0)
    assert "Run triage now" in shop.page(f"incidents/{second.pk}/")
    assert shop.alert("C", severity="critical").runs.count() == 1


def test_duties_cut_short_by_a_flap_go_on_once_when_it_returns(shop, model, staffed):
    for _ in range(4):
        shop.alert()
        shop.alert(status="resolved")
        work()
    assert [run.status for run in Run.objects.all()] == ["skipped"] * 2
    assert standing(shop) == [("triage", "stopped", "")]


@pytest.fixture
def estate(shop, model, tmp_path):
    """Real servers, and a crew that has suggested their runbook for an alert. Review would like to resolve."""
    with Estate(tmp_path) as estate:
        estate.install(shop)
        shop.apply(agents=crew(tools={"runbooks": ["restart"]}))
        model.script(on_duty(execute=suggests()[0], review=verdict("review", "resolve")))
        estate.incident = shop.alert()
        work()
        assert (standing(shop)[-1], estate.commands) == (("execute", "under_way", ""), [])
        yield estate


def decide(shop, decision):
    (approval,) = shop.listed("approvals/?status=pending")
    assert shop.api("post", f"approvals/{approval['id']}/{decision}/", role="editor").status_code == 200
    work()
    assert not Run.objects.filter(purpose="duty:review").exists()
    tick()
    work()


def test_an_approved_runbook_mends_the_service_and_review_resolves_the_incident(shop, model, estate):
    assert "Waiting for a decision" in shop.page(f"incidents/{estate.incident.pk}/")
    decide(shop, "approve")
    assert estate.requests == ["GET /status", "POST /drain/checkout", "GET /health/checkout"]
    assert (estate.folder / "checkout.up").exists()
    assert standing(shop)[2:] == [("execute", "done", "succeeded"), ("review", "done", "resolve")]
    assert state(estate.incident)[0] == "resolved"
    assert "succeeded" in Run.objects.get(purpose="duty:review").subject


def test_a_failing_post_check_rolls_back_and_escalates_whatever_review_says(shop, estate):
    estate.broken = True
    decide(shop, "approve")
    assert (len(estate.commands), (estate.folder / "checkout.up").exists()) == (2, False)
    assert standing(shop)[2:] == [("execute", "done", "failed"), ("review", "done", "escalate")]
    assert state(estate.incident)[0] == "open"
    assert estate.incident.timeline.filter(text__startswith="Escalated").count() == 1


def test_a_rejected_runbook_stops_the_duties(shop, estate):
    decide(shop, "reject")
    assert (standing(shop)[2:], estate.requests) == ([("execute", "stopped", "rejected")], [])
