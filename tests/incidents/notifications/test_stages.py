from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from incidents.notifications import stages
from tests.support.installation import triggered_agent
from tests.support.model import says
from tests.support.workers import work

HOOK, ANALYSIS = {"channel": "hook"}, {"analysis": True}


def kinds(receiver):
    return [message["kind"] for message in receiver.got()]


@pytest.fixture
def held(shop, model, staged, wait):
    """An incident whose page waits for an agent, which is queued."""
    staged(ANALYSIS, HOOK)
    shop.agent(**triggered_agent(triggers=[{"when": "notification_stage", "policy": "everything", "stage": 1}]))
    model.script(says("**Likely:** the pool is empty [E1]."))
    incident = shop.alert()
    wait()
    return incident


def test_stages_go_in_turn_after_their_delays_and_the_timeline_says_so(shop, staged, receiver, wait, mailoutbox):
    staged(HOOK, {"roster": "ops", "delay_seconds": 300})
    incident = shop.alert(severity="critical", pod="web-1")
    wait()
    (page,) = receiver.got()
    assert (page["title"], page["paging"]) == (f"[Critical] #{incident.pk} CheckoutDown", True)
    assert page["link"].endswith(incident.get_absolute_url()) and "pod=web-1" in page["text"]
    wait(299)
    assert not mailoutbox and "Tells ops" in shop.page(f"incidents/{incident.pk}/")
    wait(1)
    assert mailoutbox[0].to == ["ops@example.com"] and page["link"] in mailoutbox[0].body
    wait(3600)
    timeline = [entry.text for entry in incident.timeline.all()]
    assert timeline[1:] == ["Sent the page to the channel hook.", "Sent the page to the roster ops."]


def test_acknowledging_ends_the_stages_and_escalating_or_reopening_starts_them_again(shop, staged, receiver, wait):
    staged(HOOK, HOOK | {"delay_seconds": 60})
    incident = shop.alert()
    wait()
    for action, seconds in [("acknowledge", 600), ("escalate", 0), ("resolve", 600), ("reopen", 0)]:
        shop.api("post", f"incidents/{incident.pk}/{action}/")
        wait(seconds)
    wait(60)
    heads = [message["title"].partition(" #")[0] for message in receiver.got()]
    assert heads == ["[Medium]", "[Medium, escalated]", "[Resolved]", "[Medium, reopened]", "[Medium, reopened]"]
    assert len({message["key"] for message in receiver.got()}) == 5
    assert [message["paging"] for message in receiver.got()] == [True, True, False, True, True]


def test_a_quick_answer_joins_the_held_message_marked_as_written_by_ai(held, receiver, wait):
    assert receiver.got() == []
    work()
    wait()
    (page,) = receiver.got()
    assert page["text"].startswith("Written by AI, and may be wrong:") and "the pool is empty" in page["text"]


def test_a_held_page_goes_unchanged_when_its_wait_ends_and_a_late_note_follows_once(held, receiver, wait):
    wait(9.9)
    assert receiver.got() == []
    wait(0.1)
    assert receiver.got()[0]["text"] == "CheckoutDown"
    work()
    wait()
    stages.enrich(held, held.progress.note)
    wait()
    page, note = receiver.got()
    assert (note["kind"], note["paging"], note["thread"]) == ("note", False, page["thread"])
    assert "may be wrong" in note["text"]


def test_a_backlog_of_agents_to_start_delays_no_page(shop, staged):
    staged(ANALYSIS, HOOK, HOOK)
    shop.alert()
    with time_machine.travel(timezone.now() + timedelta(seconds=10)):
        stages.advance(shop.project.pk)
    assert len(shop.listed("deliveries/")) == 2


@pytest.mark.parametrize("action", ["acknowledge", "resolve"])
def test_acknowledging_or_resolving_ends_the_hold_and_nobody_is_told(shop, held, receiver, wait, action):
    shop.api("post", f"incidents/{held.pk}/{action}/")
    work()
    wait(60)
    assert receiver.got() == []


def test_nothing_is_held_when_no_agent_starts_or_starting_one_fails(shop, staged, receiver, wait):
    def broken(**_):
        raise RuntimeError

    staged(ANALYSIS, HOOK)
    shop.alert("One")
    wait()
    stages.analysis_reached.connect(broken)
    try:
        shop.alert("Two")
        wait()
    finally:
        stages.analysis_reached.disconnect(broken)
    assert kinds(receiver) == ["page", "page"]


def test_the_resolution_goes_once_and_only_to_those_who_were_told(shop, staged, receiver, wait, mailoutbox):
    staged(HOOK, HOOK, {"roster": "ops", "delay_seconds": 60})
    shop.alert()
    wait()
    for _ in range(2):
        shop.alert(status="resolved")
        wait(60)
    assert (kinds(receiver), mailoutbox) == (["page", "page", "resolution"], [])


def test_a_page_that_is_no_longer_true_is_not_retried_and_nothing_follows_it(shop, staged, receiver, wait):
    staged(HOOK)
    receiver.statuses = [503]
    incident = shop.alert()
    wait()
    stages.enrich(incident, "It is the disk.")
    wait()
    shop.alert(status="resolved")
    wait(60)
    assert kinds(receiver) == ["page"]
    assert {delivery["status"] for delivery in shop.listed("deliveries/")} == {"withdrawn"}


def test_stages_that_make_no_sense_are_refused_with_the_cause(shop, staged):
    staged(HOOK)
    for wrong, cause in [
        ([{}], "needs a roster or a channel"),
        ([ANALYSIS | HOOK], "has no recipients"),
        ([ANALYSIS | {"wait_seconds": 31}], "less than or equal to 30"),
        ([ANALYSIS, ANALYSIS, HOOK], "in a row"),
        ([HOOK] * 21, "at most 20"),
    ]:
        assert cause in shop.api("patch", "policies/everything/", {"stages": wrong}).text
    assert "in use by" in shop.api("delete", "channels/hook/").json()["detail"]
