import asyncio
import json
import time
from datetime import timedelta

import pytest
from aiohttp import web
from django.contrib.auth.models import User
from django.utils import timezone

from agents.definition import definitions_of
from agents.tools.protocol import Scope, ToolError, tools_for
from incidents.connections import calling, services
from incidents.connections.aws import sdk
from policies.base import db
from tests.support.connections import (
    AWS_IDENTITY,
    AWS_KEYS,
    ask,
    connect,
    give,
    keep_aws_on_loopback,
    loki_holding,
    serving,
)
from tests.support.model import GROUNDED, call, calls, fails, says
from tests.support.shop import client_of
from tests.support.workers import run_async

IRELAND = {"aws": {"default": "eu-west-1", "allowed": ["eu-west-1", "eu-central-1"]}}


@pytest.fixture
def site(monkeypatch):
    keep_aws_on_loopback(monkeypatch)
    with serving({"/": lambda _: web.Response(text=AWS_IDENTITY)}) as made:
        yield made


def recent(lines, app="checkout"):
    """Seven to an instant, so that pages end among lines of one time."""
    start = time.time_ns() - 600 * 10**9
    return [(start + at // 7 * 10**6, {"app": app}, line) for at, line in enumerate(lines)]


def test_logs_come_as_patterns_with_counts_over_several_pages(shop, model, site):
    lines = [f"served order {at} in {at % 90}ms" for at in range(2300)]
    lines[5:8] = [f"ERROR no connection for bob{at}@example.com after 5s" for at in range(3)]
    site.pages |= loki_holding(recent(lines))
    connect(shop, "logs", "loki", site.url)
    give(shop, "logs")
    patterns, total, empty, wrong, names, values = ask(
        shop,
        model,
        ("query_logs", {"query": '{app="checkout"}'}),
        ("query_logs", {"query": 'sum(count_over_time({app="checkout"}[1h]))'}),
        ("query_logs", {"query": '{app="absent"}'}),
        ("query_logs", {"query": "{app"}),
        ("find_log_labels", {}),
        ("find_log_labels", {"label": "app"}),
    )
    head, first, example, second, _ = patterns.splitlines()
    assert "2300 lines in 2 patterns" in head and first.startswith("3x") and second.startswith("2297x")
    assert "ERROR no connection for <EMAIL_" in example and "constant at 2300" in total
    assert "] No data" in empty and wrong.startswith("Error:") and "parse error" in wrong
    assert names.endswith("] app") and values.endswith("] checkout")


def test_a_backtest_cannot_look_past_its_time(shop, site):
    site.pages |= loki_holding(recent(["later"]))
    site.pages["/api/v1/query_range"] = {"data": {"result": []}}
    for kind in ("loki", "prometheus"):
        connect(shop, kind, kind, site.url)
    agent, then = give(shop, "loki", "prometheus"), timezone.now() - timedelta(minutes=30)
    scope = Scope(shop.project, definitions_of(shop.project)[agent.pk], None, 0, "backtest", as_of=then)
    tools = tools_for(scope)

    def query(name, text):
        assert tools[name].bounded
        return run_async(tools[name].function(scope, tools[name].arguments(query=text)))

    assert "No data" in query("query_logs", '{app="checkout"}')
    assert "No data" in query("query_metrics", 'lag_offset{offset="1",to="a@b"} offset 1h')
    assert float(site.requests[-1].query["end"]) == pytest.approx(then.timestamp(), abs=0.001)
    for ahead in ("up offset -1h", "up @ 4000000000", "up OFFSET # why\n -1h", "up offset (0s-1h)"):
        with pytest.raises(ToolError):
            query("query_metrics", ahead)


def test_a_connection_suspended_in_mid_run_stops_answering(shop, model, site):
    site.pages["/status"] = {"queue": 7}
    status = connect(shop, "status", "http", site.url, paths=["/status"])
    give(shop, "status")

    async def suspend(_):
        await db.write(services.suspend, status, "test")
        return calls(call("http_get", "call_1", path="/status?again=1"))

    model.script(calls(call("http_get", path="/status")), suspend, says(GROUNDED))
    assert shop.run().status == "completed"
    first, second = model.results()
    assert '{"queue": 7}' in first and second == "Error: The connection status is suspended."


def test_each_of_several_connections_is_named_and_needs_its_own_grant(shop, model, site):
    key = "k" + "7" * 20
    site.pages["/echo"] = lambda request: {"sent": request.headers["X-Api-Key"]}
    for slug in ("one", "two"):
        connect(shop, slug, "http", site.url, paths=["/echo"], headers={"X-Api-Key": key})
    shop.apply(service_accounts=[{"slug": "narrow", "grants": ["connection:one", "action:annotate"]}])
    shop.agent(tools={"connections": ["one", "two"]}, service_account="narrow")
    made = [("http_get", {"connection": slug, "path": "/echo"}) for slug in ("one", "two")]
    echoed, denied, outside = ask(shop, model, *made, ("http_get", {"connection": "one", "path": "/admin"}))
    assert "HTTP 200" in echoed and key not in model.everything_sent
    assert "does not allow connection:two" in denied and "outside those that one allows: /echo" in outside


def test_a_huge_reply_or_a_hung_service_costs_one_result(shop, model, site, monkeypatch):
    async def huge(request):
        reply = web.StreamResponse()
        await reply.prepare(request)
        for _ in range(50):
            await reply.write(b"the same words\n" * 70_000)
        return reply

    site.pages |= {"/a/huge": huge, "/api/v1/query_range": huge}
    connect(shop, "web", "http", site.url, paths=["/a"])
    connect(shop, "metrics", "prometheus", site.url)
    give(shop, "web", "metrics")
    cut, refused = ask(shop, model, ("http_get", {"path": "/a/huge"}), ("query_metrics", {"query": "up"}))
    assert "over 1 MiB" in cut and "[Cut here." in cut and "too large" in refused
    site.pages["/a/hung"] = lambda _: asyncio.sleep(600)
    monkeypatch.setattr(calling, "SECONDS", 0.2)
    assert "did not answer within" in ask(shop, model, ("http_get", {"path": "/a/hung"}))[0]


def test_every_tool_and_two_megabytes_of_logs_fit_a_window_of_8000_tokens(shop, model, site):
    words = ["".join(chr(97 + int(digit)) for digit in f"{at:04}") for at in range(1000)]
    site.pages |= loki_holding(recent([f"{word} broke " * 190 for word in words]))
    shop.use(model, context_window=8000)
    kinds = {"prometheus": {}, "loki": {}, "kubernetes": {}, "searxng": {}, "http": {"paths": ["/"]}, "aws": AWS_KEYS}
    for kind, settings in kinds.items():
        connect(shop, kind, kind, site.url, **settings)
    tools = {
        "connections": list(kinds),
        "regions": IRELAND,
        "sources": ["events"],
        "lookups": ["incidents", "register"],
    }
    shop.agent(tools=tools, memory={"keep": True, "search": True})
    replies = [calls(call("query_logs", query='{app="checkout"}')), says(GROUNDED)]
    too_long = fails(400, "request exceeds the available context size", type="exceed_context_size_error", n_ctx=8000)
    model.script(lambda body: too_long(body) if len(json.dumps(body)) > 32_000 else replies.pop(0))
    assert shop.run().status == "completed"
    assert len(model.requests) == 2 and "1000 patterns" in model.results()[0] and "[Cut here." in model.results()[0]


def test_a_web_search_is_paged_and_never_gets_what_a_placeholder_stands_for(shop, model, site):
    hit = {"title": "Pool sizes", "url": "https://docs.example/pool", "content": "Keep it above ten."}
    pages = {"1": {"results": [hit]}, "2": {"results": []}, "3": {"results": [], "unresponsive_engines": [["a", "x"]]}}
    site.pages["/search"] = lambda request: pages[request.query["pageno"]]
    connect(shop, "web", "searxng", site.url)
    give(shop, "web")
    shop.alert(owner="bob@example.com")
    found, empty, silent = ask(shop, model, *[("search_web", {"query": "!!g <EMAIL_1>", "page": n}) for n in (1, 2, 3)])
    assert "Pool sizes (https://docs.example/pool)" in found and "No data" in empty and silent.startswith("Error:")
    assert site.requests[-1].query["q"] == "g <EMAIL_1>"


def test_secrets_other_regions_and_other_namespaces_are_refused_before_anything_is_sent(shop, model, site):
    connect(shop, "cluster", "kubernetes", site.url, namespaces=["shop"])
    connect(shop, "aws", "aws", site.url, operations=["ec2:*"], **AWS_KEYS)
    for regions in ({}, {"aws": {"default": "eu-west-1", "allowed": ["us-east-1"]}}, {"aws": {"default": "x.test/"}}):
        tools = {"connections": ["aws"], "regions": regions}
        assert "region" in shop.api("post", "agents/", {"slug": "helper", "prompt": "Go.", "tools": tools}).text
    give(shop, "cluster", "aws", regions=IRELAND)
    sent = len(site.requests)
    table = [
        ("kubernetes_list", {"kind": "Secrets", "namespace": "shop"}, "Secrets are never read"),
        ("kubernetes_describe", {"kind": "secret", "name": "db", "namespace": "shop"}, "Secrets are never read"),
        ("kubernetes_describe", {"kind": "pod", "name": "../secrets/db", "namespace": "shop"}, "A name has only"),
        ("kubernetes_logs", {"pod": "api", "namespace": "kube-system"}, "only inside these namespaces"),
        ("aws_read", {"operation": "ec2:DescribeVolumes", "region": "us-east-1"}, "region is not allowed"),
        ("aws_read", {"operation": "secretsmanager:GetSecretValue"}, "never made"),
        ("aws_read", {"operation": "ec2:DescribeInstanceAttribute"}, "never made"),
        ("aws_read", {"operation": "ec2:TerminateInstances"}, "never made"),
        ("aws_read", {"operation": "rds:DescribeEvents"}, "does not allow"),
        ("aws_read", {"operation": "ec2:DescribeVolumes", "parameters": {"Id": 1}}, "VolumeIds?: [string]"),
    ]
    for result, (*_, words) in zip(ask(shop, model, *(row[:2] for row in table)), table, strict=True):
        assert result.startswith("Error:") and words in result, result
    shop.api("patch", "connections/aws/", {"slug": "renamed"})
    assert "Name a default region" in shop.run().reason
    assert len(site.requests) == sent


def test_the_machines_aws_credentials_are_used_only_where_a_superuser_says(shop, site):
    connect(shop, "own", "aws", site.url, **AWS_KEYS)
    assert "Credential=of-the-connection/" in site.requests[-1].headers["Authorization"]
    asked = {"slug": "machine", "kind": "aws", "url": site.url, "machine_credentials": True}
    assert shop.api("post", "connections/", asked).status_code == 403
    root = client_of(User.objects.create_superuser("root"))
    assert root.post("/api/v1/projects/shop/connections/", asked).status_code == 201
    assert shop.api("patch", "connections/machine/", {"url": f"{site.url}/mine"}).status_code == 403
    assert shop.api("post", "connections/machine/verify/").status_code == 200
    assert "Credential=of-the-machine/" in site.requests[-1].headers["Authorization"]


def test_without_an_address_a_request_is_written_for_aws_whatever_the_environment_says(site, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", site.url)
    asked = {"TableName": "arn:aws:dynamodb:eu-west-1:111122223333:table/orders"}
    unsent = sdk.sign("dynamodb", "DescribeTable", asked, "eu-west-1", "", ("made", "up", None))
    assert unsent.url == "https://dynamodb.eu-west-1.amazonaws.com/"
    assert not site.requests


def test_an_ecs_override_or_a_trail_shows_no_environment_value(shop, model, site):
    override = {"containerOverrides": [{"name": "app", "environment": [{"name": "DSN", "value": "hush"}]}]}
    event = json.dumps({"requestParameters": {"dsn": "hush"}, "errorCode": "AccessDenied"})
    replies = {
        "DescribeTasks": {"tasks": [{"overrides": override}]},
        "LookupEvents": {"Events": [{"EventName": "RunTask", "CloudTrailEvent": event}]},
    }
    connect(shop, "aws", "aws", site.url, **AWS_KEYS)
    give(shop, "aws", regions=IRELAND)
    site.pages["/"] = lambda request: replies[request.headers["X-Amz-Target"].rpartition(".")[2]]
    tasks, trail = ask(
        shop,
        model,
        ("aws_read", {"operation": "ecs:DescribeTasks", "parameters": {"tasks": ["one"]}}),
        ("aws_read", {"operation": "cloudtrail:LookupEvents", "region": "eu-central-1"}),
    )
    assert '"DSN"' in tasks and "AccessDenied" in trail and "hush" not in model.everything_sent
