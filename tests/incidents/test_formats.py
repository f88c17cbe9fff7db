"""What is particular to each sender."""

import base64
import gzip
import hmac
import html
import json
import re
from datetime import timedelta
from urllib.parse import urlencode

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from django.test import Client
from django.utils import timezone
from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse

from incidents.formats.protocol import formats
from incidents.models import Alert, Incident
from incidents.sources.models import Event, RejectedItem
from policies import outbound
from tests.support.senders import TOKEN, alertmanager_body

AT_AMAZON = "https://sns.eu-west-1.amazonaws.com/"


def add(shop, format, **settings):
    shop.apply(sources=[{"slug": format, "format": format, "token": TOKEN, **settings}])


def test_every_format_has_a_set_up_and_a_test_that_arrives(shop):
    shop.apply(sources=[{"slug": name, "format": name} for name in formats()])
    assert len(formats()) == 14
    for name in formats():
        assert f"/ingest/shop/{name}/" in shop.page(f"sources/{name}/", "viewer")
        assert shop.api("post", f"sources/{name}/test/").status_code == 200
        (delivery,) = shop.listed(f"sources/{name}/deliveries/", "viewer")
        assert re.fullmatch(r"Test: 1 (firing alert|log line|change)\.", delivery["outcome"]), name


def test_prometheus_alerts_fire_until_their_end(shop):
    add(shop, "prometheus")
    now = timezone.now()
    for minutes, status in ((4, "firing"), (-1, "resolved")):
        alert = {"labels": {"alertname": "Down"}, "endsAt": (now + timedelta(minutes=minutes)).isoformat()}
        assert shop.post("prometheus", [alert], "api/v2/alerts").status_code == 200
        assert Alert.objects.get().status == status


def test_pagerduty_takes_its_key_from_the_body_and_answers_as_pagerduty_does(shop):
    add(shop, "pagerduty")

    def send(action, key=TOKEN, **event):
        body = {"routing_key": key, "event_action": action, **event}
        return shop.post("pagerduty", body, "v2/enqueue", Authorization="")

    payload = {"summary": "Disk full", "source": "db-1", "severity": "error"}
    assert send("trigger", "wrong", payload=payload).status_code == 401
    first, again = send("trigger", payload=payload), send("trigger", payload=payload)
    key = first.json()["dedup_key"]
    assert (first.status_code, again.json()) == (
        202,
        {"status": "success", "message": "Event processed", "dedup_key": key},
    )
    for action in ("acknowledge", "resolve"):
        assert send(action, dedup_key="unknown").status_code == send(action, dedup_key=key).status_code == 202
        assert Incident.objects.get().status == f"{action}d"
    assert [(alert.title, alert.labels) for alert in Alert.objects.all()] == [("Disk full", {"source": "db-1"})]

    refused = send("trigger", payload={})
    assert (refused.status_code, refused.json()["errors"]) == (400, ["“payload.summary” is missing."])
    assert shop.post("pagerduty", f'{{"routing_key": "{TOKEN}", ').status_code == 400
    assert [TOKEN in item.raw for item in RejectedItem.objects.all()] == [False, False]

    change = {"routing_key": TOKEN, "payload": {"summary": "Deploy 42", "source": "cart"}}
    assert shop.post("pagerduty", change, "v2/change/enqueue", Authorization="").status_code == 202
    assert list(Event.objects.values_list("kind", "service", "text")) == [("change", "cart", "Deploy 42")]


def test_a_signature_is_checked_only_where_the_source_asks(shop):
    for name, header, prefix, stamp in [
        ("grafana", "X-Grafana-Alerting-Signature", "", ""),
        ("grafana", "X-Grafana-Alerting-Signature", "", "1700000000"),
        ("sentry", "Sentry-Hook-Signature", "", ""),
        ("github", "X-Hub-Signature-256", "sha256=", ""),
    ]:
        add(shop, name, check_signature=True, signing_secret="between us")
        body = json.dumps(formats()[name].sample)
        signature = hmac.new(b"between us", (f"{stamp}:{body}" if stamp else body).encode(), "sha256").hexdigest()
        headers = {header: prefix + signature, "X-Grafana-Alerting-Timestamp": stamp}
        attempts = [(body, headers), (body + " ", headers), (body, {}), (body, {header: "é"})]
        assert [shop.post(name, sent, **signed).status_code for sent, signed in attempts] == [200, 401, 401, 401]
    for name, cause in (("datadog", "does not sign"), ("github", "needs the sender's secret")):
        assert cause in shop.api("post", "sources/", {"slug": "new", "format": name, "check_signature": True}).text


