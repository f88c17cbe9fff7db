"""Log lines in batches, until they are on disk; and how long an alert from another source takes meanwhile."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

from tests.benchmarks.load import alert_bodies, installed, p95
from tests.support.senders import SOURCES_AND_POLICY, TOKEN

BATCHES, LINES, CLIENTS = 100, 1000, 4


def shapes():
    texts = [
        f"GET /cart/{n} answered 200 in {n % 97} ms for the session {n * 7919:x}, from web-{n % 8}"
        for n in range(LINES)
    ]
    now = time.time()
    lines = [{"kind": "log", "time": now, "service": "cart", "level": "info", "message": text} for text in texts]
    attributes = [{"key": "http.route", "value": {"stringValue": "/cart/:id"}}]
    record = {"timeUnixNano": str(int(now * 1e9)), "severityNumber": 9, "attributes": attributes}
    records = [record | {"body": {"stringValue": text}} for text in texts]
    protobuf = ParseDict({"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}, ExportLogsServiceRequest())
    zipped = {"Content-Type": "application/x-protobuf", "Content-Encoding": "gzip"}
    yield "a JSON array", "events", json.dumps(lines), {}
    yield "JSON Lines", "events", "\n".join(map(json.dumps, lines)), {}
    yield "OTLP as gzipped protobuf", "otlp", gzip.compress(protobuf.SerializeToString()), zipped


def flood(firstwatch, source, body, headers):
    def post(_):
        firstwatch.http.post(f"/ingest/shop/{source}/?token={TOKEN}", content=body, headers=headers).raise_for_status()

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        list(clients.map(post, range(BATCHES)))
    return time.perf_counter() - started


def measure():
    with installed() as firstwatch:
        firstwatch.apply(sources=[*SOURCES_AND_POLICY["sources"], {"slug": "otlp", "format": "otlp", "token": TOKEN}])
        firstwatch.serve()
        for name, source, *request in shapes():
            rate = BATCHES * LINES / flood(firstwatch, source, *request)
            assert firstwatch.listed(f"sources/{source}/deliveries/")[0]["outcome"] == f"{LINES:,} log lines."
            yield f"{name}, {LINES:,} a request, {CLIENTS} clients: {rate:,.0f} lines/s"
        with ThreadPoolExecutor(1) as beside:
            flooding, alerts = beside.submit(flood, firstwatch, *next(shapes())[1:]), iter(alert_bodies(10_000))
            waits = []
            while not flooding.done() or len(waits) < 2:
                waits.append(firstwatch.post("prom", next(alerts)).raise_for_status().elapsed.total_seconds())
        yield f"an alert from another source during such a flood, p95: {p95(waits) * 1000:.0f} ms"
