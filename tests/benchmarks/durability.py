"""Alerts lost to `kill -9` of every process, the moment that the last of 500 is acknowledged."""

from tests.benchmarks.load import alert_bodies, installed, post_all


def measure():
    with installed() as firstwatch:
        firstwatch.apply()
        firstwatch.serve()
        post_all(f"{firstwatch.url}/ingest/shop/prom/", alert_bodies(500), 16)
        firstwatch.kill()
        firstwatch.serve()
        yield f"{500 - firstwatch.count('alerts/')} of 500 lost"
