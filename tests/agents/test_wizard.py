from agents.models import Agent
from tests.support.forms import typed_into


def go(shop, page, path="agents/+/", role="editor", **changes):
    return shop.submit(path, typed_into(page.text) | changes, role)


def test_nothing_is_created_until_the_last_step_and_any_step_can_be_revisited(shop):
    page = shop.client("editor").get("/p/shop/agents/+/?starter=alarm-note")
    page = go(shop, page, next="instructions")
    page = go(shop, page, add="triggers", max_turns=4)
    assert page.context["current"] == "triggers" and "This trigger needs" not in page.text
    page = go(
        shop,
        page,
        step="instructions",
        **{"triggers-0-policy": shop.project.policy_set.get().pk, "triggers-0-cron": "unused"},
    )
    page = go(shop, page, step="review", name="Notes")
    assert page.context["current"] == "review" and "under the policy everything" in page.text
    assert not Agent.objects.filter(built_in=False).exists()

    go(shop, page, save="")
    agent = shop.api("get", "agents/alarm-note/").json()
    assert (agent["name"], agent["limits"]["max_turns"], agent["limits"]["max_seconds"]) == ("Notes", 4, 120)
    assert ([action["type"] for action in agent["actions"]], agent["triggers"][0]["policy"]) == (
        ["annotate"],
        "everything",
    )


def test_going_on_stops_at_the_step_that_needs_mending(shop):
    page = shop.client("editor").get("/p/shop/agents/+/?starter=alarm-note")
    page = go(shop, page, save="", max_turns=201)
    assert (page.context["current"], "less than or equal to 200" in page.text) == ("model", True)
    page = go(shop, page, save="", max_turns=8, slug="triage")
    assert "already exists" in page.text and Agent.objects.count() == 2


def test_settings_are_saved_across_steps_and_an_editor_cannot_raise_trust(shop):
    shop.agent(triggers=[{"when": "incident_created", "policy": "everything"}])
    path = "agents/helper/settings/"
    page = go(shop, shop.client("editor").get(f"/p/shop/{path}"), path, step="model", prompt="New words.")
    assert Agent.objects.get(slug="helper").prompt == "Find the cause."
    go(shop, page, path, save="", trust="autonomous", memory_keep="on", **{"triggers-0-DELETE": "on"})
    agent = Agent.objects.get(slug="helper")
    assert (agent.prompt, agent.memory_keep, agent.trust, agent.triggers.count(), agent.sources.count()) == (
        "New words.",
        True,
        "manual",
        0,
        2,
    )


def test_a_built_in_agent_gets_a_trigger_and_is_switched_off_from_its_pages(shop):
    path = "agents/triage/settings/"
    page = go(shop, shop.client("editor").get(f"/p/shop/{path}"), path, add="triggers")
    page = go(shop, page, path, save="", **{"triggers-0-policy": shop.project.policy_set.get().pk})
    assert page.redirect_chain, (
        page.context["trouble"],
        page.context["wizard"].form.errors,
        page.context["wizard"].parts["triggers"].errors,
    )
    shop.submit("agents/triage/switch/", {"to": "off"}, "editor")
    agent = shop.api("get", "agents/triage/").json()
    assert (len(agent["triggers"]), agent["problem"]) == (1, "The agent is switched off.")


def test_a_starter_fills_in_an_agent_made_by_the_api(shop):
    agent = shop.api("post", "agents/", {"slug": "notes", "starter": "alarm-note", "limits": {"max_turns": 3}}).json()
    assert (agent["limits"]["max_turns"], agent["limits"]["max_seconds"], "five lines" in agent["prompt"]) == (
        3,
        120,
        True,
    )
