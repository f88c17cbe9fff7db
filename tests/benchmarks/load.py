"""What the rows share: a server, a load generator, and gauges."""

import asyncio
import contextlib
import json
import statistics
import tempfile
import time

import aiohttp
import psutil
import uvloop

from tests.support.installation import Installation
from tests.support.senders import TOKEN, alertmanager_body


@contextlib.contextmanager
def installed(**options):
    with tempfile.TemporaryDirectory() as folder, Installation(folder, **options) as firstwatch:
        yield firstwatch


def alert_bodies(count, per_request=1, prefix="Alert"):
    """Every alert is new, and opens an incident of its own."""
    alerts = [
        {
            "labels": {
                "alertname": f"{prefix}{n}",
                "instance": f"web-{n}:9100",
                "service": "checkout",
                "severity": "warning",
            },
            "annotations": {
                "summary": "Latency is high",
                "description": f"The 99th percentile on web-{n} is over 2 s.",
            },
            "startsAt": "2026-01-01T10:00:00Z",
            "endsAt": "0001-01-01T00:00:00Z",
            "generatorURL": "http://prometheus.test/graph?g0.expr=latency_seconds+%3E+2",
        }
        for n in range(count)
    ]
    return [alertmanager_body(*alerts[at : at + per_request]) for at in range(0, count, per_request)]


def post_all(url, bodies, clients, token=TOKEN):
    """Seconds until every body has been acknowledged."""
    queue = iter([json.dumps(body).encode() for body in bodies])

    async def client(session):
        for body in queue:
            async with session.post(url, data=body) as reply:
                assert reply.status < 300, await reply.text()
                await reply.read()

    async def everyone():
        async with aiohttp.ClientSession(
            headers={"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        ) as session:
            await asyncio.gather(*(client(session) for _ in range(clients)))

    started = time.perf_counter()
    uvloop.run(everyone())
    return time.perf_counter() - started


def cpu_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def mebibytes(processes):
    """With shared pages counted once."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return sum(process.memory_full_info().pss for process in processes) / 2**20


def p95(samples):
    return statistics.quantiles(samples, n=20)[-1]
