"""What the tests of approvals do again and again."""

from approvals import jobs
from tests.support.workers import run_async


def latest(shop):
    return shop.listed("approvals/")[0]


def decide(shop, how="approve", role="editor", **body):
    return shop.api("post", f"approvals/{latest(shop)['id']}/{how}/", body, role=role)


def execute(shop, incident=None):
    """Has the runbook suggested, approved and executed."""
    assert shop.run(incident=incident).status == "pending"
    assert decide(shop).status_code == 200
    run_async(jobs.execute_approved())
    return latest(shop)


def states(approval):
    return [attempt["state"] for attempt in approval["attempts"]]


def timeline(shop, incident):
    return "\n".join(entry["text"] for entry in shop.listed(f"incidents/{incident.pk}/timeline/"))
