from datetime import timedelta

from django.test import Client
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from runs.workers.models import Worker
from tests.support.shop import Shop
from tests.support.workers import tick


def test_healthz_shows_the_queue_and_a_stalled_worker(shop):
    shop.agent()
    shop.start()
    for kind in ("runner", "clock"):
        Worker.objects.create(name=kind, kind=kind, seen_at=timezone.now())
    healthy = Client().get("/healthz")
    assert (healthy.status_code, healthy.json()["queued_runs"], healthy.json()["stalled_workers"]) == (200, 1, 0)
    Worker.objects.filter(kind="runner").update(seen_at=timezone.now() - timedelta(minutes=1))
    stalled = Client().get("/healthz")
    assert (stalled.status_code, stalled.json()["runner"], stalled.json()["stalled_workers"]) == (503, "down", 1)
    Worker.objects.filter(kind="runner").update(seen_at=timezone.now() - timedelta(minutes=11))
    tick()
    assert Client().get("/healthz").json()["stalled_workers"] == 0


def test_metrics_need_a_token_and_cover_only_its_owners_projects(shop, model):
    Shop("other").alert()
    shop.agent()
    shop.run()
    shop.start()
    Worker.objects.create(name="runner-1", kind="runner", seen_at=timezone.now() - timedelta(minutes=1))
    assert Client().get("/metrics").status_code == 401
    text = shop.client("viewer").get("/metrics", headers={"Accept": "application/openmetrics-text"}).text
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert samples["firstwatch_queue_depth", "shop"] == samples["firstwatch_runs", "shop", "completed"] == 1
    assert samples["firstwatch_tokens_total", "helper", "agent", "shop"] == 120
    assert samples["firstwatch_worker_silent_seconds", "runner", "runner-1"] >= 60
    assert "other" not in text
