import json
from datetime import timedelta

from django.utils import timezone

from agents.definition import definitions_of
from agents.tools.protocol import Scope, tools_for
from approvals.models import Approval
from incidents.pipeline.models import PipelineRule
from incidents.sources.models import Event
from tests.support.model import GROUNDED, call, calls, says
from tests.support.workers import run_async, work

NOISE = {"source": "events", "action": "drop", "contains": "GET /healthz", "reason": "Probes."}


def tools(shop, slug="helper", kind="agent", **scope):
    project = shop.project
    definition = next(found for found in definitions_of(project).values() if found.slug == slug)
    scope = Scope(project, definition, None, 0, kind, **scope)
    return scope, tools_for(scope)


def ask(shop, name, as_of=None, source="events", **arguments):
    scope, offered = tools(shop, as_of=as_of)
    return run_async(offered[name].function(scope, offered[name].arguments(source=source, **arguments))).splitlines()


def ago(minutes):
    return (timezone.now() - timedelta(minutes=minutes)).isoformat()


def test_recent_events_are_read_by_time_count_and_text(shop):
    shop.agent()
    shop.logs("Too old", time=ago(90))
    shop.logs("Disk 100% full", "Disk 100 GB", time=ago(30), level="error")
    shop.post(
        "events",
        [{"kind": "reading", "tag": "t1", "value": 1234567, "time": ago(5)}, {"title": "Down", "service": "db"}],
    )

    def read(**arguments):
        return [line[15:] for line in ask(shop, "read_events", **arguments)]

    logs = ["checkout ERROR Disk 100% full", "checkout ERROR Disk 100 GB"]
    assert read() == [*logs, "t1 = 1234567", "alert firing: Down service=db"]
    assert (read(contains="100%"), read(contains="Error"), read(contains="DB")) == (logs[:1], logs, read(limit=1)[1:])
    assert read(as_of=timezone.now() - timedelta(minutes=40)) == ["checkout Too old"]
    assert ask(shop, "read_events", contains="\0") == ["No events match in the last 60 minutes."]


def test_summaries_put_the_most_telling_first_and_see_nothing_later_than_their_time(shop):
    shop.agent()
    shop.logs(*(f"Served order {n}" for n in range(50)), time=ago(20))
    shop.logs("No connection after 30 s", "No connection after 31 s", level="error", time=ago(2))
    readings = [
        {"kind": "reading", "service": "db", "metric": name, "value": value, "time": ago(12 - n)}
        for n in range(12)
        for name, value in (("cpu", 40 + n % 2), ("waiting", 90 * (n > 7)))
    ]
    change = {"kind": "change", "title": "Shrink the pool", "diff": "+size: 5", "time": ago(300)}
    shop.post("events", [*readings, change])

    title, errors, served = ask(shop, "summarize_events", of="logs")
    assert title.startswith("2 patterns in 52 lines")
    assert (errors[:3], errors.partition(": ")[2], served[:3]) == (
        "2x,",
        "checkout ERROR No connection after 31 s",
        "50x",
    )
    assert ask(shop, "summarize_events", of="readings")[1].startswith(
        "db waiting: 0 > 0 > 0 > 0 > 90 > 90 (min 0, max 90"
    )
    assert ask(shop, "summarize_events", of="changes")[1].endswith("change: Shrink the pool, diff: +size: 5")
    assert len(ask(shop, "summarize_events", timezone.now() - timedelta(minutes=10), of="logs")) == 2


def test_our_prompt_and_tools_for_one_source_stay_small(shop, model):
    shop.agent(tools={"sources": ["events"]})
    shop.run()
    first = model.requests[0]
    assert len(first["messages"][0]["content"]) + len(json.dumps(first["tools"], separators=(",", ":"))) < 3000


def test_a_proposed_rule_shows_what_it_would_have_caught_waits_for_approval_and_can_be_undone(shop, model):
    shop.agent()
    shop.logs("GET /healthz 200", "GET /healthz from ann@example.com", "Payment failed")
    tries = [NOISE, NOISE | {"reason": "Again."}, NOISE | {"contains": "never seen"}, NOISE | {"contains": "~(((("}]
    model.script(*(calls(call("propose_rule", **arguments)) for arguments in tries), says(GROUNDED))
    assert shop.run().status == "completed"
    causes = ["matched 2 of 3 events", "waiting for approval already", "Nothing in the last day", "RE2"]
    assert [cause in result for cause, result in zip(causes, model.results(), strict=True)] == [True] * 4

    approval = Approval.objects.get(status="pending")
    page = shop.page(f"approvals/{approval.pk}/", "viewer")
    assert ("matched 2 of 3" in page, "GET /healthz 200" in page, "ann@" in page) == (True, True, False)
    assert not PipelineRule.objects.exists()
    assert shop.api("post", f"approvals/{approval.pk}/approve/", role="editor").status_code == 200
    shop.logs("GET /healthz 200")
    assert (Event.objects.count(), PipelineRule.objects.get().caught) == (3, 1)

    assert "The rule is undone" in shop.submit(f"approvals/{approval.pk}/undo/", role="editor").text
    shop.logs("GET /healthz 200")
    assert Event.objects.count() == 4


def test_the_pipeline_mode_counts_as_it_is_when_the_rule_is_submitted(shop, model):
    agent = shop.agent()
    shop.logs("GET /healthz 200")
    model.by_turn(calls(call("propose_rule", **NOISE)), says(GROUNDED))
    shop.start(how="test")
    run = shop.start()
    type(agent).objects.filter(pk=agent.pk).update(pipeline_mode="auto_apply")
    work()
    approval = Approval.objects.get()
    assert (approval.run_id, approval.automatic, PipelineRule.objects.get().proposed_by) == (run.pk, True, "helper")
    undo = f"pipeline-rules/{PipelineRule.objects.get().slug}/undo/"
    assert [shop.api("post", undo, role=role).status_code for role in ("contributor", "editor")] == [403, 204]
    assert not PipelineRule.objects.exists()


def test_built_in_agents_and_questions_cannot_propose_a_rule(shop):
    shop.agent()
    offers = [tools(shop), tools(shop, "root-cause"), tools(shop, kind="question")]
    assert ["propose_rule" in offered for _, offered in offers] == [True, False, False]
