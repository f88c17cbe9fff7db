"""A real `firstwatch serve`, with a data folder and a port of its own."""

import contextlib
import os
import subprocess
import sys
import uuid
from pathlib import Path

import httpx2
import psutil
import psycopg
import yaml

from tests.support.loopback import eventually, free_port
from tests.support.senders import SOURCES_AND_POLICY, TOKEN

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"


class Installation:
    """Uses a database of its own on the PostgreSQL server at `postgres` or DATABASE_URL, and otherwise SQLite."""

    def __init__(self, folder, postgres=None, **environment):
        self.folder, self.port, self.processes = Path(folder), free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"
        self.command = [sys.executable, str(ROOT / "manage.py")]
        inherited = {
            name: value for name, value in os.environ.items() if not name.startswith(("OPENAI_", "FIRSTWATCH_"))
        }
        self.environment = inherited | {"FIRSTWATCH_DATA_DIR": str(self.folder / "data")} | environment
        if server := postgres or os.environ.get("DATABASE_URL"):
            name = f"firstwatch_{uuid.uuid4().hex}"
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self.environment["DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.http = httpx2.Client(base_url=self.url, timeout=60, trust_env=False)
        self._token = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    def run(self, *arguments, check=True):
        done = subprocess.run(
            [*self.command, *arguments], env=self.environment, cwd=self.folder, capture_output=True, text=True
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def spawn(self, *arguments):
        with (self.folder / "output.log").open("a") as log:
            process = subprocess.Popen(
                [*self.command, *arguments], env=self.environment, cwd=self.folder, stdout=log, stderr=log
            )
        self.processes.append(process)
        return process

    def serve(self, *arguments):
        process = self.spawn("serve", "--port", str(self.port), *arguments)

        def is_up():
            assert process.poll() is None, self.output
            return self.is_healthy()

        eventually(is_up, 90, 0.05)
        return process

    def is_healthy(self):
        with contextlib.suppress(httpx2.TransportError):
            return self.http.get("/healthz").status_code == 200

    @property
    def output(self):
        return (self.folder / "output.log").read_text()

    def family(self):
        """Every process that this installation has started, and that still runs."""
        parents = [psutil.Process(process.pid) for process in self.processes if process.poll() is None]
        return [member for parent in parents for member in (parent, *parent.children(recursive=True))]

    def kill(self):
        for member in self.family():
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
        for process in self.processes:
            process.wait()

    def apply(self, model=None, **sections):
        """Sets up the project `shop`, with the sources and the policy that `Shop` has."""
        document = {"project": {"slug": "shop"}, **SOURCES_AND_POLICY}
        if model:
            document["providers"] = [
                {"slug": "main", "base_url": model.base_url, "default_model": "scripted", "budget": {"tokens": None}}
            ]
        (self.folder / "project.yaml").write_text(yaml.safe_dump(document | sections))
        self.run("apply", "project.yaml")

    @property
    def authorization(self):
        self._token = self._token or self.run("token", "admin").stdout.strip()
        return {"Authorization": f"Bearer {self._token}"}

    def api(self, method, path, project="shop", **options):
        return self.http.request(method, f"/api/v1/projects/{project}/{path}", headers=self.authorization, **options)

    def listed(self, path, project="shop", **params):
        return self.api("GET", path, project, params={"page_size": 500, **params}).raise_for_status().json()["results"]

    def count(self, path, **params):
        return self.api("GET", path, params={"page_size": 1, **params}).raise_for_status().json()["count"]

    def post(self, source, body):
        return self.http.post(f"/ingest/shop/{source}/", json=body, headers={"Authorization": f"Bearer {TOKEN}"})


def triggered_agent(**settings):
    triggers = [{"when": "incident_created", "policy": "everything"}]
    return {
        "slug": "helper",
        "prompt": "Find the cause.",
        "tools": {"sources": ["events"]},
        "triggers": triggers,
    } | settings