def test_an_sns_signature_is_checked_with_a_certificate_from_amazon_only(shop, monkeypatch):
    key, now, fetched = rsa.generate_private_key(65537, 2048), timezone.now(), []
    name = x509.Name.from_rfc4514_string("CN=test")
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
    pem = certificate.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)

    async def fetch(method, url, **options):
        fetched.append(url)
        if "down" in url:
            raise outbound.Unreachable("Cannot connect.")
        return outbound.Response(200, {}, pem, False)

    def send(address, version="2", **changed):
        envelope = {"Message": "Hello", "MessageId": "1", "Timestamp": "now", "TopicArn": "t", "Type": "Notification"}
        signed = "".join(f"{name}\n{value}\n" for name, value in envelope.items()).encode()
        signature = key.sign(signed, padding.PKCS1v15(), hashes.SHA256() if version == "2" else hashes.SHA1())
        envelope |= {"Signature": base64.b64encode(signature).decode(), "SignatureVersion": version, "Subject": None}
        return shop.post("cloudwatch", envelope | {"SigningCertURL": address} | changed).status_code

    monkeypatch.setattr(outbound, "fetch", fetch)
    add(shop, "cloudwatch", check_signature=True)
    good = f"{AT_AMAZON}key.pem"
    assert [send(good), send(good, "1"), send(good, Message="Forged"), send(f"{AT_AMAZON}down.pem")] == [
        200,
        200,
        401,
        503,
    ]
    for other in (good.replace("eu-west-1", "s3"), good.replace(".com", ".com.example"), good.replace("https", "http")):
        assert send(other) == 401
    assert fetched == [good, f"{AT_AMAZON}down.pem"]


def test_an_sns_confirmation_link_is_shown_to_admins_and_never_fetched(shop, monkeypatch):
    monkeypatch.setattr(outbound, "session", lambda: pytest.fail("It was fetched."))
    add(shop, "cloudwatch")
    link = f"{AT_AMAZON}?Action=ConfirmSubscription"
    for offered in (link, "https://example.com/?Action=ConfirmSubscription"):
        assert shop.post("cloudwatch", {"Type": "SubscriptionConfirmation", "SubscribeURL": offered}).status_code == 200
    assert [found["link"] for found in shop.listed("sources/cloudwatch/confirmations/")] == [link]
    assert f'href="{link}"' in shop.page("sources/cloudwatch/")
    assert link not in shop.page("sources/cloudwatch/", "editor")
    assert not Alert.objects.exists()


def test_otlp_gives_the_same_line_from_json_and_from_gzipped_protobuf(shop):
    add(shop, "otlp")
    record = {
        "timeUnixNano": "1700000000500000000",
        "severityNumber": 17,
        "body": {
            "kvlistValue": {"values": [{"key": "tried", "value": {"arrayValue": {"values": [{"doubleValue": 1.5}]}}}]}
        },
        "attributes": [
            {"key": "status", "value": {"intValue": "503"}},
            {"key": "code.line", "value": {"intValue": "7"}},
        ],
    }
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": "cart"}}]}
    request = {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [record, {}]}]}]}

    def protobuf(body):
        address = f"/ingest/shop/otlp/v1/logs?token={TOKEN}"
        return Client().post(
            address, gzip.compress(body), "application/x-protobuf", headers={"Content-Encoding": "gzip"}
        )

    assert shop.post("otlp", request).json()["partialSuccess"]["rejectedLogRecords"] == "1"
    reply = protobuf(ParseDict(request, ExportLogsServiceRequest()).SerializeToString())
    assert ExportLogsServiceResponse.FromString(reply.content).partial_success.rejected_log_records == 1
    lines = [(e.time.timestamp(), e.service, e.level, e.text, e.detail) for e in Event.objects.all()]
    assert lines == [(1700000000.5, "cart", "error", '{"tried": [1.5]}', {"status": "503"})] * 2
    assert (shop.post("otlp", {}).json(), protobuf(b"").content) == ({}, b"")
    assert [protobuf(body).status_code for body in (b"\xff\xff", b"\x0a\x00" * 2_000_000)] == [400, 413]


def test_github_pushes_and_deployments_are_changes_however_often_they_are_delivered(shop):
    add(shop, "github")
    commit = {"id": "abc", "message": "Shrink the pool\n\nTo 5.", "author": {"username": "dev"}, "modified": ["db.py"]}
    push = {"ref": "refs/heads/main", "repository": {"name": "cart", "pushed_at": 1700000000}, "commits": [commit]}
    deployment = {"deployment": {"sha": "abc", "ref": "main", "environment": "prod"}, "repository": {"name": "cart"}}
    for event, body in [
        ("ping", {"zen": "Keep it simple."}),
        ("push", push),
        ("push", urlencode({"payload": json.dumps(push)})),
        ("deployment_status", deployment | {"deployment_status": {"state": "queued"}}),
        ("deployment_status", deployment | {"deployment_status": {"state": "success"}}),
    ]:
        assert shop.post("github", body, **{"X-GitHub-Event": event}).json()["rejected"] == 0
    pushed, deployed = Event.objects.filter(kind="change", service="cart").order_by("pk")
    assert (pushed.text, deployed.text) == ("Shrink the pool", "Deploy of main to prod: success")
    assert pushed.detail == {"author": "dev", "ref": "abc", "branch": "main", "text": "To 5.", "diff": "M db.py"}


