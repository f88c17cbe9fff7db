"""How late a held page goes, with the model hung, a webhook hung and 500 runs in flight."""

import contextlib
import time
from datetime import datetime

from tests.benchmarks.load import alert_bodies, installed, post_all
from tests.support.installation import triggered_agent
from tests.support.loopback import eventually
from tests.support.model import ScriptedModel, hangs
from tests.support.receivers import Receiver

WAIT, RUNS, MORE = 10, 500, 20


def measure():
    with (
        installed(FIRSTWATCH_MAX_TRIGGERED_RUNS_PER_MINUTE="0") as firstwatch,
        contextlib.closing(ScriptedModel()) as model,
        contextlib.closing(Receiver()) as receiver,
    ):
        model.script(hangs)
        stages = [{"analysis": True, "wait_seconds": WAIT}, {"channel": "hang"}, {"channel": "hook"}]
        trigger = {"when": "notification_stage", "policy": "everything", "stage": 1}
        firstwatch.apply(
            model,
            channels=[receiver.webhook(), receiver.webhook("hang")],
            policies=[{"slug": "everything", "stages": stages}],
            agents=[triggered_agent(triggers=[trigger], limits={"max_concurrent": 10_000})],
        )
        firstwatch.serve()
        url = f"{firstwatch.url}/ingest/shop/prom/"
        post_all(url, alert_bodies(RUNS, 50, "Storm"), 4)
        eventually(lambda: model.in_flight >= RUNS and len(receiver.got()) >= RUNS, 180, 0.5)
        yield f"{RUNS} holds that end together: {lateness(firstwatch, receiver, 'Storm')}"
        for body in alert_bodies(MORE, 1, "Single"):
            post_all(url, [body], 1)
            time.sleep(0.23)
        eventually(lambda: len(receiver.got()) >= RUNS + MORE, 60, 0.5)
        yield f"one at a time, {model.in_flight} runs in flight: {lateness(firstwatch, receiver, 'Single')}"


def lateness(firstwatch, receiver, prefix):
    """From the end of the wait, counted from the incident's opening, until the webhook has the page."""
    opened = {
        one["id"]: datetime.fromisoformat(one["opened_at"]).timestamp() for one in firstwatch.listed("incidents/")
    }
    arrivals = [request["at"] for request in receiver.requests if request["path"] == "/hook"]
    pages = [(at, page) for at, page in zip(arrivals, receiver.got(), strict=True) if prefix in page["title"]]
    assert not any("Written by AI" in page["text"] for _, page in pages)
    late = sorted(at - opened[page["incident"]] - WAIT for at, page in pages)
    return f"late by {late[0]:.2f} s at least, {late[len(late) // 2]:.2f} s at the median, {late[-1]:.2f} s at most"
