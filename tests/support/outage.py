"""An outage with all that pages show of one, made as users and agents make it."""

import time

from config.demo import _events
from tests.support.estate import suggests
from tests.support.model import call, calls, says
from tests.support.senders import alertmanager_body
from tests.support.workers import work

ANSWER = """**Likely:** the deploy of payments 2.14.0 shrank its database pool from 50 to 5.

- The deploy sets "DB_POOL_SIZE: 5" [E3].
- A minute later payments logs "no database connection" [E2].

Next: give the pool its size back."""


def outage(shop, model, words=""):
    """Needs the samples. `words` go into every text that comes from a sender, a person or the model."""
    shop.use(model)
    tools = {"sources": ["prom", "events"], "runbooks": ["scale"]}
    agent = shop.agent("payments-expert", description="Knows the payment path, and its runbooks.", tools=tools)
    now = time.time()
    shop.post("events", [event for event in _events(now) if event["time"] > now - 1200])
    shop.logs(f"no database connection {words}", service="payments", level="error")
    labels = {
        "alertname": f"CheckoutErrors{words}",
        "severity": "critical",
        "service": "checkout",
        f"pod{words}": words,
    }
    alert = {"labels": labels, "annotations": {"summary": f"More than half of all orders fail{words}"}}
    shop.post("prom", alertmanager_body(alert | {"generatorURL": f"javascript:{words}"}))
    incident = shop.project.incident_set.latest("pk")
    work()
    model.by_turn(
        calls(call("read_events", source="events", contains="Deploy")),
        suggests("scale", parameters={"size": 9}, reason=f"The pool is too small.{words}")[0],
        says(f"{ANSWER} {words}"),
    )
    run = shop.run(agent.slug, incident)
    shop.submit(f"incidents/{incident.pk}/comment/", {"text": f"Looking at the **chart** now. {words}"})
    shop.api("post", "tasks/", {"title": f"Alert on the pool's size{words}", "incident": incident.pk})
    for rows in (shop.project.incident_set, shop.project.task_set):
        rows.update(assignee=shop.user("admin"))
    return run
