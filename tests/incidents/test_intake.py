import base64
import gzip
import json
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import OperationalError
from django.test import Client

from incidents.formats.protocol import Batch, EventIn
from incidents.intake import bodies, writer
from incidents.sources.models import Event, Receipt, RejectedItem, Source
from tests.support.loopback import eventually
from tests.support.senders import TOKEN, alertmanager_body
from tests.support.workers import tick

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
        "[INFO] not JSON either",
        '{"kind": "log", "time": "2026-01-01T10:00:00+01:00", "message": "a\\u0000b \\ud83d", "level": "ERROR"}',
        '{"kind": "reading", "time": 1767258000, "tag": "plant/t1/level", "value": 3.5}',
        "this line is broken",
        "",
        '{"kind": "change", "service": "cart", "title": "Deploy", "ref": "abc"}',
        '{"title": "Cart is slow", "severity": "error", "labels": {"shard": 3}}',
    ]
    reply = shop.post("events", "\r\n".join(lines)).json()
    assert (reply["accepted"], reply["rejected"]) == (4, 2)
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


def test_a_body_beyond_a_limit_is_refused_in_little_memory_and_stores_nothing(shop):
    zipped = {"Content-Encoding": "gzip"}
    cases = [
        (gzip.compress(bytes(2**20)) * 500, zipped, 413, "16 MiB"),
        (gzip.compress(b"[" + b"{}," * 5_000_000 + b"{}]", 1), zipped, 413, "1,000,000 values"),
        (json.dumps([{"title": "A"}] * 50_001), {}, 413, "50,000 items"),
        ("{}\n" * 50_001, {}, 413, "50,000 items"),
        (gzip.compress(b"{}")[:-5], zipped, 400, "gzip"),
        ("{}", {"Content-Encoding": "br"}, 400, "only gzip"),
        ('[\n{"title": "A"}\n', {}, 400, "Not valid JSON"),
    ]
    for body, headers, status, cause in cases:
        tracemalloc.start()
        response = shop.post("events", body, **headers)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert (response.status_code, cause in response.json()["error"], peak < 64 * 2**20) == (status, True, True)
    assert shop.listed("alerts/") == []
    assert shop.post("prom", gzip.compress(json.dumps(ALERT).encode()), **zipped).json()["accepted"] == 1


def test_a_small_body_does_not_wait_for_large_ones(shop, monkeypatch):
    monkeypatch.setattr(bodies, "_room", threading.Semaphore(0))
    monkeypatch.setattr(bodies, "WAIT_SECONDS", 0)
    large = shop.post("prom", json.dumps(ALERT) + " " * 2**20)
    assert (large.status_code, large["Retry-After"], shop.post("prom", ALERT).status_code) == (503, "5", 200)


def test_a_fault_in_a_format_sets_its_item_aside(shop, monkeypatch):
    monkeypatch.setattr("incidents.formats.values.alert", lambda **_: 1 / 0)
    assert shop.post("events", [{"title": "A"}, {"kind": "log", "message": "B"}]).json()["accepted"] == 1
    assert "ZeroDivisionError" in shop.listed("sources/events/rejected/")[0]["reason"]


def test_a_quiet_source_does_not_wait_for_the_backlog_of_a_noisy_one(monkeypatch):
    written, go = [], threading.Event()
    monkeypatch.setattr(writer, "_write", lambda group: (go.wait(10), written.extend(p.source.pk for p in group)))
    full = Batch(events=[EventIn("log", None, "", "noise")] * writer.EVENTS_AT_ONCE)
    with ThreadPoolExecutor(9) as threads:
        for _ in range(8):
            threads.submit(writer.store, Source(pk=1), full, [None])
        eventually(lambda: len(writer._waiting.get(1, ())) == 7)
        threads.submit(writer.store, Source(pk=2), Batch(events=full.events[:1]), [None])
        eventually(lambda: 2 in writer._waiting)
        go.set()
    assert written == [1, 1, 2, 1, 1, 1, 1, 1, 1]


def test_only_the_latest_deliveries_and_rejected_items_are_kept(shop, monkeypatch):
    for model in (Receipt, RejectedItem):
        monkeypatch.setattr(model, "KEPT", 2)
    shop.alert()
    for number in range(4):
        shop.post("events", [number])
    tick()
    assert [item["raw"] for item in shop.listed("sources/events/rejected/")] == ["3", "2"]
    assert [len(shop.listed(f"sources/{slug}/deliveries/")) for slug in ("events", "prom")] == [2, 1]
