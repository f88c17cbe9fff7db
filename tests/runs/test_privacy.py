"""Values planted in everything that a run reads or writes, and then looked for wherever they must not be."""

import json
import logging
import string

import pytest
from aiohttp import web
from django.apps import apps
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.memory.models import Memory
from policies.privacy import engine
from policies.privacy.logs import Formatter
from policies.privacy.recognisers.cards import passes_luhn
from runs.models import Run
from tests.support.loopback import Service
from tests.support.model import GROUNDED, call, calls, says
from tests.support.workers import tick, work

EMAIL = "zora.quill@example.org"
KEEP = {"symptoms": "Errors", "confidence": "likely"}


def letters(length, alphabet=string.ascii_lowercase):
    return st.text(alphabet, min_size=length, max_size=length)


def card(digits):
    number = next(f"4{digits}{last}" for last in range(10) if passes_luhn(f"4{digits}{last}".encode()))
    return " ".join(number[at : at + 4] for at in range(0, 16, 4))


PERSONAL = st.fixed_dictionaries(
    {
        "": letters(6).map("zq{}@example.org".format),
        "user=": letters(6).map("qx{}".format),
        "on ": letters(4, string.digits).map("+44 20 7946 {}".format),
        "at ": letters(6).map("41 Q{} Street".format),
    }
)
FORBIDDEN = st.fixed_dictionaries(
    {
        "paid ": letters(14, string.digits).map(card),
        "key ": letters(16, string.ascii_uppercase).map(("AK" + "IA{}").format),
        "password=": letters(6).map("Zx7{}".format),
    }
)


def tables(*names):
    """Every row of the named models, or of all, as text by model."""
    chosen = [model for model in apps.get_models() if not names or model._meta.label in names]
    return {model._meta.label: json.dumps(list(model._base_manager.values()), default=str) for model in chosen}


def leaks(values, places):
    return [(place, value) for place, text in places.items() for value in values if value in text]


class Outside(Service):
    """A service that a connection reads and a channel posts to. It says `planted`, as an answer or as an error."""

    def __init__(self):
        self.planted, self.asked, self.posted = "", [], []
        super().__init__(self._handle)

    async def _handle(self, request):
        self.asked.append(dict(request.query))
        if request.method == "POST":
            self.posted.append(await request.text())
        return web.json_response({"said": f"said\n{self.planted}"}, status=400 if request.path == "/bad" else 200)


@pytest.fixture
def outside(shop):
    service = Outside()
    shop.apply(
        connections=[{"slug": "ops", "kind": "http", "url": service.url, "paths": ["/"], "operations": ["GET"]}],
        channels=[{"slug": "hook", "kind": "webhook", "url": f"{service.url}/hook", "secret": "for signing"}],
        policies=[{"slug": "everything", "stages": [{"channel": "hook"}]}],
    )
    assert shop.api("post", "connections/ops/verify/").json()["status"] == "active"
    yield service
    service.close()


def acting(shop, privacy, prompt="Find the cause.", **more):
    actions = [{"type": "annotate"}, {"type": "create_task"}, {"type": "notify", "channel": "hook"}]
    actions.append({"type": "save_report", "instruction": f"Sum it up. {prompt}"})
    tools = {"sources": ["prom", "events"], "connections": ["ops"], **more.pop("tools", {})}
    memory = {"keep": True, "search": True}
    shop.agent(prompt=prompt, privacy=privacy, actions=actions, memory=memory, tools=tools, **more)


def investigate_with(planted, shop, model, outside, level):
    """Each place is marked `in-PLACE`, to show that it did reach the model."""

    def put(place):
        return f"in-{place} {planted} ."

    outside.planted = put("service")
    shop.apply(
        project={"instructions": put("instructions"), "privacy": {"input": level, "output": level}},
        skills=[{"slug": "pools", "description": put("summary"), "text": put("skill")}],
        sources=[{"slug": "events", "description": put("source")}],
    )
    context = {"related_incidents": {"max_items": 3}, "detection_events": {"max_items": 3}}
    acting(shop, {"input": level, "output": level}, put("prompt"), tools={"skills": ["pools"]}, context=context)
    memory = Memory.objects.create(project=shop.project, agent_slug="helper", cause="Pool", **KEEP)
    assert shop.api("patch", f"memories/{memory.pk}/", {"cause": put("memory")}).status_code == 200
    shop.logs(*[f"failed {put('log')}"] * 3, level="error")
    shop.alert(put("related"))
    incident = shop.alert(put("title"), service="checkout", note=put("label"), **{put("key"): "x"})
    shop.api("post", f"incidents/{incident.pk}/comments/", {"text": put("comment")})
    lookups = [
        call("read_events", "a", source="events"),
        call("load_skill", "b", skill="pools"),
        call("search_memory", "c", text="Errors"),
        call("http_get", "d", connection="ops", path="/good"),
        call("http_get", "e", connection="ops", path="/bad"),
        call("keep_memory", "f", cause=planted, **KEEP),
    ]
    model.by_turn(calls(*lookups), says(f"{GROUNDED} {planted}"))
    run = shop.run(incident=incident)
    assert run.status == "completed", run.reason
    assert [result.startswith("Error") for result in model.results()] == [*[False] * 4, True, False]
    assert "in-service" in model.results()[4]
    model.script(says(f"{GROUNDED} {planted}"))
    assert shop.api("post", "questions/", {"goal": put("question")}).status_code == 201
    work()
    tick()
    places = "instructions summary skill source prompt memory log related title label key comment service question"
    assert not [place for place in places.split() if f"in-{place}" not in model.everything_sent]
    assert outside.posted
    return "\n".join(shop.notes(incident))


