"""Tells a runner on this machine that there is work. Runners elsewhere find it when they next poll."""

import contextlib
import os

from django.db import transaction

# Made on import, and so before the supervisor forks its children.
LISTEN, _RING = os.pipe()
os.set_blocking(LISTEN, False)
os.set_blocking(_RING, False)


def ring() -> None:
    transaction.on_commit(_ring)


def _ring() -> None:
    with contextlib.suppress(BlockingIOError):
        os.write(_RING, b".")


def clear() -> None:
    with contextlib.suppress(BlockingIOError):
        os.read(LISTEN, 2**16)
