"""Services for connections to reach, on loopback, and a way to call tools as a model does."""

import inspect
import json

from aiohttp import web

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
