"""Real senders, each set up from what its source's page says."""

import contextlib
import html
import re
from urllib.parse import urlsplit

import pytest
import yaml
from django.template.loader import render_to_string
from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.log_exporter import OTLPLogExporter
from opentelemetry.logs import SeverityNumber
from opentelemetry.sdk.logs import LoggerProvider
from opentelemetry.sdk.logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.resources import Resource

from tests.real.monitoring import Exporter, alertmanager, prometheus
from tests.support.installation import Installation
from tests.support.loopback import eventually
from tests.support.senders import TOKEN


@pytest.fixture(scope="module")
def firstwatch(tmp_path_factory):
    with Installation(tmp_path_factory.mktemp("senders")) as made:
        formats = ("prometheus", "alertmanager", "pagerduty", "otlp")
        made.apply(sources=[{"slug": name, "format": name, "token": TOKEN} for name in formats])
        made.serve()
        yield made


def set_up(firstwatch, format, block=0):
    url = f"{firstwatch.url}/ingest/shop/{format}/"
    page = render_to_string(f"incidents/senders/{format}.html", {"url": url, "address": urlsplit(url), "token": TOKEN})
    return html.unescape(re.findall(r"<pre>(.*?)</pre>", page, re.S)[block])


def test_prometheus_directly_and_through_both_of_alertmanagers_receivers_fires_and_resolves(firstwatch, tmp_path):
    (direct,) = yaml.safe_load(set_up(firstwatch, "prometheus"))["alerting"]["alertmanagers"]
    webhook, pagerduty = (
        yaml.safe_load(set_up(firstwatch, name))["receivers"][0] for name in ("alertmanager", "pagerduty")
    )

    def are_all(status):
        found = sorted((alert["source"], alert["status"]) for alert in firstwatch.listed("alerts/"))
        return found == [(source, status) for source in ("alertmanager", "pagerduty", "prometheus")]

    with (
        contextlib.closing(Exporter()) as exporter,
        alertmanager(tmp_path, webhook | pagerduty) as manager,
        prometheus(tmp_path, exporter, [direct, manager]),
    ):
        exporter.depth = 99
        eventually(lambda: are_all("firing"), 60)
        assert all("QueueDeep" in alert["title"] for alert in firstwatch.listed("alerts/"))
        exporter.depth = 0
        eventually(lambda: are_all("resolved"), 60)
    assert {incident["status"] for incident in firstwatch.listed("incidents/")} == {"resolved"}


def test_opentelemetrys_exporter_delivers_gzipped_protobuf(firstwatch, monkeypatch):
    for line in set_up(firstwatch, "otlp", 1).splitlines():
        monkeypatch.setenv(*line.split("=", 1))
    provider = LoggerProvider(Resource.create({"service.name": "cart"}))
    provider.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter(compression=Compression.Gzip)))
    for number in range(300):
        provider.get_logger("cart").emit(body=f"Order {number} failed", severity_number=SeverityNumber.ERROR)
    provider.shutdown()

    match = {"service": "cart", "level": "error", "contains": r"~^Order \d+ failed$"}
    firstwatch.api("POST", "pipeline-rules/", json={"slug": "all", "source": "otlp", "action": "mute", "match": match})
    assert firstwatch.api("GET", "pipeline-rules/all/preview/").json()["matched"] == 300
