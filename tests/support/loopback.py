"""Servers on loopback, and waiting for things."""

import asyncio
import socket
import threading
import time

from aiohttp import web


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=20, pause=0.1):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s: {check}"
        time.sleep(pause)
    return result


class Service:
    """An HTTP server on a thread. `handle` is an aiohttp handler that gets every request."""

    def __init__(self, handle):
        self.loop = asyncio.new_event_loop()
        self.listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}"
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{path:.*}", handle)
        self.runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.01, handler_cancellation=True)
        threading.Thread(target=self.loop.run_forever, daemon=True).start()
        self._do(self.runner.setup())
        self._do(web.SockSite(self.runner, self.listener, backlog=2048).start())

    def close(self):
        self._do(self.runner.cleanup())
        self.loop.call_soon_threadsafe(self.loop.stop)

    def _do(self, work):
        return asyncio.run_coroutine_threadsafe(work, self.loop).result(10)
