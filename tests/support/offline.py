"""A process that can reach nothing: no name resolves, no socket connects and no program starts.

Python's audit events come from the C level, so this holds for every library, however it imported `socket`.
PostgreSQL's own driver dials without them.
"""

import errno
import socket
import sys
from contextlib import contextmanager
from functools import cache
from unittest import mock

_LOOKUPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"}
_WAYS_OUT = {"socket.connect", "socket.sendto", "socket.sendmsg", "subprocess.Popen", "os.posix_spawn", "os.fork"}
_closed = []


def _refuse(event, _):
    if _closed and event in _LOOKUPS:
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
    if _closed and event in _WAYS_OUT:
        raise OSError(errno.ENETUNREACH, "Network is unreachable")


@cache
def _install():
    sys.addaudithook(_refuse)  # a hook cannot be taken out again


@contextmanager
def offline():
    _install()
    _closed.append(True)
    try:
        # uvloop would dial from C.
        with mock.patch("uvloop.Loop", side_effect=AssertionError("No worker may run here.")):
            yield
    finally:
        _closed.pop()