@pytest.mark.parametrize("level", ["mask", "unprotected"])
@settings(max_examples=2, phases=["generate"])
@given(personal=PERSONAL, forbidden=FORBIDDEN)
def test_nothing_planted_anywhere_gets_out(shop, model, outside, caplog, level, personal, forbidden):
    planted = " and ".join(lead + value for lead, value in (personal | forbidden).items())
    model.requests.clear()
    caplog.handler.setFormatter(Formatter())
    with transaction.atomic():
        notes = investigate_with(planted, shop, model, outside, level)
        logging.getLogger(__name__).error("Could not handle %s", planted)
        titled = tables("runs.Report", "incidents.Task")  # these take the incident's title, which no model wrote
        written = tables("runs.Step", "runs.Finding") | {"model": model.everything_sent, "notes": notes}
        transaction.set_rollback(True)
    assert not leaks(forbidden.values(), written | titled | {"notifications": str(outside.posted), "log": caplog.text})
    if level == "mask":
        assert not leaks(personal.values(), written)
    else:
        assert all(value in written[place] for value in personal.values() for place in ("model", "notes"))


def test_with_output_masked_it_is_masked_in_the_transcript_note_task_memory_and_report(shop, model, outside):
    acting(shop, {"output": "mask"})
    model.by_turn(calls(call("keep_memory", cause=f"Ask {EMAIL}", **KEEP)), says(f"{GROUNDED} Ask {EMAIL}"))
    run = shop.run()
    assert (run.status, run.placeholders) == ("completed", {}) and not leaks([EMAIL], tables())
    kept = tables("runs.Step", "incidents.Entry", "incidents.Task", "agents.Memory", "runs.Report")
    assert [name for name, rows in kept.items() if "Ask <EMAIL" not in rows] == []


def test_with_output_blocked_the_text_is_in_no_table(shop, model, outside):
    acting(shop, {"output": "block"})
    said = f"Marigold says to ask {EMAIL}"
    for replies in ([says(said)], [calls(call("keep_memory", cause=said, **KEEP))], [says(GROUNDED), says(said)]):
        model.script(*replies)
        run = shop.run()
        assert run.status == "blocked" and "EMAIL" in run.reason
        assert not leaks([EMAIL, "Marigold"], tables())


def test_with_input_blocked_nothing_is_sent_once_personal_data_turns_up(shop, model):
    shop.agent(privacy={"input": "block"})
    run = shop.run(incident=shop.alert(customer=EMAIL))
    assert (run.status, model.requests) == ("blocked", []) and "EMAIL" in run.reason and EMAIL not in run.reason


def test_a_placeholder_is_restored_for_a_connection_and_counted_on_the_receipt(shop, model, outside):
    acting(shop, {})
    model.by_turn(calls(call("http_get", connection="ops", path="/orders?of=<EMAIL_1>")), says(GROUNDED))
    run = shop.run(incident=shop.alert(customer=EMAIL))
    assert {"of": EMAIL} in outside.asked and EMAIL not in model.everything_sent
    assert "× EMAIL" in shop.page(f"runs/{run.pk}/")


def test_a_username_that_only_a_later_block_gives_away_is_masked_in_the_first(shop, model):
    shop.agent(prompt="Mind the jobs of kmoss.")
    shop.run(incident=shop.alert(user="kmoss", owner="shop-editor"))
    assert model.requests and not leaks(["kmoss", "shop-editor"], {"model": model.everything_sent})


def test_a_true_quotation_of_personal_data_holds_when_only_the_output_is_masked(shop, model):
    shop.agent(privacy={"input": "unprotected"})
    model.script(says(f'**Likely:** one customer, "customer={EMAIL}" [E1].'))
    run = shop.run(incident=shop.alert(customer=EMAIL))
    assert run.status == "completed" and "customer=<EMAIL_1>" in run.answer


def test_an_error_in_masking_sends_nothing(shop, model, monkeypatch):
    shop.agent()
    run = shop.start(incident=shop.alert(customer=EMAIL))
    monkeypatch.setattr(engine, "replace", lambda *_: 1 / 0)
    work()
    assert (Run.objects.get(pk=run.pk).status, model.requests) == ("failed", [])


def test_the_agents_page_shows_what_the_model_would_see(shop):
    shop.agent()
    shop.agent("strict", privacy={"input": "block"})
    pasted = {"text": f"<b>{EMAIL}</b> told shop-admin"}
    assert "What the model would see" in shop.page("agents/helper/", "viewer")
    page = shop.submit("agents/helper/privacy/", pasted, "viewer").text
    assert "<pre>&lt;b&gt;&lt;EMAIL_1&gt;&lt;/b&gt; told &lt;USERNAME_1&gt;</pre>" in page
    assert "Nothing would be sent" in shop.submit("agents/strict/privacy/", pasted, "viewer").text
    seen = {"text": "<b><EMAIL_1></b> told <USERNAME_1>", "masked": {"EMAIL": 1, "USERNAME": 1}, "blocked": ""}
    assert shop.api("post", "agents/helper/redact/", pasted, "viewer").json() == seen
    assert shop.api("post", "agents/helper/redact/", {"text": "a" * 100_001}).status_code == 400
