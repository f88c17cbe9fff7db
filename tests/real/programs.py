"""Real programs, started on loopback for one test."""

import contextlib
import os
import shutil
import socket
import subprocess

from tests.support.installation import ROOT
from tests.support.loopback import eventually

# What Debian does not package, .ci/run installs here.
SEARCH_PATH = os.pathsep.join(
    [os.environ["PATH"], "/usr/sbin", os.environ.get("FIRSTWATCH_TEST_TOOLS", str(ROOT / ".tools")) + "/bin"]
)


def program(*names):
    found = next(filter(None, (shutil.which(name, path=SEARCH_PATH) for name in names)), None)
    assert found, f"{names[0]} is not installed. .ci/run installs what these tests need."
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port, folder, **options):
    """Yields the process once it listens on `port`."""
    log = folder / f"{os.path.basename(command[0])}-{port}.log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **options)
    try:
        eventually(lambda: process.poll() is not None or is_listening(port), 90)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.kill()
        process.wait()
