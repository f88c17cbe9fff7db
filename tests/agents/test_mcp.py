import asyncio
import json
import re

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from agents.definition import definitions_of
from agents.tools.protocol import Scope, tools_for
from approvals.models import Approval
from approvals.services import approve
from incidents.connections.mcp.schemas import mended, name_for
from policies.base.errors import Conflict
from tests.support.connections import ask, connect, give, serving
from tests.support.mcp_server import mcp_server
from tests.support.workers import tick

LIST, ROLL_BACK = name_for("ci", "deploys.list"), "mcp_ci__roll_back"


@pytest.fixture
def had(shop):
    with mcp_server() as (address, calls):
        connect(shop, "ci", "mcp", address, operations=["deploys.list", "roll_back"], read_only_tools=["deploys.list"])
        give(shop, "ci")
        yield calls


def test_a_run_reads_from_a_real_server_through_the_allowed_tools_only(shop, model, had):
    shop.alert(owner="bob@example.com")
    read, failed, wrong, absent = ask(
        shop,
        model,
        (LIST, {"service": "<EMAIL_1>", "where": {"team": "pay"}}),
        (LIST, {"service": "absent"}),
        (LIST, {"where": {"team": 1}}),
        ("mcp_ci__wipe", {}),
    )
    assert "2.14.0 went out" in read and failed.startswith("Error:") and "no such service" in failed
    assert "'service' is a required property" in wrong and "where.team" in wrong and "no such tool" in absent
    assert sorted(had) == [("list", "<EMAIL_1>"), ("list", "absent")]
    offered = {tool["function"]["name"]: tool["function"] for tool in model.requests[0]["tools"]}
    assert offered[LIST]["parameters"]["properties"]["where"]["properties"]["tags"]["items"]


def test_a_tool_not_marked_read_only_runs_once_and_only_after_approval(shop, model, had):
    results = ask(shop, model, *[(ROLL_BACK, {"service": name}) for name in ("payments", "search")])
    tick()
    assert "Nothing has been done" in results[0] and had == []
    first, second = Approval.objects.order_by("pk")
    approve(first, shop.user("editor"))
    tick()
    tick()
    first.refresh_from_db()
    assert (had, first.outcome, first.result) == (
        [("roll_back", "payments")],
        "succeeded",
        "payments is back at 2.13.0",
    )
    shop.api("post", "connections/ci/suspend/")
    with pytest.raises(Conflict, match="suspended"):
        approve(second, shop.user("editor"))

    definition = next(one for one in definitions_of(shop.project).values() if one.slug == "helper")
    asking = tools_for(Scope(shop.project, definition, None, 0, "question"))
    assert LIST in asking and ROLL_BACK not in asking


def test_an_older_server_with_sessions_event_streams_and_pages_works_too(shop, model, monkeypatch):
    async def older(request):
        asked = await request.json() if request.can_read_body else {}
        method, cursor = asked.get("method"), (asked.get("params") or {}).get("cursor")
        if method != "initialize" and request.headers.get("Mcp-Session-Id") != "one":
            return web.Response(status=400, text="No session")
        if "id" not in asked:
            return web.Response(status=202)
        tool = {"name": cursor or "first", "inputSchema": {"type": "object"}}
        server = {"name": "older", "version": "1"}
        result = {
            "initialize": {"protocolVersion": "2025-03-26", "capabilities": {"tools": {}}, "serverInfo": server},
            "tools/list": {"tools": [tool]} | ({} if cursor else {"nextCursor": "second"}),
            "tools/call": {"content": []},
        }[method]
        event = f"event: message\ndata: {json.dumps({'jsonrpc': '2.0', 'id': asked['id'], 'result': result})}\n\n"
        return web.Response(text=event, content_type="text/event-stream", headers={"Mcp-Session-Id": "one"})

    with serving({"/mcp": older}) as site:
        old = connect(shop, "old", "mcp", f"{site.url}/mcp", operations=["second"], read_only_tools=["second"])
        give(shop, "old")
        assert list(old.tools) == ["first", "second"] and "No data" in ask(shop, model, ("mcp_old__second", {}))[0]
        site.pages["/mcp"] = lambda _: web.Response(status=401)
        assert "does not accept the connection's credentials" in ask(shop, model, ("mcp_old__second", {}))[0]
        site.pages["/mcp"] = lambda _: web.Response(body=b" " * 50 * 2**20)
        assert "too large" in ask(shop, model, ("mcp_old__second", {}))[0]
        site.pages["/mcp"] = lambda _: asyncio.sleep(600)
        monkeypatch.setattr("incidents.connections.mcp.sdk.SECONDS", 0.2)
        assert "did not answer within" in ask(shop, model, ("mcp_old__second", {}))[0]


@given(st.text("ab_. é", min_size=1, max_size=90), st.text("ab_. é", min_size=1, max_size=90))
def test_every_tool_gets_a_name_of_its_own_that_providers_take(one, other):
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name_for("ci", one))
    assert (name_for("ci", one) == name_for("ci", other)) == (one == other)


KEYS = st.sampled_from(["type", "items", "properties", "$ref", "anyOf", "allOf", "required", "enum", "$defs", "a"])
LEAVES = st.sampled_from(["array", "object", "null", "a", "#", "#/$defs/a", "#/properties/a", True, None, 1])
SCHEMAS = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4))


@given(st.dictionaries(KEYS, SCHEMAS))
def test_any_schema_is_mended_into_one_that_providers_take(field):
    schema = mended({"type": "object", "properties": {"a": field, "again": {"$ref": "#"}, "bare": {"type": "array"}}})
    Draft202012Validator.check_schema(schema)

    def check(part):
        assert "$ref" not in part and (part.get("type") != "array" or part["items"])
        for inner in [*part.get("properties", {}).values(), *part.get("anyOf", []), *filter(None, [part.get("items")])]:
            check(inner)

    check(schema)


def test_a_schema_that_refers_to_itself_many_times_stays_small():
    itself = [{"$ref": "#"}] * 3
    fields = {f"field_{at}": {"allOf": itself} for at in range(30)}
    assert len(json.dumps(mended({"allOf": itself, "properties": fields, "required": list(fields)}))) < 50_000
