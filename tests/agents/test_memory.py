from datetime import timedelta

import pytest
from django.utils import timezone

from agents.memory import services
from agents.memory.models import Memory
from agents.memory.search import index, search
from tests.support.model import GROUNDED, call, calls, says
from tests.support.shop import Shop

CONCLUSION = {
    "symptoms": "CheckoutErrors, with timeouts waiting for a connection",
    "cause": "A deploy shrank the pool",
    "confidence": "confirmed",
    "ruled_out": "The network",
    "fix": "Roll back",
    "services": ["payments"],
}


def keep(shop, model, how="run", **changes):
    model.script(calls(call("keep_memory", **CONCLUSION | changes)), says(GROUNDED))
    return shop.run("keeper", how=how)


def recall(shop, model, text="checkout timeout"):
    model.script(calls(call("search_memory", text=text)), says(GROUNDED))
    shop.run("seeker", shop.alert("CheckoutSlow"))
    return model.results()[0]


@pytest.fixture
def keeper(shop):
    shop.agent("seeker", memory={"search": True})
    return shop.agent("keeper", memory={"keep": True})


def test_memory_is_off_until_each_switch_is_on(shop, model, keeper):
    shop.agent()
    for agent, expected in {"helper": [], "keeper": ["keep_memory"], "seeker": ["search_memory"]}.items():
        shop.run(agent)
        names = [tool["function"]["name"] for tool in model.requests[-1]["tools"]]
        assert [name for name in names if "memory" in name] == expected


def test_a_similar_incident_finds_the_first_conclusion_unless_it_is_marked_wrong(shop, model, keeper):
    run = keep(shop, model)
    keep(shop, model, symptoms="DiskFull", cause="Logs were not rotated")
    found = recall(shop, model)
    assert "A deploy shrank the pool" in found and "Ruled out: The network" in found and "rotated" not in found
    memory = run.outputs.filter(content_type__model="memory").get().item
    assert "not offered" in shop.submit(f"memory/{memory.pk}/mark/", role="contributor").text
    assert "No earlier conclusion" in recall(shop, model)
    assert "shrank the pool" in shop.page("memory/?search=checkout", "viewer")
    shop.api("patch", f"memories/{memory.pk}/", {"wrong": False}, "contributor")
    assert "shrank the pool" in recall(shop, model)


def test_a_run_keeps_one_conclusion_and_a_dry_run_none(shop, model, keeper):
    keep(shop, model, how="test")
    assert not Memory.objects.exists()
    model.script(
        *(calls(call("keep_memory", **CONCLUSION | {"cause": c})) for c in ("First", "Second")), says(GROUNDED)
    )
    run = shop.run("keeper")
    assert [(one["cause"], one["run"]) for one in shop.listed("memories/")] == [("Second", run.pk)]
    assert shop.listed("memories/?search=first") == []


def test_a_placeholder_loses_its_number_and_no_personal_data_is_kept(shop, model, keeper):
    keep(shop, model, cause="<EMAIL_1> and ada@example.com ran a migration")
    assert Memory.objects.get().cause == "<EMAIL> and <EMAIL> ran a migration"


def test_people_correct_and_delete_a_memory(shop, model, keeper):
    keep(shop, model)
    pk = Memory.objects.get().pk
    shop.submit(
        f"memory/{pk}/correct/", CONCLUSION | {"cause": "An expired certificate", "services": "edge"}, "contributor"
    )
    found = recall(shop, model, "certificates")
    assert "corrected by a person" in found and "Services: edge" in found
    assert shop.api("patch", f"memories/{pk}/", {"cause": ""}, "contributor").status_code == 400
    assert "is deleted" in shop.submit(f"memory/{pk}/delete/", role="contributor").text
    assert "No earlier conclusion" in recall(shop, model, "certificates")


def test_a_memory_outlives_its_agent_unless_it_is_erased(shop, model, keeper):
    keep(shop, model)
    keeper.delete()
    successor = shop.agent("keeper", memory={"keep": True})
    keep(shop, model, cause="Something else")
    services.erase_of(successor)
    assert [(one["agent"], one["cause"]) for one in shop.listed("memories/")] == [("keeper", CONCLUSION["cause"])]


def test_rare_words_decide_and_nothing_later_or_of_another_project_is_found(shop):
    def remember(project, symptoms, **more):
        memory = Memory.objects.create(project=project, symptoms=symptoms, cause="?", confidence="likely", **more)
        index([memory])
        return memory

    project, now = shop.project, timezone.now() + timedelta(minutes=1)
    right = remember(project, "KafkaLag on checkout")
    for _ in range(8):
        remember(project, "High error rate on checkout")
    later = remember(project, "KafkaLag on checkout", known_at=now + timedelta(hours=1))
    remember(Shop("other").project, "KafkaLag on checkout")
    found = search(project, "errors as kafka lags", 5, trusted_at=now)
    assert found[0] == right and later not in found and len(found) == 5
    assert search(project, "the of", 5) == search(project, "\0", 5) == []


def test_keeping_a_conclusion_is_no_evidence_for_it(shop, model, keeper):
    model.script(calls(call("keep_memory", **CONCLUSION)), says("It was the pool."))
    assert shop.run("keeper").status == "degraded"
