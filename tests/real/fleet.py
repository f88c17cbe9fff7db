"""Two web processes and three workers on one PostgreSQL, as on several machines."""

import contextlib
import itertools

import httpx2
import psutil

from tests.support.loopback import eventually, free_port
from tests.support.senders import TOKEN


class Fleet:
    def __init__(self, installation):
        self.installation, self.ports = installation, [installation.port, free_port()]
        self.commands = [*(("web", "--port", str(port)) for port in self.ports), *[("worker",)] * 3]
        self.members = [installation.spawn(*command) for command in self.commands]
        self.turns = itertools.cycle(self.ports)
        eventually(
            lambda: installation.is_healthy() and len(self.beating()) == 6 and all(map(self._answers, self.ports)),
            120,
            0.5,
        )

    def beating(self):
        lines = self.installation.http.get("/metrics", headers=self.installation.authorization).text.splitlines()
        return [line for line in lines if line.startswith("firstwatch_worker_silent") and float(line.split()[-1]) < 15]

    def post(self, body):
        """Whether one of the web processes acknowledged it."""
        with contextlib.suppress(httpx2.TransportError):
            url = f"http://127.0.0.1:{next(self.turns)}/ingest/shop/prom/?token={TOKEN}"
            return self.installation.http.post(url, json=body, timeout=30).status_code == 200

    def descendants(self, member):
        return psutil.Process(self.members[member].pid).children(recursive=True)

    def crash(self, member):
        """Kills all of one machine's processes, and starts it again."""
        for process in [psutil.Process(self.members[member].pid), *self.descendants(member)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._restart(member)

    def stop_and_start(self, member):
        self.members[member].terminate()
        self._restart(member)

    def _restart(self, member):
        self.members[member].wait(40)
        if member < len(self.ports):
            eventually(lambda: not self._answers(self.ports[member]), 30)
        self.members[member] = self.installation.spawn(*self.commands[member])

    def _answers(self, port):
        with contextlib.suppress(httpx2.TransportError):
            return self.installation.http.get(f"http://127.0.0.1:{port}/healthz")
