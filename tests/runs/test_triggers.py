from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agents.triggers.models import Trigger
from config.projectfile.reading import FileError
from incidents.models import Incident
from runs.admission.models import Usage
from runs.models import Run
from runs.triggers import patterns
from runs.triggers.firing import Firing, fire
from runs.triggers.jobs import fire_timed_triggers
from tests.support.model import GROUNDED, call, calls, says
from tests.support.senders import alertmanager_body
from tests.support.workers import tick, work

EVENTS = ("created", "resolved", "reopened", "escalated")


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2027, 3, 1, 12, tzinfo=UTC), tick=False) as traveller:
        yield traveller


@pytest.fixture
def unlimited(settings):
    settings.MAX_TRIGGERED_RUNS_PER_MINUTE = 0


def on(event, **narrowed):
    return {"when": f"incident_{event}", "policy": "everything", **narrowed}


def fired():
    return sorted(Run.objects.values_list("trigger__when", flat=True))


def subjects():
    return list(Run.objects.order_by("pk").values_list("subject", flat=True))


def dropped():
    return sum(Usage.objects.values_list("dropped", flat=True))


def test_an_alarm_that_flaps_100_times_fires_each_trigger_once(shop, clock, unlimited):
    shop.agent(triggers=[on(event) for event in EVENTS])
    incident = shop.alert()
    for _ in range(10):
        shop.api("post", f"incidents/{incident.pk}/escalate/")
        shop.alert(status="resolved")
        shop.alert()
    flaps = [{"title": "Flap", "labels": {"alertname": "CheckoutDown"}, "status": s} for s in ("firing", "resolved")]
    shop.alert(status="resolved")
    for _ in range(30):
        shop.post("events", flaps * 2)
        shop.post("events", flaps[:1])
        shop.post("events", flaps[1:])
    assert Incident.objects.count() == 1
    assert fired() == sorted(f"incident_{event}" for event in EVENTS)

    clock.shift(timedelta(minutes=20))
    shop.alert()
    clock.shift(timedelta(minutes=11))
    shop.alert(status="resolved")
    assert fired().count("incident_resolved") == 2


def test_a_trigger_can_be_narrowed_to_a_branch_and_a_least_severity(shop, unlimited):
    shop.agent(triggers=[on("created", tag="plant/tanks/", min_severity="high")])
    for at, (tag, severity, fires) in enumerate(
        [
            ("plant/tanks/t1/level", "critical", True),
            ("plant/tanks", "high", True),
            ("plant/tanks2/level", "critical", False),
            ("plant", "critical", False),
            ("", "critical", False),
            ("plant/tanks/t1", "medium", False),
        ]
    ):
        assert shop.alert(f"A{at}", tag=tag, severity=severity).runs.exists() == fires, (tag, severity)


def test_a_dropped_firing_is_counted_said_once_and_not_used_up(shop, clock, settings):
    settings.MAX_TRIGGERED_RUNS_PER_MINUTE = 2
    shop.agent(triggers=[on("created"), on("resolved")])
    incident = shop.alert()
    for _ in range(3):
        shop.alert(status="resolved")
        shop.alert()
    assert (fired(), dropped()) == (["incident_created"], 3)
    assert incident.timeline.filter(text__contains="was not started").count() == 1
    assert "3 firings were dropped" in shop.page("agents/helper/")
    clock.shift(61)
    shop.alert(status="resolved")
    assert fired() == ["incident_created", "incident_resolved"]


def test_a_critical_alert_amid_400_minor_ones_is_investigated(shop, model):
    shop.apply(agents=[{"slug": "root-cause", "triggers": [on("created")]}])
    minor = [{"alertname": f"Minor{at}", "severity": "warning"} for at in range(400)]
    shop.post("prom", alertmanager_body(*minor[:200]))
    shop.post("prom", alertmanager_body({"alertname": "Grave", "severity": "critical"}, *minor[200:]))
    work()
    assert Run.objects.get(incident__title="Grave").status == "completed"
    assert (Run.objects.count(), dropped()) == (6, 395)


def test_each_event_of_a_source_starts_a_run_with_the_event_as_its_subject(shop, model):
    shop.agent(triggers=[{"when": "signal", "source": "events"}])
    shop.logs("disk full")
    shop.post("events", {"kind": "reading", "tag": "plant/t1", "value": 3.5})
    shop.post("events", {"kind": "change", "service": "cart", "title": "Deploy v2", "author": "ci"})
    shop.alert()
    for subject, words in zip(subjects(), ["checkout disk full", "plant/t1 = 3.5", "Deploy v2"], strict=True):
        assert words in subject
    work()
    assert {run.status for run in Run.objects.all()} == {"completed"}
    assert "disk full" in model.everything_sent


