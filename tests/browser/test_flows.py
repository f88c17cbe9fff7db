"""What people come to do, from their first sign-in on, against a real server."""

from playwright.sync_api import expect

from tests.support.estate import suggests
from tests.support.loopback import eventually
from tests.support.model import GROUNDED, says
from tests.support.senders import alertmanager_body


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def add(site, path, **item):
    response = site.api("POST", path, json=item)
    assert response.status_code == 201, response.text


def incident_of(site, alert):
    site.post("prom", alertmanager_body({"alertname": alert})).raise_for_status()
    return eventually(lambda: [one["id"] for one in site.listed("incidents/") if alert in one["title"]])[0]


def test_the_home_page_leads_from_the_first_sign_in_to_an_investigated_alert(site, page, sign_in):
    site.model.script(says(GROUNDED))
    sign_in()
    expect(page.locator(".checklist > .done")).to_have_count(2)
    follow(page, "Add a provider")
    page.get_by_label("Name").fill("Our model")
    page.get_by_label("Name").press("Tab")
    page.get_by_label("Address").fill(site.model.base_url)
    page.get_by_label("Default model").fill("scripted")
    press(page, "Save")
    expect(page.get_by_label("Slug")).to_have_value("our-model")
    expect(page.get_by_role("button", name="Refresh models")).to_be_visible()
    follow(page, "Back to Main")
    expect(page.locator(".checklist > .done")).to_have_count(3)

    follow(page, "Set up Alertmanager")
    press(page, "Send a test")
    follow(page, "incident #")
    cause = page.get_by_role("region", name="The cause")
    expect(cause).to_contain_text("the database is out of connections")
    cause.get_by_role("link", name="E1").click()
    expect(cause.locator("pre").first).to_be_visible()
    follow(page, "Home")
    expect(page.get_by_text("Likely: the database is out of connections.")).to_be_visible()
    expect(page.locator(".checklist")).to_have_count(0)


def test_an_agent_is_made_in_the_wizard_and_tried_in_a_dry_run_that_changes_nothing(site, page, sign_in):
    site.model.script(says(GROUNDED))
    site.model.delay = 1
    incident = incident_of(site, "DiskFull")
    sign_in("/p/shop/agents/")
    follow(page, "New agent")
    page.get_by_label("Name", exact=True).fill("Disk watch")
    page.get_by_label("Prompt").fill("Say what fills the disk.")
    press(page, "Next")
    page.get_by_label("Turns", exact=True).fill("201")
    press(page, "Next")
    expect(page.get_by_text("less than or equal to 200")).to_be_visible()
    page.get_by_label("Turns", exact=True).fill("4")
    press(page, "Next")
    page.get_by_role("checkbox", name="events").check()
    press(page, "Next")
    press(page, "Next")
    press(page, "Add a trigger")
    expect(page.locator("[name=triggers-0-cron]")).to_be_hidden()
    page.get_by_label("When", exact=True).select_option("schedule")
    page.locator("[name=triggers-0-cron]").fill("0 6 29 2 *")
    press(page, "Next")
    press(page, "1 Instructions")
    expect(page.get_by_label("Prompt")).to_have_value("Say what fills the disk.")
    press(page, "Skip to the review")
    assert site.api("GET", "agents/disk-watch/").status_code == 404
    press(page, "Create the agent")
    expect(page.get_by_role("heading", level=1)).to_have_text("Disk watch")

    page.get_by_label("Incident", exact=True).select_option(str(incident))
    press(page, "Start a dry run")
    expect(page.get_by_role("region", name="The answer")).to_contain_text("out of connections")
    expect(page.get_by_text("Would do:")).to_be_visible()
    assert [entry for entry in site.listed(f"incidents/{incident}/timeline/") if entry["kind"] == "note"] == []


def test_a_runbook_is_approved_on_a_phone_and_followed_to_its_end(site, page, sign_in):
    site.model.by_turn(*suggests("scale", parameters={}))
    add(site, "targets/", slug="db-1", role="db")
    steps = [{"type": "manual", "instructions": "Double the pool."}]
    add(site, "runbooks/", slug="scale", risk="low", targets=["db-1"], steps=steps)
    add(site, "agents/", slug="fixer", prompt="Mend it.", tools={"runbooks": ["scale"]})
    page.set_viewport_size({"width": 390, "height": 800})
    sign_in(f"/p/shop/incidents/{incident_of(site, 'PoolEmpty')}/")
    page.get_by_label("Agent", exact=True).select_option("fixer")
    press(page, "Run now")
    expect(page.get_by_role("link", name="1 waiting for you")).to_be_visible()

    expect(page.get_by_role("link", name="Approvals")).to_be_hidden()
    press(page, "Menu")
    follow(page, "Approvals")
    follow(page, "scale on db-1")
    page.get_by_label("Reason").fill("It is the pool.")
    press(page, "Approve")
    press(page, "I have done it")
    expect(page.locator(".notice.success", has_not_text="Approved")).to_be_visible()
    assert [(one["outcome"], one["reason"]) for one in site.listed("approvals/")] == [("succeeded", "It is the pool.")]


def test_a_finding_is_graded_and_a_better_prompt_is_backtested_and_saved(site, page, sign_in):
    better = "**Likely:** the certificate has expired [E1]."
    site.model.script(lambda body: says(better if "Check certificates" in str(body) else GROUNDED))
    add(site, "agents/", slug="learner", prompt="Find the cause.", actions=[{"type": "annotate"}])
    sign_in(f"/p/shop/incidents/{incident_of(site, 'HandshakeFails')}/")
    page.get_by_label("Agent", exact=True).select_option("learner")
    press(page, "Run now")
    page.get_by_text("Was this right?").click()
    page.get_by_label("The true cause").fill("An expired certificate.")
    press(page, "Wrong")
    expect(page.get_by_text("Graded by admin")).to_be_visible()

    page.goto("/p/shop/agents/learner/")
    follow(page, "Try a change")
    page.get_by_label("Prompt").fill("Find the cause.\nCheck certificates first.")
    press(page, "Replay")
    expect(page.get_by_role("article", name="New answer")).to_contain_text("the certificate has expired")
    expect(page.get_by_role("article", name="Old answer")).to_contain_text("out of connections")
    expect(page.get_by_text("An expired certificate.")).to_be_visible()
    assert site.api("GET", "agents/learner/").json()["prompt"] == "Find the cause."
    press(page, "Save the change")
    expect(page.get_by_text("The change is saved")).to_be_visible()
    assert site.api("GET", "agents/learner/").json()["prompt"].endswith("Check certificates first.")
