"""A real Prometheus, with one rule over one gauge that the test controls, and a real Alertmanager."""

import contextlib

import yaml
from aiohttp import web

from tests.real.programs import program, running
from tests.support.loopback import Service, free_port


class Exporter(Service):
    def __init__(self):
        self.depth = 0
        super().__init__(self._metrics)

    async def _metrics(self, request):
        return web.Response(text=f'queue_depth{{service="mailer"}} {self.depth}\n')


@contextlib.contextmanager
def prometheus(folder, exporter, alertmanagers=()):
    """Yields its address. It fires QueueDeep while the exporter's depth is over 10."""
    rule = {
        "alert": "QueueDeep",
        "expr": "queue_depth > 10",
        "labels": {"severity": "critical"},
        "annotations": {"summary": "Mail is piling up"},
    }
    (folder / "rules.yml").write_text(yaml.safe_dump({"groups": [{"name": "test", "rules": [rule]}]}))
    settings = {
        "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
        "rule_files": ["rules.yml"],
        "alerting": {"alertmanagers": list(alertmanagers)},
        "scrape_configs": [
            {"job_name": "mailer", "static_configs": [{"targets": [exporter.url.removeprefix("http://")]}]}
        ],
    }
    (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
    port = free_port()
    flags = [
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=tsdb",
        f"--web.listen-address=127.0.0.1:{port}",
        "--rules.alert.resend-delay=1s",
    ]
    with running([program("prometheus"), *flags], port, folder):
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def alertmanager(folder, receiver):
    """Yields the entry for Prometheus's `alertmanagers`."""
    route = {"receiver": receiver["name"], "group_wait": "0s", "group_interval": "1s"}
    (folder / "alertmanager.yml").write_text(yaml.safe_dump({"route": route, "receivers": [receiver]}))
    port = free_port()
    flags = [
        "--config.file=alertmanager.yml",
        "--storage.path=alerts",
        f"--web.listen-address=127.0.0.1:{port}",
        "--cluster.listen-address=",
    ]
    with running([program("prometheus-alertmanager", "alertmanager"), *flags], port, folder):
        yield {"static_configs": [{"targets": [f"127.0.0.1:{port}"]}]}