def test_an_alert_is_a_signal_when_it_fires_and_resolves_but_not_when_repeated(shop):
    shop.agent(triggers=[{"when": "signal", "source": "prom"}])
    for status in ("firing", "firing", "resolved", "resolved"):
        incident = shop.alert(status=status)
    assert ["(firing)" in subject for subject in subjects()] == [True, False]
    assert incident.runs.count() == 2


def test_only_a_pattern_that_the_source_has_not_seen_starts_a_run(shop, clock, unlimited, monkeypatch):
    monkeypatch.setattr(patterns, "LINES_AT_ONCE", 2)
    for message in ("ancient 1", "old 1", "recent 1", "recent 2"):
        shop.logs(message)
        clock.shift(1)
    shop.agent(triggers=[{"when": "signal", "source": "events", "new_patterns": True}])
    revision = shop.project.revision
    shop.logs("recent 3", "timeout after 30 ms", "timeout after 31 ms")
    tick()
    shop.logs("ancient 2", "timeout after 99 ms")
    assert shop.project.revision == revision
    shop.agent(
        prompt="An edit forgets nothing.", triggers=[{"when": "signal", "source": "events", "new_patterns": True}]
    )
    shop.logs("timeout after 7 ms")
    (subject,) = subjects()
    assert "timeout after 30 ms" in subject


def test_a_new_pattern_whose_firing_was_dropped_is_still_new(shop, clock, settings):
    settings.MAX_TRIGGERED_RUNS_PER_MINUTE = 2
    shop.agent(triggers=[{"when": "signal", "source": "events", "new_patterns": True}])
    for expected in (1, 2, 2):
        shop.logs("disk full", "pool empty")
        assert Run.objects.count() == expected
        clock.shift(61)


def test_intake_asks_nothing_of_triggers_that_do_not_concern_it(shop):
    shop.agent(triggers=[on("created"), {"when": "signal", "source": "prom", "new_patterns": True}])
    shop.logs("warm")
    with CaptureQueriesContext(connection) as queries:
        shop.logs("one", "two")
    assert not [query for query in queries if "trigger" in query["sql"] or "runs_" in query["sql"]]


def condition(**settings):
    return {"when": "tag_condition", "tag": "plant/t1", "operator": ">", "threshold": 80, **settings}


def test_a_tag_condition_fires_on_crossing_and_then_holds_off(shop, clock):
    shop.agent(triggers=[condition(hold_off_minutes=10)])
    for minutes, value, runs in [(0, 80, 0), (1, 81, 1), (1, 10, 1), (1, 90, 1), (9, 91, 2), (60, 95, 2), (1, 1, 2)]:
        clock.shift(timedelta(minutes=minutes))
        shop.post("events", [{"kind": "reading", "tag": tag, "value": value} for tag in ("plant/t1", "plant/t10")])
        assert Run.objects.count() == runs, value
    late = (timezone.now() - timedelta(minutes=5)).isoformat()
    shop.post("events", {"kind": "reading", "tag": "plant/t1", "value": 99, "time": late})
    assert ["It was 81" in subjects()[0], "It was 91" in subjects()[-1]] == [True, True]


def test_every_comparison_works_on_a_service_and_metric(shop, unlimited):
    signs = (">", ">=", "<", "<=", "==", "!=")
    for value, expected in [(0, {">=", "<=", "=="}), (1, {">", ">=", "!="}), (-1, {"<", "<=", "!="})]:
        shop.agent(triggers=[condition(tag=f"cart/m{value}", operator=sign, threshold=0) for sign in signs])
        shop.post("events", {"kind": "reading", "service": "cart", "metric": f"m{value}", "value": value})
        assert set(Run.objects.values_list("trigger__operator", flat=True)) == expected
        Run.objects.all().delete()


def test_a_cron_line_fires_once_on_each_clock_change(shop, clock):
    shop.apply({"time_zone": "Europe/Berlin"})
    for night, expected in [(datetime(2027, 3, 27, 22), "01:00"), (datetime(2027, 10, 30, 22), "00:30")]:
        clock.move_to(night.replace(tzinfo=UTC))
        shop.agent(triggers=[])
        shop.agent(triggers=[{"when": "schedule", "cron": "30 2 * * *"}])
        times = []
        for _ in range(36):
            clock.shift(timedelta(minutes=10))
            fire_timed_triggers()
            times += [f"{timezone.now():%H:%M}"] * Run.objects.all().delete()[0]
        assert times == [expected]


def test_missed_firings_collapse_even_inside_the_repeated_hour(shop, clock):
    clock.move_to(datetime(2027, 10, 20, tzinfo=UTC))
    shop.agent(triggers=[{"when": "schedule", "cron": "30 2 * * *"}])
    shop.apply({"time_zone": "Europe/Berlin"})
    assert shop.listed("triggers/")[0]["next_firing"] == "2027-10-20T00:30:00Z"
    clock.move_to(datetime(2027, 10, 31, 1, 10, tzinfo=UTC))  # the second 02:10
    for _ in range(4):
        fire_timed_triggers()
        Run.objects.update(status="completed")
        clock.shift(timedelta(minutes=10))
    assert Run.objects.count() == 1
    assert Trigger.objects.get().state.due_at == datetime(2027, 11, 1, 1, 30, tzinfo=UTC)


