"""A throw-away PostgreSQL server. `python -m tests.real.postgres COMMAND` sets DATABASE_URL to one."""

import glob
import os
import shutil
import subprocess
import sys
import tempfile

from tests.support.loopback import free_port


class Postgres:
    def __init__(self, *settings):
        self.folder, self.port = tempfile.mkdtemp(prefix="firstwatch-postgres-"), free_port()
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        self.settings = [
            f"port={self.port}",
            "listen_addresses=127.0.0.1",
            f"unix_socket_directories={self.folder}",
            "max_connections=300",
            *settings,
        ]

    def __enter__(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        self._run("initdb", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C.UTF-8", "--no-sync")
        self.control("start")
        return self

    def __exit__(self, *_):
        self.control("stop")
        shutil.rmtree(self.folder)

    def control(self, verb):
        options = " ".join(f"-c {setting}" for setting in self.settings)
        self._run("pg_ctl", verb, "--wait", "--mode=immediate", f"--log={self.folder}/log", "-o", options)

    def _run(self, name, *arguments):
        path = shutil.which(name) or max(glob.glob(f"/usr/lib/postgresql/*/bin/{name}"))
        subprocess.run(
            [path, *arguments, "-D", f"{self.folder}/data"],
            user=self.user,
            cwd=self.folder,
            check=True,
            stdout=subprocess.DEVNULL,
        )


if __name__ == "__main__":
    with Postgres("fsync=off") as server:
        sys.exit(subprocess.run(sys.argv[1:], env=os.environ | {"DATABASE_URL": server.url}).returncode)
