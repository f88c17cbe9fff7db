import base64
import json

import pytest
from django.db import OperationalError
from django.test import Client

from incidents.sources.models import Event
from tests.support.senders import TOKEN, alertmanager_body

ALERT = alertmanager_body({"alertname": "DiskFull"})


@pytest.mark.parametrize(
    ("suffix", "authorization"),
    [
        ("", f"Bearer {TOKEN}"),
        ("", "Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode()),
        (f"?token={TOKEN}", ""),
        ("api/v2/alerts", f"bearer {TOKEN}"),
    ],
)
def test_the_token_is_taken_in_each_of_its_three_places(shop, suffix, authorization):
    assert shop.post("prom", ALERT, suffix, Authorization=authorization).status_code == 200
    assert [alert["title"] for alert in shop.listed("alerts/")] == ["DiskFull"]


def test_the_address_works_without_its_last_slash_and_under_any_host_name(shop):
    response = Client().post(f"/ingest/shop/prom?token={TOKEN}", ALERT, "application/json", HTTP_HOST="firstwatch.svc")
    assert response.json()["accepted"] == 1


@pytest.mark.parametrize(
    ("source", "authorization"),
    [("prom", "Bearer wrong"), ("prom", ""), ("prom", "Basic é"), ("absent", f"Bearer {TOKEN}")],
)
def test_a_wrong_token_is_401(shop, source, authorization):
    response = shop.post(source, ALERT, Authorization=authorization)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, 'Basic realm="Firstwatch"')
    assert shop.listed("alerts/") == []


def test_a_replaced_token_stops_working(shop):
    new = shop.api("post", "sources/prom/token/").json()["token"]
    assert shop.post("prom", ALERT).status_code == 401
    assert shop.post("prom", ALERT, Authorization=f"Bearer {new}").status_code == 200


@pytest.mark.parametrize("source", ["prom", "events"])
@pytest.mark.parametrize(
    ("body", "cause"),
    [('{"alerts": [', "line 1 column 13"), ("[" * 100_000, "nested too deeply"), ("", "Not valid JSON")],
)
def test_unreadable_json_is_400_with_the_cause(shop, source, body, cause):
    response = shop.post(source, body)
    assert response.status_code == 400
    assert cause in response.json()["error"]


def test_a_body_over_the_limit_is_413_and_one_of_ten_megabytes_is_taken(shop, settings):
    assert shop.post("prom", " " * (settings.MAX_BODY_BYTES + 1)).status_code == 413
    assert shop.post("prom", json.dumps(ALERT) + " " * 10 * 2**20).status_code == 200


def test_one_bad_alert_is_kept_aside_and_does_not_fail_its_batch(shop):
    body = {"alerts": [{"labels": {"alertname": "Good"}}, {"labels": ["broken"]}, 7]}
    assert shop.post("prom", body).json()["accepted"] == 1
    assert [alert["title"] for alert in shop.listed("alerts/")] == ["Good"]
    assert "labels must be a JSON object" in shop.page("sources/prom/")
    assert '["broken"]' in shop.listed("sources/prom/rejected/")[1]["raw"]


def test_our_own_format_takes_every_kind_as_json_lines(shop):
    lines = [
        '{"kind": "log", "time": "2026-01-01T10:00:00+01:00", "message": "a\\u0000b \\ud83d", "level": "ERROR"}',
        '{"kind": "reading", "time": 1767258000, "tag": "plant/t1/level", "value": 3.5}',
        "this line is broken",
        "",
        '{"kind": "change", "service": "cart", "title": "Deploy", "ref": "abc"}',
        '{"title": "Cart is slow", "severity": "error", "labels": {"shard": 3}}',
    ]
    reply = shop.post("events", "\r\n".join(lines)).json()
    assert (reply["accepted"], reply["rejected"]) == (4, 1)
    log, reading, change = Event.objects.order_by("pk")
    assert (log.level, log.time, reading.value, change.detail) == ("error", reading.time, 3.5, {"ref": "abc"})
    (alert,) = shop.listed("alerts/")
    assert (alert["severity"], alert["labels"], alert["source"]) == ("high", {"shard": "3"}, "events")


def test_trouble_with_the_database_is_503_and_stores_nothing(shop, monkeypatch):
    def full(*_, **__):
        raise OperationalError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr("incidents.lifecycle.incidents_changed.send", full)
        assert shop.post("prom", ALERT).status_code == 503
    assert shop.listed("alerts/") == []
    assert shop.post("prom", ALERT).status_code == 200
