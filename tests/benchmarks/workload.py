"""The run that every row measures: five turns, with four tool results of 2 kB."""

import contextlib
import time

from tests.benchmarks.load import alert_bodies, installed, post_all
from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.model import ScriptedModel, call, calls, says

TOPICS = ("timeout", "refused", "evicted", "throttled")


def lines_about(topic):
    return [f"request {7000 + n} to payments-{n % 3} was {topic} after {300 + n}ms, retrying soon" for n in range(22)]


RESULTS = {topic: "\n".join(f"01-01 10:00:00 checkout {line}" for line in lines_about(topic)) for topic in TOPICS}


@contextlib.contextmanager
def ready(delay, **options):
    """Yields a warmed-up server and its model. The limits on triggers, concurrency and tokens are lifted."""
    with (
        installed(FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE="0", **options) as firstwatch,
        contextlib.closing(ScriptedModel()) as model,
    ):
        reads = [calls(call("read_events", topic, source="events", contains=topic)) for topic in TOPICS]
        model.by_turn(*reads, says('**Likely:** payments is overloaded: "was timeout after 300ms" [E3]'))
        firstwatch.apply(model, agents=[triggered_agent(limits={"max_concurrent": 10_000})])
        firstwatch.serve()
        firstwatch.post(
            "events",
            [
                {"kind": "log", "service": "checkout", "message": line}
                for topic in TOPICS
                for line in lines_about(topic)
            ],
        )
        complete(firstwatch, model, 5, "Warm")
        model.delay = delay
        yield firstwatch, model


def complete(firstwatch, model, count, prefix, watch=lambda: None):
    """Seconds from the first alert until `count` more runs have their notes."""
    before, started = firstwatch.count("runs/"), time.perf_counter()
    model.requests.clear()
    model.heads.clear()
    post_all(f"{firstwatch.url}/ingest/shop/prom/", alert_bodies(count, 50, prefix), 4)
    eventually(lambda: watch() or (len(model.requests) >= 5 * count and not model.in_flight), 600, 0.02)
    eventually(lambda: firstwatch.count("runs/", status="completed") == before + count, 60, 0.05)
    return time.perf_counter() - started
