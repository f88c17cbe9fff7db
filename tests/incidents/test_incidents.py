from datetime import timedelta

import time_machine
from django.utils import timezone

from tests.support.senders import alertmanager_body


def statuses(shop):
    return [incident["status"] for incident in shop.listed("incidents/")]


def test_alerts_that_agree_in_the_grouping_labels_share_an_incident(shop):
    shop.post(
        "prom", alertmanager_body({"alertname": "A", "pod": "1"}, {"alertname": "A", "pod": "2"}, {"alertname": "B"})
    )
    alerts = shop.listed("alerts/")
    assert len(shop.listed("incidents/")) == 2
    assert alerts[1]["incident"] == alerts[2]["incident"] != alerts[0]["incident"]
    assert "alertname=A" in alerts[1]["why"]


def test_redelivery_makes_nothing_new(shop):
    incident = shop.alert()
    timeline = shop.listed(f"incidents/{incident.pk}/timeline/")
    shop.alert()
    assert (len(shop.listed("alerts/")), statuses(shop)) == (1, ["open"])
    assert shop.listed(f"incidents/{incident.pk}/timeline/") == timeline


def test_an_incident_resolves_only_when_all_its_alerts_have(shop):
    shop.alert(pod="1")
    shop.alert(pod="2")
    shop.alert(pod="1", status="resolved")
    assert statuses(shop) == ["open"]
    shop.alert(pod="2", status="resolved")
    assert statuses(shop) == ["resolved"]


def test_an_alert_that_returns_soon_reopens_its_incident_and_later_opens_a_new_one(shop):
    for status in ("firing", "resolved", "firing"):
        shop.alert(status=status)
    assert statuses(shop) == ["open"]
    shop.alert(status="resolved")
    with time_machine.travel(timezone.now() + timedelta(minutes=31)):
        shop.alert()
    assert statuses(shop) == ["open", "resolved"]


def test_the_first_matching_policy_wins_and_an_alert_that_none_matches_is_listed(shop):
    shop.apply(
        policies=[
            {"slug": "everything", "match": {"min_severity": "high"}},
            {"slug": "db", "position": 1, "match": {"labels": {"team": "~db|data"}, "sources": ["prom"]}},
        ]
    )
    shop.alert("One", team="data", severity="critical")
    shop.alert("Two", severity="critical")
    shop.alert("Stray")
    assert [incident["policy"] for incident in shop.listed("incidents/")] == ["everything", "db"]
    assert "Stray" in shop.page("alerts/?show=without+an+incident")


def test_a_worse_alert_escalates_and_clears_the_acknowledgement(shop):
    incident = shop.alert(severity="warning")
    assert (
        shop.api("post", f"incidents/{incident.pk}/acknowledge/", role="contributor").json()["status"] == "acknowledged"
    )
    shop.alert(severity="critical")
    (found,) = shop.listed("incidents/")
    assert (found["status"], found["severity"]) == ("open", "critical")


def test_people_open_comment_on_and_resolve_an_incident(shop):
    assert (
        "Printer on fire"
        in shop.submit("incidents/new/", {"title": "Printer on fire", "severity": 2}, "contributor").text
    )
    (incident,) = shop.listed("incidents/")
    shop.submit(f"incidents/{incident['id']}/comment/", {"text": "<b>Put out</b>"}, "contributor")
    page = shop.submit(f"incidents/{incident['id']}/resolve/", role="contributor") and shop.page(
        f"incidents/{incident['id']}/"
    )
    assert "&lt;b&gt;Put out" in page
    assert shop.api("post", f"incidents/{incident['id']}/acknowledge/").status_code == 409


def test_a_task_is_made_and_finished(shop):
    incident = shop.alert()
    shop.submit(f"incidents/{incident.pk}/task/", {"title": "Add a disk", "status": "open"}, "contributor")
    (task,) = shop.listed("tasks/?status=open")
    assert task["incident"] == incident.pk
    done = shop.api(
        "patch", f"tasks/{task['id']}/", {"status": "done", "assignee": "shop-editor"}, "contributor"
    ).json()
    assert (done["status"], done["assignee"]) == ("done", "shop-editor")


def test_a_policy_cannot_come_to_name_a_source_that_is_not_there(shop):
    refusal = shop.api("patch", "policies/everything/", {"match": {"sources": ["prm"]}})
    assert "Did you mean “prom”?" in refusal.json()["match"]["sources"][0]
    shop.api("patch", "policies/everything/", {"match": {"sources": ["prom"]}})
    assert shop.api("patch", "sources/prom/", {"slug": "other"}).status_code == 400
    assert shop.api("delete", "sources/prom/").status_code == 409
