from incidents.models import Alert, Incident
from incidents.pipeline.models import PipelineRule
from incidents.sources.models import Event
from runs.models import Run


def rule(slug, action, source="events", **match):
    return {"slug": slug, "source": source, "action": action, "match": match}


def caught(shop):
    return {found["slug"]: found["caught"] for found in shop.listed("pipeline-rules/", "viewer")}


def test_rules_drop_sample_and_mute_log_lines_and_count_what_they_caught(shop):
    shop.apply(
        pipeline_rules=[
            rule("probes", "drop", contains="get /HEALTHZ"),
            rule("hits", "sample", contains=r"~^hit \d+$", service="checkout") | {"keep_one_in": 5},
            rule("known", "mute", level="WARN"),
            rule("off", "drop", kind="log") | {"enabled": False},
            rule("elsewhere", "drop", "prom", kind="log"),
        ]
    )
    shop.agent(triggers=[{"when": "signal", "source": "events"}])
    shop.logs("GET /healthz 200", "Slow disk", level="warn")
    assert not Run.objects.exists()
    shop.logs(*(f"hit {n}" for n in range(10)), "a hit 3")
    assert [event.text for event in Event.objects.order_by("pk")] == ["Slow disk", "hit 0", "hit 5", "a hit 3"]
    assert Run.objects.exists()
    assert caught(shop) == {"probes": 1, "hits": 8, "known": 1, "off": 0, "elsewhere": 0}
    assert "1 log line, 1 of them muted, 1 dropped by a rule." in shop.page("sources/events/", "viewer")
    assert shop.api("get", "pipeline-rules/off/preview/").json()["matched"] == 4

    stale = PipelineRule.objects.get(slug="probes")
    shop.logs("GET /healthz 200")
    stale.save()
    assert caught(shop)["probes"] == 2


def test_a_muted_alert_is_listed_and_a_dropped_one_is_not_but_what_already_fires_still_resolves(shop):
    incident = shop.alert("Noisy", env="dev")
    shop.apply(
        pipeline_rules=[rule("dev", "drop", "prom", labels={"env": "dev"}), rule("m", "mute", "prom", kind="alert")]
    )
    for status in ("firing", "resolved"):
        shop.alert("Other", status, env="dev")
    shop.alert("Known")
    shop.alert("Noisy", "resolved", env="dev")
    found = list(Alert.objects.order_by("pk").values_list("title", "status", "incident"))
    assert found == [("Noisy", "resolved", incident.pk), ("Known", "firing", None)]
    assert (Incident.objects.get().status, caught(shop)) == ("resolved", {"dev": 1, "m": 1})


def test_a_rule_must_say_what_it_matches_in_a_valid_way(shop):
    for match, cause in [({}, "Say what the rule matches"), ({"contains": "~("}, "not a valid RE2")]:
        response = shop.api("post", "pipeline-rules/", rule("new", "drop", **match))
        assert (response.status_code, cause in response.text) == (400, True)
