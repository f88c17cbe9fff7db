"""New Alertmanager alerts, until each is stored and in an incident. Root cause is named, under the default limits."""

from tests.benchmarks import peers
from tests.benchmarks.load import alert_bodies, installed, post_all
from tests.benchmarks.peers import alerta

SHAPES = {"1 a request, 16 clients": (3000, 1, 16), "50 a request, 4 clients": (15_000, 50, 4)}


def measure():
    for shape, (count, per_request, clients) in SHAPES.items():
        with installed() as firstwatch:
            firstwatch.apply(
                agents=[{"slug": "root-cause", "triggers": [{"when": "incident_created", "policy": "everything"}]}]
            )
            firstwatch.serve()
            seconds = post_all(f"{firstwatch.url}/ingest/shop/prom/", alert_bodies(count, per_request), clients)
            assert firstwatch.count("incidents/") == count
            yield f"{shape}: {count / seconds:,.0f} alerts/s"
        if peers.WANTED:
            with alerta.webhook() as url:
                theirs = count // 3 / post_all(url, alert_bodies(count // 3, per_request), clients, token=None)
            yield f"{shape}, Alerta 9.1: {theirs:,.0f} alerts/s. Firstwatch is {count / seconds / theirs:.1f}× that"
