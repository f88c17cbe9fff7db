from itertools import product

from agents.models import Agent
from approvals.models import Approval
from approvals.overrides.gate import why_unasked
from approvals.overrides.models import Override
from approvals.runbooks import plans
from approvals.targets.models import Target
from tests.approvals.steps import decide, execute, latest
from tests.support.estate import suggests
from tests.support.workers import tick

RISKS = ("none", "low", "medium", "high")
TABLE = {
    "autonomous": ("runs", "runs", "asks", "asks"),
    "supervised": ("runs", "runs", "asks", "asks"),
    "manual": ("runs", "asks", "asks", "asks"),
}


def trusting(shop, estate, risk="low"):
    estate.install(shop, risk=risk, mode="live", steps=[estate.http("/restart")])
    shop.apply(agents=[{"slug": "helper", "runbook_mode": "by_trust", "trust": "autonomous"}])


def test_every_cell_of_the_trust_table_in_both_modes_on_both_targets_with_and_without_an_override(shop, estate):
    runbook, cells = shop.project.runbook_set.get(), 0
    for target_mode, override, risk in product(("shadow", "live"), (None, "web", "another-role"), RISKS):
        Target.objects.update(mode=target_mode)
        Override.objects.all().delete()
        if override:
            Override.objects.create(project=runbook.project, runbook=runbook, target_role=override)
        runbook.risk = risk
        plan = plans.make(runbook, "web-1", {"service": "checkout"})
        for mode, trust in product(("suggest", "by_trust"), TABLE):
            allowed = override == "web" or TABLE[trust][RISKS.index(risk)] == "runs"
            expected = mode == "by_trust" and target_mode == "live" and allowed
            cell = (target_mode, override, risk, mode, trust)
            assert bool(why_unasked(plan, runbook_mode=mode, trust=trust)) == expected, cell
            cells += 1
    assert cells == 144


def test_by_default_nothing_runs_without_a_person(shop, estate):
    estate.install(shop, risk="none", mode="live")
    shop.apply(overrides=[{"runbook": "restart", "target_role": "web"}])
    assert shop.run().status == "pending"
    shop.apply(agents=[{"slug": "helper", "runbook_mode": "by_trust"}], targets=[{"slug": "new", "role": "web"}])
    for targets in (["new"], []):
        shop.apply(runbooks=[{"slug": "restart", "targets": targets, "steps": [estate.http("/restart")]}])
        assert shop.run().status == "pending"
    tick()
    assert (estate.requests, estate.commands) == ([], [])


def test_by_trust_a_low_risk_runs_by_itself_and_a_high_one_only_with_an_override(shop, estate):
    trusting(shop, estate)
    run = shop.run()
    tick()
    assert (run.status, latest(shop)["automatic"], estate.requests) == ("completed", True, ["POST /restart"])
    assert "The trust level autonomous" in run.reason

    trusting(shop, estate, "high")
    assert shop.run().status == "pending"
    assert shop.submit("overrides/add/", {"pair": "restart/web"}, "editor").status_code == 403
    assert "Revoke" in shop.submit("overrides/add/", {"pair": "restart/web"}).text + shop.page("agents/")
    assert "exists already" in shop.submit("overrides/add/", {"pair": "restart/web"}).text
    assert shop.run().status == "completed"

    shop.submit(f"overrides/{Override.objects.get().pk}/revoke/")
    tick()
    assert (latest(shop)["status"], estate.requests) == ("withdrawn", [])


def test_the_mode_is_read_when_the_change_is_submitted(shop, estate, model):
    trusting(shop, estate)
    run = shop.start()
    assert run.definition
    Agent.objects.update(runbook_mode="suggest")
    assert shop.run().status == "pending"
    assert [approval["status"] for approval in shop.listed("approvals/")] == ["pending", "pending"]


def test_a_live_target_suggests_an_override_after_five_good_executions_in_a_row(shop, estate, model):
    def suggested():
        listed = shop.api("get", "targets/web-1/suggested-overrides/").json()["runbooks"]
        assert ("Add the override" in shop.page("runbooks/targets/web-1/")) == bool(listed)
        return listed

    estate.install(shop, mode="live", steps=[estate.http("/restart")])
    model.by_turn(*suggests())
    good = Approval.objects.get(pk=execute(shop)["id"])

    def again(times):
        for _ in range(times):
            good.pk, good.finished_at = None, Approval.objects.latest("finished_at").finished_at
            good.save()

    again(3)
    assert suggested() == []
    shop.run()
    decide(shop, "reject")
    again(4)
    assert suggested() == []
    again(1)
    assert suggested() == ["restart"]
    Target.objects.update(mode="shadow")
    assert suggested() == []
    Target.objects.update(mode="live")
    shop.api("post", "overrides/", {"runbook": "restart", "target_role": "web"})
    assert suggested() == []
