"""Something to notify."""

import asyncio
import json
import time

from aiohttp import web

from tests.support.loopback import Service

SECRET = "shared with the receiver"


class Receiver(Service):
    """Keeps what is posted to it. It answers with `statuses` in turn, and never at the path /hang."""

    def __init__(self):
        self.requests, self.statuses = [], []
        super().__init__(self._handle)

    def webhook(self, slug="hook", **settings):
        return {"slug": slug, "kind": "webhook", "url": f"{self.url}/{slug}", "secret": SECRET, **settings}

    def apprise(self, scheme, slug="chat", **settings):
        return {"slug": slug, "url": f"{self.url.replace('http', scheme)}/{slug}", **settings}

    def got(self, slug="hook"):
        return [json.loads(request["body"]) for request in self.requests if request["path"].endswith(f"/{slug}")]

    async def _handle(self, request):
        body = await request.read()
        self.requests.append({"path": request.path, "headers": request.headers, "body": body, "at": time.time()})
        if request.path == "/hang":
            await asyncio.sleep(600)
        return web.Response(status=self.statuses.pop(0) if self.statuses else 200)
