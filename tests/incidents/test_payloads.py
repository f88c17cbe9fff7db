"""What real senders have posted, and faults that users of other products have met."""

import json
import random
import string

import pytest
from django.utils import timezone

from incidents.formats.protocol import formats
from incidents.models import Alert, Incident
from incidents.sources.models import Event, Receipt, RejectedItem
from runs.models import Run
from tests.support.installation import SHARED
from tests.support.senders import TOKEN, alertmanager_body

PAYLOADS = SHARED / "contracts" / "payloads"
FOLDERS = {
    "prometheus-api-v2": "prometheus",
    "grafana-legacy": "grafana",
    "cloudwatch-sns": "cloudwatch",
    "azure-monitor": "azure",
    "gcp-monitoring": "gcp",
    "otlp-logs": "otlp",
}
MAPPED = {
    "datadog": {
        "mappings": {"fingerprint": "monitor_id + scopes", "status": "alert_transition", "time": "date"},
    },
    "zabbix": {"mappings": {"title": "trigger", "labels.host": "hostname"}, "value_maps": {"status.PROBLEM": "firing"}},
}


@pytest.fixture
def shop(shop):
    """With a source of each format, named after it."""
    shop.apply(sources=[{"slug": name, "format": name, "token": TOKEN} for name in formats()])
    return shop


def stored():
    return [(alert.status, alert.title) for alert in Alert.objects.order_by("pk")]


@pytest.mark.skipif(not PAYLOADS.exists(), reason="The captured payloads are not here.")
def test_captured_payloads_give_their_expected_results(shop):
    shop.apply(
        sources=[{"slug": f"mapped-{name}", "format": "mapped", "token": TOKEN} | MAPPED[name] for name in MAPPED]
    )
    expected = json.loads((PAYLOADS / "expected.json").read_text())
    assert len(expected) == len(list(PAYLOADS.glob("*/*.json")))

    def post(source, name):
        headers = {key: value for key, value in expected[name].get("headers", {}).items() if key != "Content-Type"}
        assert shop.post(source, (PAYLOADS / name).read_bytes(), **headers).status_code in (200, 202), name

    for name, wanted in expected.items():
        folder = name.partition("/")[0]
        for source in [FOLDERS.get(folder, folder), *([f"mapped-{folder}"] if folder in MAPPED else [])]:
            for model in (Alert, Incident, Event):
                model.objects.all().delete()
            if earlier := wanted.get("same_alert_as"):
                post(source, earlier)
            post(source, name)
            alerts = wanted["alerts"] or expected.get(earlier, wanted)["alerts"]
            alerts = alerts[:1] if name.endswith("v4_two_firing.json") else alerts  # they have the same labels
            assert [status for status, _ in stored()] == [alert["status"] for alert in alerts], (source, name)
            for (_, title), alert in zip(stored(), alerts, strict=True):
                assert alert["title_contains"] in title or alert.get("or_title_contains", "\0") in title, name
            assert Event.objects.filter(kind="log").count() == wanted.get("log_lines", 0), name
    assert not RejectedItem.objects.exists()


def test_a_nul_or_half_a_character_anywhere_breaks_nothing_later(shop):
    odd = {"labels": {"alertname": "Queue\0Stuck", "no\0de": "a\ud83d"}, "annotations": {"description": "ab\0cd"}}
    assert shop.post("prom", {"alerts": [odd, {"labels": ["\0\ud83d"]}]}).json()["accepted"] == 1
    assert shop.post("prom", b'{"alerts": \0').status_code == 400
    (alert,) = shop.listed("alerts/")
    shown = json.dumps([alert, shop.listed("sources/prom/rejected/"), shop.listed("sources/prom/deliveries/")])
    assert "\\u0000" not in shown.replace("\\\\u0000", "")
    for path in ("alerts/", "incidents/?q=Stuck", f"incidents/{Incident.objects.get().pk}/", "sources/prom/"):
        assert "Stuck" in shop.page(path)


def test_a_link_that_is_no_web_address_is_left_out_and_the_alert_is_kept(shop):
    links = ["?orgId=7", "", "grafana.local/d/1", "javascript:alert(1)", "http://[", None, 7]
    alerts = [{"labels": {"alertname": f"A{n}"}, "generatorURL": link, "values": None} for n, link in enumerate(links)]
    shop.post("grafana", alertmanager_body(*alerts))
    assert [alert.link for alert in Alert.objects.filter(status="firing")] == [""] * len(links)


