"""Alerta on PostgreSQL, behind gunicorn with a process for each core. It stores alerts, and has no incidents."""

import contextlib
import os
import tempfile
from pathlib import Path

import psutil

from tests.benchmarks.peers import programs_of
from tests.real.postgres import Postgres
from tests.real.programs import running
from tests.support.loopback import free_port


@contextlib.contextmanager
def webhook():
    """Yields the address for Alertmanager's webhook."""
    port = free_port()
    with Postgres() as database, tempfile.TemporaryDirectory() as folder:
        options = ["--preload", f"--bind=127.0.0.1:{port}", f"--workers={os.cpu_count()}", "--threads=4"]
        command = [str(programs_of("alerta") / "gunicorn"), *options, "alerta.app:create_app()"]
        with running(command, port, Path(folder), env=os.environ | {"DATABASE_URL": database.url}) as server:
            try:
                yield f"http://127.0.0.1:{port}/webhooks/prometheus"
            finally:
                workers = psutil.Process(server.pid).children()
                server.terminate()
                psutil.wait_procs(workers, 10)
