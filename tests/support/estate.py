"""A real HTTP service and a real SSH server on loopback, and a runbook that mends the one through the other."""

import asyncio
from pathlib import Path

import asyncssh
from aiohttp import web

from tests.support.loopback import Service
from tests.support.model import GROUNDED, call, calls, says


def suggests(runbook="restart", **arguments):
    """The model's two replies: `model.by_turn(*suggests())`."""
    arguments = {"parameters": {"service": "checkout"}, "reason": "A restart frees the pool."} | arguments
    return calls(call("suggest_runbook", runbook=runbook, **arguments)), says(GROUNDED)


class Estate(Service):
    """`/health/NAME` passes once the file `NAME.up` is in `folder`, where SSH commands run in a real shell.

    `requests` and `commands` are all that arrived. While `broken`, no health check passes. `/hang` never answers.
    """

    def __init__(self, folder):
        self.folder, self.requests, self.bodies, self.commands, self.broken = Path(folder), [], [], [], False
        self.folder.mkdir(parents=True, exist_ok=True)
        self.host_key, self.client_key = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))
        super().__init__(self._handle)
        self.ssh = self._do(self._listen())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.loop.call_soon_threadsafe(self.ssh.close)
        self.close()

    def sections(self, risk="medium", mode="shadow", **runbook):
        """For `apply`: the connection `ops`, the target `web-1` and the runbook `restart`."""
        steps = [
            self.http("/status", "get", phase="pre_check"),
            self.http("/drain/{{service}}"),
            {"type": "ssh", "command": "touch {{service}}.up && echo restarted"},
            self.http("/health/{{service}}", "get", phase="post_check", expect="healthy"),
            {"phase": "rollback", "type": "ssh", "command": "rm {{service}}.up"},
        ]
        restart = {"slug": "restart", "name": "Restart", "description": "Restarts a service.", "risk": risk}
        restart |= {"targets": ["web-1"], "parameters": [{"name": "service"}], "steps": steps}
        return {
            "connections": [
                {"slug": "ops", "kind": "http", "url": self.url, "paths": ["/"], "operations": ["GET", "POST"]}
            ],
            "targets": [self.target("web-1", mode)],
            "runbooks": [restart | runbook],
        }

    def install(self, shop, **options):
        """Give an agent the runbook with `tools={"runbooks": ["restart"]}`."""
        shop.apply(**self.sections(**options))
        assert shop.api("post", "connections/ops/activate/").status_code == 200
        self.requests.clear()
        self.bodies.clear()

    def target(self, slug, mode="shadow", role="web"):
        return {
            **{"slug": slug, "role": role, "mode": mode},
            **{"host": "127.0.0.1", "port": self.ssh.get_port(), "username": "ops"},
            "host_key": self.host_key.export_public_key().decode().strip(),
            "private_key": self.client_key.export_private_key().decode(),
        }

    @staticmethod
    def http(path, method="post", **more):
        return {"type": "http", "connection": "ops", "method": method, "path": path, **more}

    async def _handle(self, request):
        self.requests.append(f"{request.method} {request.raw_path}")
        self.bodies.append(await request.json() if request.can_read_body else None)
        if request.path == "/hang":
            await asyncio.sleep(600)
        if request.path.startswith("/health/"):
            is_up = (self.folder / f"{request.path.rpartition('/')[2]}.up").exists() and not self.broken
            return web.Response(text="healthy" if is_up else "down", status=200 if is_up else 503)
        return web.Response(text="ok")

    async def _listen(self):
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_host_keys=[self.host_key],
            authorized_client_keys=asyncssh.import_authorized_keys(self.client_key.export_public_key().decode()),
            process_factory=self._shell,
            encoding=None,
            gss_host=None,
        )

    async def _shell(self, session):
        self.commands.append(session.command)
        pipe = asyncio.subprocess.PIPE
        shell = await asyncio.create_subprocess_shell(session.command, cwd=self.folder, stdout=pipe, stderr=pipe)
        output, errors = await shell.communicate()
        if not session.is_closing():
            session.stdout.write(output)
            session.stderr.write(errors)
            session.exit(shell.returncode)
