from tests.support.loopback import eventually

MAKE_DUE = """
from django.utils import timezone
from runs.triggers.models import TriggerState
TriggerState.objects.update(due_at=timezone.now())
"""


def scheduled(slug, cron):
    return {"slug": slug, "prompt": "Report.", "triggers": [{"when": "schedule", "cron": cron}]}


def test_a_cron_line_fires_once_on_each_clock_change_with_two_workers(on_each_database):
    firstwatch = on_each_database
    firstwatch.run("migrate")
    firstwatch.apply(project={"slug": "shop", "time_zone": "Europe/Berlin"}, agents=[scheduled("night", "30 2 * * *")])
    done = firstwatch.run("shell", "-v0", "-c", "from tests.real.clock_changes import main; main()")
    assert done.stdout.split() == ["03-28T01:00", "10-31T00:30"]


def test_two_workers_start_each_scheduled_agent_once(on_each_database, scripted):
    firstwatch = on_each_database
    firstwatch.serve()
    firstwatch.spawn("worker")
    slugs = [f"report-{at:02}" for at in range(30)]
    firstwatch.apply(scripted, agents=[scheduled(slug, "0 0 29 2 *") for slug in slugs])
    firstwatch.run("shell", "-c", MAKE_DUE)
    eventually(lambda: firstwatch.count("runs/", status="completed") >= len(slugs))
    assert sorted(run["agent"] for run in firstwatch.listed("runs/")) == slugs
    assert "Traceback" not in firstwatch.output