def test_timed_firings_neither_pile_up_nor_start_a_disabled_agent(shop, clock):
    shop.agent(triggers=[{"when": "patrol", "every_minutes": 5}])
    shop.agent("off", enabled=False, triggers=[{"when": "schedule", "cron": "* * * * *"}])
    for minutes, runs in [(4, 0), (1, 1), (5, 1)]:
        clock.shift(timedelta(minutes=minutes))
        fire_timed_triggers()
        assert Run.objects.count() == runs


def reports(title, id="call_0"):
    return call("open_incident", id, title=title, severity="high", summary="The disk is at 99%.")


def test_a_patrol_opens_an_incident_only_if_it_finds_something_and_only_once(shop, model, clock):
    shop.agent(triggers=[{"when": "patrol", "every_minutes": 5}, on("created")])

    def patrol(*replies):
        model.by_turn(*replies)
        clock.shift(timedelta(minutes=5))
        fire_timed_triggers()
        work()

    patrol(says("**Confirmed:** all is well [E1]."))
    assert not Incident.objects.exists()
    for _ in range(2):
        patrol(calls(reports("Disk full")), says(GROUNDED))
    incident = Incident.objects.get()
    assert (incident.policy.slug, incident.get_severity_display()) == ("everything", "High")
    assert shop.notes(incident)[0] == "The disk is at 99%."
    assert "open already" in model.results()[0]
    assert "There is no such tool" in incident.runs.get().steps.get(kind="result").text

    patrol(calls(*(reports(f"Problem {at}", f"call_{at}") for at in range(9))), says(GROUNDED))
    assert Incident.objects.count() == 5


def test_run_now_leads_to_the_live_run_and_an_incident_agent_needs_an_incident(shop, model):
    shop.agent(triggers=[on("created")])
    shop.agent("nightly", triggers=[{"when": "schedule", "cron": "0 3 * * *"}, on("resolved")])
    assert "never starts by itself" in shop.page("agents/triage/")
    assert "Used by the policy everything" in shop.page("agents/helper/")
    assert "run-now" not in shop.page("agents/helper/") + shop.page("agents/nightly/", "viewer")
    assert shop.api("post", "agents/helper/run/", {}).status_code == 400
    assert all(words in shop.page("agents/nightly/") for words in ("At 03:00 every day", "03:00 UTC"))
    response = shop.submit("run-now/", {"agent": "nightly"}, "contributor")
    assert response.redirect_chain[-1][0] == Run.objects.get().get_absolute_url()
    assert shop.api("post", "agents/nightly/run/", {}, "contributor").json()["incident"] is None
    work()
    assert [(run.status, run.triggered) for run in Run.objects.all()] == [("completed", False)] * 2


def test_a_trigger_that_cannot_work_is_refused_with_the_field_at_fault(shop):
    for agent, trigger, field in [
        ("helper", {"when": "incident_resolved"}, "policy"),
        ("helper", on("created", cron="* * * * *"), "cron"),
        ("helper", {"when": "schedule", "cron": "* * * * * *"}, "cron"),
        ("helper", {"when": "schedule", "cron": "61 * * * *"}, "cron"),
        ("helper", {"when": "schedule", "cron": "0 0 30 2 *"}, "cron"),
        ("helper", {"when": "patrol", "every_minutes": 0}, "every_minutes"),
        ("helper", condition(threshold=None), "threshold"),
        ("helper", condition(threshold="nan"), "threshold"),
        ("helper", condition(operator="=~"), "operator"),
        ("helper", {"when": "signal"}, "source"),
        ("helper", {"when": "duty", "policy": "everything", "duty": "review"}, "duty"),
        ("helper", {"when": "notification_stage", "policy": "everything"}, "stage"),
        ("triage", on("resolved"), "when"),
    ]:
        with pytest.raises(FileError) as refusal:
            shop.apply(
                agents=[{"slug": agent, "triggers": [trigger]} | ({"prompt": "Look."} if agent == "helper" else {})]
            )
        assert refusal.value.args[0][0][0] == ("agents", 0, "triggers", 0, field), trigger


def test_triggers_go_with_their_source_or_policy_and_a_late_signal_is_discarded(shop):
    shop.agent(triggers=[on("created"), condition(source="events")])
    stale = Trigger.objects.select_related("agent", "policy").first()
    assert shop.api("delete", "agents/helper/").status_code == 409
    for path in ("sources/events/", "policies/everything/", "agents/helper/"):
        assert shop.api("delete", path).status_code == 204
    fire(shop.project, [Firing(stale)])
    assert not Run.objects.exists()
