from datetime import timedelta

import asyncssh
import time_machine
from django.utils import timezone

from approvals.models import Approval
from incidents.models import Task
from tests.approvals.steps import decide, execute, latest, states, timeline
from tests.support.installation import triggered_agent
from tests.support.model import GROUNDED
from tests.support.workers import tick, work

DRAIN = ["GET /status", "POST /drain/checkout"]


def change_steps(shop, *steps):
    shop.apply(runbooks=[{"slug": "restart", "steps": list(steps)}])


def test_an_alert_leads_to_a_runbook_that_runs_once_an_editor_approves(shop, estate):
    shop.apply(agents=[triggered_agent(tools={"runbooks": ["restart"]})])
    incident = shop.alert()
    work()
    tick()
    (run,) = shop.listed("runs/")
    approval = latest(shop)
    assert (run["status"], approval["status"], approval["run"]) == ("pending", "pending", run["id"])
    assert (estate.requests, estate.commands) == ([], [])
    assert shop.notes(incident) == [GROUNDED] == [approval["finding"]]
    for page in (f"incidents/{incident.pk}/", f"runs/{run['id']}/", "approvals/", f"approvals/{approval['id']}/"):
        shown = shop.page(page, "editor")
        assert all(words in shown for words in ("out of connections", "touch checkout.up", ">Approve<")), page
        assert ">Approve<" not in shop.page(page, "contributor")
    assert "Restart on web-1" in shop.page("")

    assert decide(shop, role="contributor").status_code == 403
    shop.submit(f"approvals/{approval['id']}/approve/", role="editor")
    tick()
    tick()
    approval = latest(shop)
    assert (approval["outcome"], states(approval)) == ("succeeded", ["succeeded"] * 4)
    assert approval["attempts"][2]["output"] == "restarted"
    assert estate.requests == [*DRAIN, "GET /health/checkout"]
    assert estate.commands == ["touch checkout.up && echo restarted"]
    assert shop.listed("runs/")[0]["status"] == "completed"
    assert not Task.objects.exists()
    assert [(row["action"], row["actor"]) for row in shop.listed("audit/")[:3]] == [
        ("RUNBOOK_EXECUTION", "agent:helper"),
        ("AI_AGENT_RUN", "agent:helper"),
        ("APPROVAL_DECISION", "shop-editor"),
    ]
    assert decide(shop).status_code == decide(shop, "reject").status_code == 409


def test_a_failing_post_check_rolls_back_and_escalates(shop, estate):
    estate.broken, incident = True, shop.alert()
    shop.api("post", f"incidents/{incident.pk}/acknowledge/")
    approval = execute(shop, incident)
    assert (approval["outcome"], states(approval)[3:]) == ("failed", ["failed", "succeeded"])
    assert "HTTP 503. It was rolled back." in approval["result"]
    assert list(estate.folder.glob("*.up")) == []
    assert "Escalated: the runbook Restart did not succeed." in timeline(shop, incident)
    assert shop.api("get", f"incidents/{incident.pk}/").json()["status"] == "open"


def test_each_way_of_failing_stops_where_it_should(shop, estate):
    def ssh(command, **more):
        return {"type": "ssh", "command": command, **more}

    undo = ssh("echo undo", phase="rollback")
    for steps, outcome, words, commands in [
        ([ssh("false", phase="pre_check"), ssh("true"), undo], "failed", "Nothing was changed", ["false"]),
        ([ssh("exit 3"), ssh("true"), undo], "failed", "Exit status 3. It was rolled", ["exit 3", "echo undo"]),
        ([ssh("echo no", expect="yes")], "failed", "has no rollback", ["echo no"]),
        ([ssh("false"), ssh("exit 2", phase="rollback")], "failed", "rollback “exit 2” failed", ["false", "exit 2"]),
        ([ssh("sleep 2", timeout_seconds=1), undo], "unknown", "Check by hand", ["sleep 2"]),
    ]:
        change_steps(shop, *steps)
        estate.commands.clear()
        approval = execute(shop)
        assert (approval["outcome"], estate.commands) == (outcome, commands)
        assert words in approval["result"]


def test_a_check_is_tried_again_until_it_passes(shop, estate, monkeypatch):
    monkeypatch.setattr("approvals.runbooks.sending.PAUSE_SECONDS", 0.01)
    third_time = "echo >> tries; test $(wc -l < tries) = 3"
    check = {"phase": "post_check", "type": "ssh", "command": third_time, "retry_seconds": 20}
    change_steps(shop, check, estate.http("/drain"))
    assert (execute(shop)["outcome"], len(estate.commands)) == ("succeeded", 3)


def test_a_server_with_another_host_key_is_sent_nothing(shop, estate):
    other = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    shop.apply(targets=[{"slug": "web-1", "host_key": f"web-1.example {other}"}])
    assert "is not the pinned one" in execute(shop)["result"]
    assert estate.commands == []


def test_ssh_keeps_to_the_networks_that_the_operator_allows(shop, estate, settings, monkeypatch):
    change_steps(shop, {"type": "ssh", "command": "true"})
    shop.run()
    decide(shop)
    settings.OUTBOUND_NETWORKS = ["10.0.0.0/8"]
    monkeypatch.setattr("asyncssh.connect", None)  # to dial at all would be an error
    tick()
    assert "outside FIRSTWATCH_OUTBOUND_NETWORKS" in latest(shop)["result"]


def test_a_credential_in_the_output_of_a_step_is_not_kept(shop, estate):
    key = "AKIA" + "QZ3R7T2W" * 2
    (estate.folder / "settings").write_text(f"key {key} loaded")
    change_steps(shop, {"type": "ssh", "command": "cat settings >&2"})
    assert execute(shop)["attempts"][0]["output"] == "key <SECRET> loaded"


def test_a_manual_step_waits_for_a_person(shop, estate):
    manual = {"type": "manual", "instructions": "Tell the owners of {{service}}."}
    change_steps(shop, estate.http("/first"), manual, manual, estate.http("/undo", phase="rollback"))
    approval = execute(shop)
    assert (approval["outcome"], estate.requests) == ("waiting", ["POST /first"])
    assert "Tell the owners of checkout." in shop.page("approvals/")

    shop.submit(f"approvals/{approval['id']}/confirm/", {"position": 1}, "editor")
    tick()
    assert decide(shop, "confirm", position=1).status_code == 409
    assert decide(shop, "confirm", position=2, done=False).status_code == 200
    tick()
    assert states(latest(shop)) == ["succeeded", "succeeded", "failed", "succeeded"]
    assert estate.requests == ["POST /first", "POST /undo"]

    forgotten = execute(shop)["id"]
    with time_machine.travel(timezone.now() + timedelta(hours=24, minutes=1)):
        tick()
    assert "Nobody confirmed it" in Approval.objects.get(pk=forgotten, outcome="unknown").result
    assert estate.requests[2:] == ["POST /first"]


def test_switching_a_runbook_off_stops_it_before_its_next_step(shop, estate):
    change_steps(shop, {"type": "manual", "instructions": "Look."}, estate.http("/next"))
    execute(shop)
    shop.apply(runbooks=[{"slug": "restart", "enabled": False}])
    decide(shop, "confirm", position=0)
    tick()
    assert (latest(shop)["outcome"], estate.requests) == ("failed", [])
