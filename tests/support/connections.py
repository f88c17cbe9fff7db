"""Services for connections to reach, on loopback, and a way to call tools as a model does."""

import contextlib
import inspect
import json
import os
import re

from aiohttp import web
from yarl import URL

from policies import outbound
from tests.support.loopback import Service
from tests.support.model import GROUNDED, calls, says

VERIFYING = {
    "/api/v1/query": {"status": "success", "data": {"resultType": "vector", "result": []}},
    "/loki/api/v1/labels": {"status": "success"},
    "/api": {"kind": "APIVersions", "versions": ["v1"]},
    "/search": {"results": []},
}


class Site(Service):
    """Passes verification as any kind but AWS and MCP.

    `pages` maps a path to JSON, or to a function (it may be async) from the request to JSON or a response.
    """

    def __init__(self, pages=None):
        self.pages, self.requests = VERIFYING | (pages or {}), []
        super().__init__(self._handle)

    async def _handle(self, request):
        self.requests.append(request)
        page = self.pages.get(request.path, lambda _: web.Response(status=404, text="404 page not found"))
        page = page(request) if callable(page) else page
        page = await page if inspect.isawaitable(page) else page
        return page if isinstance(page, web.StreamResponse) else web.json_response(page)


def connect(shop, slug, kind, url, **settings):
    """Adds a connection and verifies it."""
    shop.apply(connections=[{"slug": slug, "kind": kind, "url": url, **settings}])
    connection = shop.project.connection_set.get(slug=slug)
    if not connection.verified_at:
        response = shop.api("post", f"connections/{slug}/verify/")
        assert response.status_code == 200, response.content
    return shop.project.connection_set.get(slug=slug)


def ask(shop, model, *made):
    """Runs the agent `helper` with one turn of calls, each a name and arguments. Returns what the model is told."""
    turn = [
        {"id": f"call_{at}", "type": "function", "function": {"name": name, "arguments": json.dumps(given)}}
        for at, (name, given) in enumerate(made)
    ]
    model.script(calls(*turn), says(GROUNDED))
    run = shop.run()
    assert run.status == "completed", run.reason
    return model.results()


def give(shop, *slugs, **tools):
    """Gives connections to the agent `helper`."""
    return shop.agent(tools={"connections": list(slugs), **tools})


@contextlib.contextmanager
def serving(*args, **options):
    site = Site(*args, **options)
    try:
        yield site
    finally:
        site.close()


def loki_holding(entries):
    """The pages of a Loki that holds (nanoseconds, labels, line). As in Loki, the end of a period is left out."""

    def query_range(request):
        query, start, end = request.query["query"], int(request.query["start"]), int(request.query["end"])
        if not (selector := re.search(r'\{(\w+)=~?"([^"]*)"\}', query)):
            return web.Response(status=400, text="parse error at line 1, col 2: syntax error: unexpected $end")
        found = [one for one in entries if start <= one[0] < end and one[1].get(selector[1]) == selector[2]]
        if not query.startswith("{"):
            result = [{"metric": {}, "values": [[end / 1e9, str(len(found))]]}] if found else []
            return {"status": "success", "data": {"resultType": "matrix", "result": result}}
        streams = {}
        for at, labels, line in sorted(found, key=lambda one: -one[0])[: int(request.query["limit"])]:
            streams.setdefault(str(labels), {"stream": labels, "values": []})["values"].append([str(at), line])
        return {"status": "success", "data": {"resultType": "streams", "result": list(streams.values())}}

    names = sorted({name for _, labels, _ in entries for name in labels})
    values = {name: sorted({labels[name] for _, labels, _ in entries if name in labels}) for name in names}
    return {
        "/loki/api/v1/query_range": query_range,
        "/loki/api/v1/labels": {"status": "success", "data": names},
        **{f"/loki/api/v1/label/{name}/values": {"status": "success", "data": values[name]} for name in names},
    }


def keep_aws_on_loopback(monkeypatch):
    """botocore can send nothing, and our own client nothing beyond loopback. The machine's keys are made up."""
    fetch = outbound.fetch

    def only_loopback(method, url, **options):
        assert URL(url).host == "127.0.0.1", url
        return fetch(method, url, **options)

    def never(*_):
        raise AssertionError("botocore sent a request by itself.")

    monkeypatch.setattr(outbound, "fetch", only_loopback)
    monkeypatch.setattr("botocore.httpsession.URLLib3Session.send", never)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    made_up = {"AWS_ACCESS_KEY_ID": "of-the-machine", "AWS_SECRET_ACCESS_KEY": "made-up"}
    nowhere = dict.fromkeys(["AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"], os.devnull)
    for name, value in (made_up | nowhere | {"AWS_EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(name, value)


AWS_KEYS = {"access_key_id": "of-the-connection", "secret_access_key": "made-up"}
AWS_IDENTITY = "<R><GetCallerIdentityResult><Arn>arn:aws:iam::1:user/reader</Arn></GetCallerIdentityResult></R>"
