from datetime import UTC, datetime

import pytest
import time_machine

from agents.triggers.models import Trigger
from config.projectfile.reading import FileError
from incidents.notifications import stages
from incidents.notifications.models import Delivery
from policies.routing.models import Stage
from runs.models import Run
from runs.triggers.jobs import end_vain_holds
from tests.support.model import GROUNDED, fails
from tests.support.workers import work

ANALYSIS, PAGE = {"analysis": True}, {"roster": "team"}


def at_stage(place):
    return {"when": "notification_stage", "policy": "everything", "stage": place}


@pytest.fixture
def clock(shop):
    shop.apply(
        rosters=[{"slug": "team", "emails": ["team@example.com"]}],
        policies=[{"slug": "everything", "stages": [ANALYSIS, PAGE]}],
    )
    shop.agent(triggers=[at_stage(1)])
    with time_machine.travel(datetime(2027, 3, 1, 12, tzinfo=UTC), tick=False) as traveller:
        yield traveller


def sent(incident):
    """What is in the outbox once every stage that is due has been taken."""
    end_vain_holds()
    while due := stages.projects_due():
        stages.advance(due[0])
    return list(Delivery.objects.filter(incident=incident).order_by("pk").values_list("kind", "text"))


def test_the_answer_joins_the_held_message_which_then_goes_at_once(shop, model, clock):
    incident = shop.alert()
    assert sent(incident) == []
    work()
    ((kind, text),) = sent(incident)
    assert (kind, GROUNDED in text, "AI" in text) == ("page", True, True)


def test_a_run_that_pauses_ends_the_hold_and_its_note_goes_once(shop, model, clock):
    for name, action, noted in [("A", "create_task", [True]), ("B", "enrich", [False, True])]:
        shop.agent(actions=[{"type": action, "ask_approval": True}])
        incident = shop.alert(name)
        sent(incident)
        work()
        assert [GROUNDED in text for _, text in sent(incident)] == noted[:1]
        shop.api("post", f"approvals/{incident.approvals.get().pk}/approve/")
        work()
        assert [GROUNDED in text for _, text in sent(incident)] == noted


def test_a_late_answer_follows_the_page(shop, model, clock):
    incident = shop.alert()
    sent(incident)
    clock.shift(10)
    assert [kind for kind, _ in sent(incident)] == ["page"]
    work()
    assert [(kind, GROUNDED in text) for kind, text in sent(incident)] == [("page", False), ("note", True)]


def test_the_page_does_not_wait_for_an_agent_that_will_not_answer(shop, model, clock, settings):
    def goes_plain(name, then=work):
        incident = shop.alert(name)
        sent(incident)
        then()
        assert [(kind, "AI" in text) for kind, text in sent(incident)] == [("page", False)], name
        clock.shift(61)
        return incident.runs.values_list("status", flat=True).first()

    model.script(fails(400))
    assert goes_plain("Failing") == "degraded"
    assert goes_plain("Cancelled", lambda: shop.api("post", f"runs/{Run.objects.first().pk}/cancel/")) == "cancelled"
    shop.agent(limits={"rate": {"runs": 1}})
    assert goes_plain("Limited") == "skipped"
    shop.agent(limits={"rate": {"runs": None}, "max_concurrent": 1})
    busy = shop.start(incident=Run.objects.first().incident)
    Run.objects.filter(pk=busy.pk).update(due_at=None)
    assert goes_plain("NoSlot") == "queued"
    shop.apply({"ai_enabled": False})
    assert goes_plain("Off", then=list) == "queued"
    shop.apply({"ai_enabled": True})
    settings.MAX_TRIGGERED_RUNS_PER_MINUTE = 1
    sent(shop.alert("First"))
    assert goes_plain("Dropped", then=list) is None


def test_a_flapping_alarm_is_analysed_once(shop, model, clock):
    for _ in range(3):
        sent(shop.alert())
        work()
        shop.alert(status="resolved")
    assert Run.objects.count() == 1


def test_a_trigger_follows_its_stage_and_goes_with_it(shop, clock):
    with pytest.raises(FileError):
        shop.agent(triggers=[at_stage(2)])
    shop.apply(policies=[{"slug": "everything", "stages": [ANALYSIS, PAGE, ANALYSIS, PAGE]}])
    shop.agent(triggers=[at_stage(1), at_stage(3)])
    later = Trigger.objects.last()
    Stage.objects.first().delete()
    assert list(Trigger.objects.values_list("pk", "stage")) == [(later.pk, 2)]
    shop.apply(policies=[{"slug": "everything", "stages": [PAGE, PAGE]}])
    assert not Trigger.objects.exists()
