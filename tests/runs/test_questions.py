import pytest

from incidents import services as incidents
from incidents.models import Entry, Task
from policies.models import Plan, Project
from runs.questions.answers import items_in
from runs.questions.models import Question
from tests.support.connections import Site, connect
from tests.support.model import call, calls, says
from tests.support.register import fill_register, upload
from tests.support.shop import Shop
from tests.support.workers import work

GOAL = "Which NIS2 controls are not implemented?"
ANSWER = """**Confirmed:** two are not implemented [E2].

- **21.2.d** "Supply chain security" [E2]
  - Ask purchasing.
- 21.2.j `Multi-factor` authentication [E2]
"""


def ask(shop, goal=GOAL, **more):
    response = shop.api("post", "questions/", {"goal": goal, **more}, "contributor")
    assert response.status_code == 201, response.content
    work()
    return shop.api("get", f"questions/{response.json()['id']}/", role="contributor").json()


def look_up(shop, model, *made):
    model.script(calls(*(one | {"id": f"call_{at}"} for at, one in enumerate(made))), says("Done [E1]."))
    ask(shop)
    return model.results()


@pytest.fixture
def answered(shop, model):
    fill_register(shop)
    lookup = call("list_records", kind="controls", framework="NIS 2", status=["not implemented"])
    model.script(calls(lookup), says(ANSWER))
    return ask(shop, type="compliance")


def test_a_question_is_answered_from_the_imported_register_and_its_pages_list_the_lookups(shop, model, answered):
    (found,) = model.results()
    assert "2 of 6" in found and "21.2.d" in found and "21.2.j" in found and "A.8.24" not in found
    assert "compliance analysis" in model.requests[0]["messages"][0]["content"]
    assert (answered["status"], answered["type"], answered["turns"]) == ("completed", "compliance", 2)
    assert [lookup["name"] for lookup in answered["lookups"]] == ["list_records"]
    for page in ("questions", "runs"):
        shown = shop.page(f"{page}/{answered['id']}/", "contributor")
        assert "list_records" in shown and "<mark>Supply chain security</mark>" in shown


def test_the_lookups_answer_what_people_ask_of_a_register(shop, model):
    fill_register(shop)
    upload(Shop("other"), "risks", "Ref,Title,Likelihood,Impact\nR-7,Hush backups,5,5\n")
    cases = [
        (
            call("register_summary"),
            [
                "controls: 7 (3 not implemented, 1 partial, 2 implemented, 1 not applicable)",
                "NIS2: 2 of 5 applicable controls implemented, 40%",
                "evidence: 2 (2 valid; 1 overdue for review)",
                "without current evidence: 1",
                "by level: 1 critical, 1 high, 1 medium",
                "The worst:\n- R-1 Ransomware: open; critical, score 20 (4 × 5)",
            ],
        ),
        (call("list_records", kind="evidence", overdue=True), ["1 of 2", "EV-1", "overdue since 2020-05-20"]),
        (call("list_records", kind="risks", status="open,accepted", offset=1), ["2 of 4", "R-2"]),
        (call("list_records", kind="evidence", framework="iso"), ["1 of 1", "EV-2"]),
        (call("read_record", kind="evidence", ref="ev-1"), ["restored in 40 minutes", "Evidence of: 21.2.c"]),
        (call("search_records", kind="evidence", text="übung"), ["words: 1", "EV-2"]),
        (call("search_records", kind="regulations", text="early warnings"), ["… An early warning is due within 24"]),
        (
            call("check_claim", claim="Our backups are tested"),
            ["Backups and recovery [NIS2]: partly implemented", "Evidence: EV-1", "overdue", "Backup policy: draft"],
        ),
        (call("list_records", kind="controls", framework="nis3"), ["no such framework. Did you mean “nis2”?"]),
        (call("list_records", kind="risks", status=["odd"]), ["The states of risks are: open,"]),
        (call("read_record", kind="risks", ref="R-7"), ["None of the risks"]),
    ]
    for (_, expected), result in zip(cases, look_up(shop, model, *(made for made, _ in cases)), strict=True):
        assert [words for words in expected if words not in result] == [], result
    assert "Hush" not in model.everything_sent


def test_a_question_reads_the_projects_incidents_with_their_notes_and_no_others(shop, model):
    ours, theirs = shop.alert("CheckoutDown"), Shop("other").alert("HushDown")
    shop.alert("DiskFull")
    for incident in (ours, theirs):
        incidents.write(incident, Entry.Kind.NOTE, "Root cause", "The certificate had expired.")
    made = [
        call("search_incidents", text="certificates"),
        *(call("read_incident", incident=one.pk) for one in (ours, theirs)),
    ]
    found, read, refused = look_up(shop, model, *made)
    assert "CheckoutDown" in found and "had expired" in found and "DiskFull" not in found
    assert "note by Root cause: The certificate had expired." in read
    assert "no such incident" in refused and "Hush" not in model.everything_sent