def test_no_label_is_taken_for_granted(shop):
    late = {"labels": {"team": "billing"}, "annotations": {"summary": "Invoices are late"}}
    shop.post("prom", alertmanager_body(late, {"team": "search"}))
    assert stored() == [("firing", "Invoices are late"), ("firing", "team=search")]


def test_any_severity_is_taken_and_the_original_is_kept(shop):
    ours = {"none": "info", "WARN": "medium", "wake-someone": "medium", "error": "high", "P1": "critical"}
    shop.post("prom", alertmanager_body(*({"alertname": "A", "severity": theirs} for theirs in ours)))
    assert {alert["original_severity"]: alert["severity"] for alert in shop.listed("alerts/")} == ours


def test_one_recovery_does_not_close_an_incident_that_still_burns(shop):
    mailer, indexer = ({"alertname": "ProcessGone", "proc": name} for name in ("mailer", "indexer"))
    shop.post("prom", alertmanager_body(mailer, indexer))
    shop.post("prom", alertmanager_body(mailer, status="resolved"))
    assert ([status for status, _ in stored()], Incident.objects.get().status) == (["resolved", "firing"], "open")


def test_long_texts_are_shortened_in_titles_and_never_in_keys(shop):
    shop.apply(policies=[{"slug": "everything", "group_by": ["alertname", "query"]}])
    long = "".join(random.Random(6).choices(string.ascii_letters, k=5000))
    labels = [{"alertname": f"Slow {long}", "query": f"{long}-{n}", "service": long, "severity": long} for n in (1, 2)]
    assert shop.post("prom", alertmanager_body(*labels)).status_code == 200
    assert [len(incident.title) for incident in Incident.objects.all()] == [255, 255]


def test_a_stale_firing_after_its_resolve_opens_nothing_and_a_new_episode_opens_once(shop):
    shop.agent(triggers=[{"when": "incident_created", "policy": "everything"}])
    episode = {"labels": {"alertname": "HotCore"}, "startsAt": "2025-03-01T10:00:00.123456789Z"}
    shop.post("prom", alertmanager_body(episode | {"endsAt": "2025-03-01T10:07:00Z"}, status="resolved"))
    shop.post("prom", alertmanager_body(episode | {"endsAt": "0001-01-01T00:00:00Z"}))
    assert (Incident.objects.count(), Run.objects.count()) == (0, 0)
    for _ in range(2):
        shop.post("prom", alertmanager_body(episode | {"startsAt": "2025-03-01T10:20:00Z"}))
    assert (Alert.objects.filter(status="firing").count(), Incident.objects.count(), Run.objects.count()) == (1, 1, 1)


def test_unexpanded_macros_make_a_visible_test_alert(shop):
    macros = {"event_id": "ID", "name": "NAME", "value": "VALUE", "severity": "NSEVERITY", "tags": "TAGSJSON"}
    shop.post("zabbix", {key: f"{{EVENT.{macro}}}" for key, macro in (macros | {"date": "DATE"}).items()})
    alert = Alert.objects.get()
    assert (alert.title, alert.status, alert.labels, alert.starts_at) == ("Zabbix test alert", "firing", {}, None)
    assert alert.get_severity_display() == "Medium"


def test_a_senders_clock_is_not_trusted(shop):
    times = {"Ahead": "2099-01-01T00:00:00Z", "Odd": "last Tuesday"}
    alerts = [{"labels": {"alertname": name}, "startsAt": time} for name, time in times.items()]
    shop.post("prom", alertmanager_body(*alerts))
    assert Alert.objects.filter(status="firing", last_seen__lte=timezone.now()).count() == 2
    shop.post("prom", alertmanager_body(*alerts, status="resolved"))
    assert [incident.status for incident in Incident.objects.all()] == ["resolved", "resolved"]


def test_a_composite_alarm_needs_no_metric(shop):
    alarm = {"AlarmName": "checkout", "AlarmDescription": None, "NewStateValue": "ALARM", "AlarmRule": "ALARM(a)"}
    shop.post("cloudwatch", {"Type": "Notification", "Message": json.dumps(alarm)})
    assert (stored(), Alert.objects.get().rule) == ([("firing", "checkout")], "ALARM(a)")
    assert Receipt.objects.get().outcome == "1 firing alert."
