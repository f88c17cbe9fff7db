"""An alert arrives, an agent investigates, and the incident shows the cause."""

import time

import pytest

from policies.models import AuditEntry
from tests.support.model import call, calls, fails, says
from tests.support.senders import alertmanager_body
from tests.support.workers import tick, work

ON_CREATION = [{"when": "incident_created", "policy": "everything"}]


@pytest.fixture
def root_cause(shop):
    shop.apply(agents=[{"slug": "root-cause", "triggers": ON_CREATION}])


def test_an_alert_is_investigated_and_the_incident_shows_the_cause(shop, model, root_cause):
    shop.logs("connection pool exhausted for ann@example.com")
    model.script(calls(call("read_events", source="events")), says('**Likely:** "pool exhausted for <EMAIL_1>" [E4]'))
    incident = shop.alert()
    work()

    (run,) = shop.listed("runs/")
    assert (run["agent"], run["status"], run["turns"], run["tokens"]) == ("root-cause", "completed", 2, 240)
    assert shop.notes(incident) == [run["answer"]]
    assert "ann@example.com" not in model.everything_sent
    assert "<mark>pool exhausted for &lt;EMAIL_1&gt;</mark>" in shop.page(f"incidents/{incident.pk}/", "viewer")
    assert "read_events" in shop.page(f"runs/{run['id']}/", "viewer")
    assert AuditEntry.objects.get(action="AI_AGENT_RUN").actor == "agent:root-cause"


def test_without_a_provider_the_brief_is_the_note_once(shop, root_cause):
    shop.apply(agents=[{"slug": "triage", "triggers": ON_CREATION}])
    for minutes in range(15, 60):
        shop.logs("order 17 placed", time=time.time() - minutes * 60)
    shop.logs(*(f"no connection after {n}ms" for n in range(5000, 5020)), service="payments", level="error")
    shop.post("events", {"kind": "change", "service": "payments", "title": "Deploy 2.14"})
    incident = shop.alert()
    work()

    (note,) = shop.notes(incident)
    assert all(words in note for words in ("Made without a model", "no connection after", "Deploy 2.14"))
    assert [(run["status"], "no provider" in run["reason"]) for run in shop.listed("runs/")] == [("degraded", True)] * 2


def test_a_provider_that_fails_leaves_the_brief_and_the_reason(shop, model, root_cause):
    model.script(fails(401, "Incorrect API key"))
    incident = shop.alert()
    work()
    (run,) = shop.listed("runs/")
    assert (run["status"], "Incorrect API key" in run["reason"]) == ("degraded", True)
    assert "Made without a model" in shop.notes(incident)[0]


def test_an_agent_starts_only_where_a_policy_names_it(shop, model):
    shop.alert()
    assert shop.listed("runs/") == []


def test_a_queued_run_is_skipped_if_its_incident_has_resolved(shop, model, root_cause):
    shop.alert()
    shop.alert(status="resolved")
    work()
    assert ([run["status"] for run in shop.listed("runs/")], model.requests) == (["skipped"], [])


def test_triggers_beyond_the_allowance_are_dropped_and_half_is_kept_for_grave_incidents(shop, model, root_cause):
    shop.post("prom", alertmanager_body(*({"alertname": f"Minor{n}"} for n in range(8))))
    last_minor = shop.alert("Minor8")
    grave = shop.alert("Grave", severity="critical")
    work()
    tick()
    assert len(shop.listed("runs/?status=completed")) == 6
    assert "Likely" in shop.notes(grave)[0]
    assert "Made without a model" in shop.notes(last_minor)[0]
    assert "Root cause was not started" in shop.page(f"incidents/{last_minor.pk}/")
    assert shop.run("root-cause", last_minor).status == "completed"


def test_a_model_cannot_put_a_link_an_image_or_markup_on_the_page(shop, model, root_cause):
    model.script(says("![x](http://evil.test/a) [y](http://evil.test/b) <img src=x> <http://evil.test> [E1]"))
    incident = shop.alert()
    work()
    page = shop.page(f"incidents/{incident.pk}/")
    assert "![x](http://evil.test/a)" in page
    assert not any(markup in page for markup in ('="http://evil', "<img src=x"))
