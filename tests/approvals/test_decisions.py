from datetime import timedelta

import time_machine
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from approvals import jobs
from approvals.models import Approval
from approvals.runbooks.models import Suggestion
from incidents.models import Task
from incidents.notifications.models import Delivery
from runs.admission.models import Spend
from tests.approvals.steps import decide, latest, timeline
from tests.support.estate import suggests
from tests.support.model import fails
from tests.support.workers import run_async, tick


def test_a_pending_run_holds_no_slot_and_no_reservation(shop, estate):
    shop.apply(agents=[{"slug": "helper", "limits": {"max_concurrent": 1, "when_full": "discard"}}])
    runs = [shop.run(), shop.run()]
    assert [(run.status, run.holds_slot, run.due_at) for run in runs] == [("pending", False, None)] * 2
    assert set(Spend.objects.values_list("tokens", flat=True)) == {sum(run.tokens for run in runs)}


def test_a_rejection_ends_the_run_and_keeps_the_finding(shop, estate):
    run = shop.run()
    assert decide(shop, "reject", reason="Not at peak.").json()["status"] == "rejected"
    tick()
    run.refresh_from_db()
    assert (run.status, estate.requests, len(shop.notes(run.incident))) == ("rejected", [], 1)
    assert "Rejected by shop-editor" in run.reason
    assert "Not at peak." in timeline(shop, run.incident)
    assert not Suggestion.objects.exists()


def test_an_approval_lapses_after_24_hours_even_before_the_clock_has_seen_it(shop, estate):
    runs = [shop.run(), shop.run()]
    with time_machine.travel(timezone.now() + timedelta(hours=23, minutes=58)):
        jobs.close_lapsed()
    assert len(shop.listed("approvals/?status=pending")) == 2
    with time_machine.travel(timezone.now() + timedelta(hours=24)):
        assert decide(shop).status_code == 409
        jobs.close_lapsed()
    assert [run["status"] for run in shop.listed("runs/")] == ["approval_timed_out"] * len(runs)
    assert len(shop.listed("approvals/?status=expired")) == 2


def test_what_has_changed_since_the_suggestion_withdraws_it_and_no_action_runs(shop, estate):
    run, _ = shop.run(), shop.client("editor")  # signed in before anything is rolled back
    changes = {
        "has been edited": lambda: shop.apply(runbooks=[{"slug": "restart", "steps": [estate.http("/other")]}]),
        "switched off": lambda: shop.apply(runbooks=[{"slug": "restart", "enabled": False}]),
        "has been deleted": lambda: shop.api("delete", "runbooks/restart/"),
        "target, or one of": lambda: shop.apply(targets=[{"slug": "web-1", "username": "root"}]),
        "one of the runbook's own": lambda: shop.api("delete", "targets/web-1/"),
        "is suspended": lambda: shop.api("post", "connections/ops/suspend/"),
        "does not allow post": lambda: shop.api("patch", "connections/ops/", {"operations": ["GET"]}),
        "has been resolved": lambda: shop.api("post", f"incidents/{run.incident_id}/resolve/"),
    }
    for words, change in changes.items():
        for already_approved in (False, True):
            with transaction.atomic():
                if already_approved:
                    assert decide(shop).status_code == 200
                change()
                if not already_approved:
                    assert decide(shop).status_code == 409
                run_async(jobs.execute_approved())
                approval = latest(shop)
                assert approval["status"] == "withdrawn"
                assert words in (approval["reason"] + approval["result"]).lower()
                assert shop.listed("runs/")[0]["status"] == "completed"
                assert not Task.objects.exists()
                transaction.set_rollback(True)
    assert (estate.commands, [request for request in estate.requests if request != "GET /"]) == ([], [])


def test_the_inbox_drops_a_runbook_whose_incident_has_resolved(shop, estate):
    shop.run()
    shop.alert(status="resolved")
    tick()
    assert "Nothing is waiting" in shop.page("approvals/")
    assert shop.listed("runs/")[0]["status"] == "completed"


def test_a_run_that_never_answers_proposes_nothing(shop, estate, model):
    model.script(suggests()[0], fails(400))
    assert shop.run().status == "degraded"
    assert not Approval.objects.exists()
    assert not Suggestion.objects.exists()


def test_editors_and_admins_are_told_and_nobody_is_paged(shop, estate, settings):
    settings.MAIL_IS_SET_UP = True
    for user in User.objects.all():
        user.email = f"{user}@example.com"
        user.save()
    hook = {"kind": "webhook", "url": estate.url, "secret": "s" * 16}
    stages = [{"channel": "pager"}, {"channel": "chat", "delay_seconds": 600}]
    channels = [hook | {"slug": "pager", "paging": True}, hook | {"slug": "chat", "paging": False}]
    shop.apply(channels=channels, policies=[{"slug": "everything", "stages": stages}])
    shop.run()
    chat, mail = Delivery.objects.filter(title__startswith="[Approval needed] Restart on web-1").order_by("route")
    assert (chat.channel.slug, mail.addresses) == ("chat", ["shop-admin@example.com", "shop-editor@example.com"])
    assert mail.link.endswith(f"/p/shop/approvals/{latest(shop)['id']}/")


def test_the_queries_of_a_page_do_not_grow_with_its_approvals(shop, estate):
    def queries():
        with CaptureQueriesContext(connection) as made:
            for path in (
                "",
                "approvals/",
                "approvals/?show=all",
                f"incidents/{run.incident_id}/",
                "runbooks/targets/web-1/",
            ):
                shop.page(path)
            shop.listed("approvals/")
        return len(made)

    run = shop.run()
    queries()
    before, approval = queries(), Approval.objects.get()
    for _ in range(3):
        approval.pk = None
        approval.save()
    assert queries() == before
