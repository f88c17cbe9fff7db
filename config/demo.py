"""A made-up outage at a web shop, posted through the real intake."""

import json
import random
import secrets
import time
import urllib.request
from collections.abc import Iterator
from typing import Any

from config.projectfile.applying import apply
from config.serving.first_start import starter_project
from incidents.models import Incident

MINUTES = 60
DEPLOYED = 7  # minutes ago
BROKE = 6
SERVICES = ("frontend", "checkout", "payments", "catalog")
CALLS = (("frontend", "checkout"), ("frontend", "catalog"), ("checkout", "payments"))


def play(url: str) -> Incident:
    """Returns the incident once it has its note, or after a short wait for a slow model."""
    token = secrets.token_hex(16)
    sources = [
        {"slug": "events", "format": "firstwatch", "token": token, "description": "Logs, metrics and deploys."},
        {"slug": "alertmanager", "format": "alertmanager", "token": token},
    ]
    calls = [{"caller": caller, "callee": callee} for caller, callee in CALLS]
    apply(starter_project("demo", "Demo shop", sources) | {"calls": calls}, "demo")
    now = time.time()
    for source, body in (("events", list(_events(now))), ("alertmanager", _alerts(now))):
        request = urllib.request.Request(
            f"{url}/ingest/demo/{source}/", json.dumps(body).encode(), {"Authorization": f"Bearer {token}"}
        )
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60).close()
    incident = Incident.objects.filter(project__slug="demo").latest("pk")
    while time.time() < now + 10 and not incident.findings.exists():
        time.sleep(0.1)
    return incident


def _events(now: float) -> Iterator[dict[str, Any]]:
    chance = random.Random(1)
    yield {
        "kind": "change",
        "time": now - 48 * 60,
        "service": "catalog",
        "title": "Deploy catalog 3.2.0: lazy-load product images",
        "ref": "9be41c7",
    }
    yield {
        "kind": "change",
        "time": now - DEPLOYED * 60,
        "service": "payments",
        "title": "Deploy payments 2.14.0: move database settings into the chart",
        "ref": "4f2a9d1",
        "diff": "--- a/chart/values.yaml\n+++ b/chart/values.yaml\n-  DB_POOL_SIZE: 50\n+  DB_POOL_SIZE: 5",
    }
    for second in range(MINUTES * 60, 0, -6):
        broken = second < BROKE * 60
        for service, level, message in _request(chance, fails=broken and chance.random() < 0.7):
            yield {"kind": "log", "time": now - second, "service": service, "level": level, "message": message}
        if second % 30 == 0:
            for service, metric, value in _readings(broken):
                yield {
                    "kind": "reading",
                    "time": now - second,
                    "service": service,
                    "metric": metric,
                    "value": round(value * chance.uniform(0.9, 1.1), 4),
                }


def _request(chance: random.Random, *, fails: bool) -> Iterator[tuple[str, str, str]]:
    order, buyer = chance.randrange(10**5, 10**6), f"buyer{chance.randrange(400)}@example.com"
    yield "catalog", "info", f"GET /products/{chance.randrange(900)} 200 in {chance.randrange(8, 30)}ms"
    if fails:
        yield (
            "payments",
            "error",
            f"order {order}: no database connection after 5000ms (pool size 5, waiting {chance.randrange(30, 90)})",
        )
        yield "checkout", "error", f"order {order} for {buyer} failed: payments answered 503"
        yield "frontend", "warning", f"POST /checkout 502 in {chance.randrange(5000, 5200)}ms"
    else:
        yield "payments", "info", f"order {order}: charged in {chance.randrange(60, 140)}ms"
        yield "checkout", "info", f"order {order} placed for {buyer}"
        yield "frontend", "info", f"POST /checkout 200 in {chance.randrange(120, 260)}ms"


def _readings(broken: bool) -> Iterator[tuple[str, str, float]]:
    for service, usual in zip(SERVICES, (240, 190, 110, 25), strict=True):
        hit = broken and service != "catalog"
        yield service, "latency_p95_ms", usual + 4900 * hit
        yield service, "error_rate", 0.002 + 0.6 * hit
        yield service, "cpu_cores", 0.4
    yield "payments", "db_pool_waiting", 60 if broken else 0.5


def _alerts(now: float) -> dict[str, Any]:
    alerts = [
        {
            "labels": {
                "alertname": "CheckoutErrors",
                "severity": "critical",
                "cluster": "prod",
                "namespace": "shop",
                "service": "checkout",
                "pod": pod,
            },
            "annotations": {"summary": "More than half of all orders fail"},
            "startsAt": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(now - 60)),
        }
        for pod in ("checkout-6d8f7c9b5-x2k4q", "checkout-6d8f7c9b5-m7r9z")
    ]
    return {"version": "4", "status": "firing", "alerts": alerts}