def test_the_templates_on_the_page_fire_and_resolve_one_alert(shop):
    datadog = {"$ALERT_ID": "7", "$ALERT_SCOPE": "host:a", "$TAGS": "monitor,url:a:b", "$ALERT_PRIORITY": "P1"}
    zabbix = {"{EVENT.ID}": "7", "{EVENT.NAME}": "Disk full", "{EVENT.NSEVERITY}": "5", "{HOST.NAME}": "a"}
    zabbix |= {"{EVENT.TAGSJSON}": '[{"tag": "url", "value": "a:b"}, {"tag": "monitor", "value": ""}]'}
    cases = {
        "datadog": (
            r'"(\w+)": "(\$\w+)"',
            datadog | {"$EVENT_TITLE": "[P1] [Triggered on {host:a}] Disk full", "$ALERT_TRANSITION": "Triggered"},
            datadog | {"$EVENT_TITLE": "[P1] [Recovered] Disk full", "$ALERT_TRANSITION": "Recovered"},
        ),
        "zabbix": (r"(?m)^(\w+) +(\{[A-Z.]+\})", zabbix | {"{EVENT.VALUE}": "1"}, zabbix | {"{EVENT.VALUE}": "0"}),
    }
    for name, (pattern, *steps) in cases.items():
        add(shop, name)
        template = re.findall(pattern, html.unescape(shop.page(f"sources/{name}/")))
        for status, known in zip(("firing", "resolved"), steps, strict=True):
            shop.post(name, {key: known.get(variable, "") for key, variable in template})
            alert = Alert.objects.get(source__slug=name)
            assert (alert.status, alert.title, alert.get_severity_display()) == (status, "Disk full", "Critical")
            assert alert.labels == {"host": "a", "monitor": "true", "url": "a:b"}


def test_mappings_turn_any_json_into_events(shop):
    mappings = {
        "items": "result.checks",
        "fingerprint": "id",
        "title": "missing | 'Check' + check.name",
        "status": "up",
        "severity": "rank",
        "labels.host": "hosts.0",
    }
    add(shop, "mapped", mappings=mappings, value_maps={"status.true": "resolved", "severity.1": "critical"})
    check = {"id": 9, "check": {"name": "web"}, "up": False, "rank": 1, "hosts": ["a"], "tags": "team:pay"}
    assert shop.post("mapped", {"result": {"checks": [check, 7]}}).json()["rejected"] == 1
    (alert,) = shop.listed("alerts/", "viewer")
    assert (alert["title"], alert["labels"]) == ("Check web", {"team": "pay", "host": "a"})
    assert (alert["status"], alert["severity"], alert["original_severity"]) == ("firing", "critical", "1")
    shop.post("mapped", {"result": {"checks": [check | {"up": True, "check": {"name": "renamed"}}]}})
    assert Alert.objects.get().status == "resolved"
    assert "no list at “result.checks”" in shop.post("mapped", {}).json()["error"]

    add(shop, "mapped", mappings={"kind": "'reading'", "tag": "site + sensor", "value": "v"}, value_maps={})
    shop.post("mapped", '{"site": "north", "sensor": "t1", "v": "0"}\n{"site": "north", "sensor": "t2", "v": 2}')
    assert list(Event.objects.order_by("pk").values_list("text", "value")) == [("north t1", 0), ("north t2", 2)]
    for wrong, hint in [({"mappings": {"titel": "a"}}, "“title”"), ({"value_maps": {"status.UP": "fine"}}, "resolved")]:
        assert hint in shop.api("patch", "sources/mapped/", wrong).text


def test_a_source_page_previews_a_body_and_shows_what_became_of_each_delivery(shop):
    body = json.dumps(alertmanager_body({"alertname": "Tried"}))
    assert "Alert, firing, medium: Tried" in shop.submit("sources/prom/test/", {"body": body, "preview": ""}).text
    assert "Not valid JSON" in shop.submit("sources/prom/test/", {"body": "{"}).text
    assert not Alert.objects.exists()
    assert "The test arrived: 1 firing alert." in shop.submit("sources/prom/test/", {"body": body}).text
    shop.post("prom", json.loads(body) | {"truncatedAlerts": 4})
    for _ in range(3):
        shop.post("prom", body, Authorization="Bearer wrong")
    page = shop.page("sources/prom/", "viewer")
    assert f"incident #{Incident.objects.get().pk}" in page
    assert "left out 4 alerts" in page
    assert page.count("The token is wrong.") == 1