def test_the_web_is_offered_only_where_a_search_connection_is_active(shop, model):
    def offered():
        ask(shop)
        return {tool["function"]["name"] for tool in model.requests[-1]["tools"]}

    site = Site({})
    try:
        before = offered()
        connect(shop, "metrics", "prometheus", site.url)
        connect(shop, "web", "searxng", site.url)
        (added,) = offered() - before
        assert "search" in added
        shop.api("post", "connections/web/suspend/")
        assert offered() == before
    finally:
        site.close()


def test_a_question_has_eight_turns_and_the_projects_privacy_levels_and_is_outside_the_plan(shop, model):
    Plan.objects.update(runs_per_month=0)
    model.script(lambda body: calls(call("search_incidents", days=len(body["messages"]))))
    assert ask(shop, "What did ada@example.com report?")["turns"] == 8
    assert "<EMAIL_1>" in model.everything_sent and "ada@example.com" not in model.everything_sent
    Project.objects.update(privacy_input="block")
    blocked = ask(shop, "What did ada@example.com report?")
    assert blocked["status"] == "blocked"
    assert "ada@example.com report?</textarea>" in shop.page(f"questions/{blocked['id']}/")


def test_a_refused_goal_stays_in_the_box_with_the_reason(shop, scripted):
    def refused(goal=GOAL):
        shown = shop.submit("questions/", {"goal": goal, "type": "risk"}, "contributor").text
        assert f"{goal}</textarea>" in shown and 'value="risk" selected' in shown
        return shown

    assert "has no provider" in refused()
    assert "at most 8000 characters" in refused("Why? " * 2000 + "Why?")
    shop.use(scripted, budget={"tokens": 10})
    assert "A first turn needs" in refused()
    Project.objects.update(ai_enabled=False)
    assert "AI switch is off" in refused()
    assert scripted.requests == []


def test_the_history_is_everybodys_twenty_a_page_and_closed_to_viewers(shop, model, django_assert_max_num_queries):
    for number in range(21):
        shop.api("post", "questions/", {"goal": f"Goal {number}?"}, "editor")
    shop.client("contributor")
    with django_assert_max_num_queries(12):
        first = shop.page("questions/", "contributor")
    assert first.index("Goal 20?") < first.index("Goal 1?") and "Goal 0?" not in first
    assert "Goal 0?" in shop.page("questions/?page=2", "contributor")
    latest = Question.objects.first().pk
    assert shop.api("patch", f"questions/{latest}/", {"goal": "Other"}).status_code in (403, 405)
    assert "Questions" not in shop.page("", "viewer")
    assert shop.api("get", "questions/", role="viewer").status_code == 403
    assert shop.api("get", f"runs/{latest}/", role="viewer").status_code == 404
    assert shop.api("post", f"questions/{latest}/insight/", {}).status_code == 409


def test_an_answer_becomes_an_insight_a_task_or_several_through_the_api(shop, answered):
    path = f"questions/{answered['id']}"
    for body in ({}, {"title": "Gaps"}):
        assert shop.api("post", f"{path}/insight/", body, "contributor").status_code == 201
    (insight,) = shop.listed("insights/", "contributor")
    assert (insight["title"], insight["run"], insight["text"]) == ("Gaps", answered["id"], answered["answer"])
    assert shop.api("post", f"{path}/task/", {}, "contributor").status_code == 400
    task = shop.api("post", f"{path}/task/", {"title": "Close the gaps"}, "contributor").json()
    assert task["description"].startswith(answered["answer"]) and path in task["description"]
    assert shop.api("post", f"{path}/tasks/", {}, "contributor").status_code == 403
    first, second = shop.api("post", f"{path}/tasks/", {}, "editor").json()
    assert (first["title"], second["title"]) == ('21.2.d "Supply chain security"', "21.2.j Multi-factor authentication")
    assert "Ask purchasing." in first["description"]
    assert "Close the gaps" in shop.page(f"runs/{answered['id']}/")


def test_and_on_the_pages(shop, answered):
    path = f"questions/{answered['id']}"
    assert "Turn its list" not in shop.submit(f"{path}/insight/", role="contributor").text
    assert "two are not implemented" in shop.page("questions/insights/", "contributor")
    assert "two are not implemented" in shop.page(f"{path}/task/", "contributor")
    shop.submit(f"{path}/task/", {"title": "Mine", "description": "Edited", "status": "open"}, "contributor")
    assert "Tick at least one" in shop.submit(f"{path}/tasks/", {"title0": "Unticked"}, "editor").text
    assert "Created 1 task." in shop.submit(f"{path}/tasks/", {"take1": "on", "title1": "Buy keys"}, "editor").text
    assert [task.title for task in Task.objects.all()] == ["Buy keys", "Mine"]


def test_a_table_stands_in_for_a_list():
    (item,) = items_in("Gaps:\n\n| Ref | Control | State |\n|---|---|---|\n| A.1 | **Keys** | planned [E2] |")
    assert (item.title, item.description) == ("A.1 Keys", "A.1 · Keys · planned")
    assert items_in("No list.\n\n```\n- code\n```") == []
