"""Database access from an event loop, and locks that work on both databases."""

import asyncio
import zlib
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any, TypeVar

from django import db
from django.db import connection, transaction

T = TypeVar("T")

# Threads start on first use, and so after the fork. One writer suits SQLite; slow reads cannot hold it up.
writer: Executor = ThreadPoolExecutor(1, "db-write")
readers: Executor = ThreadPoolExecutor(3, "db-read")


async def write(function: Callable[..., T], *args: Any) -> T:
    """Runs `function` as one transaction."""
    return await asyncio.get_running_loop().run_in_executor(writer, reconnecting, transaction.atomic(function), *args)


async def read(function: Callable[..., T], *args: Any) -> T:
    return await asyncio.get_running_loop().run_in_executor(readers, reconnecting, function, *args)


def reconnecting(function: Callable[..., T], *args: Any) -> T:
    """Outside a request nothing else drops a connection that has broken."""
    try:
        return function(*args)
    except (db.OperationalError, db.InterfaceError):
        if not connection.in_atomic_block:
            connection.close()
        raise


def lock(subject: str, key: int = 0) -> None:
    """Takes turns with other transactions on the same subject, until commit.

    Take locks in the order "admission", "incidents", "triggers", and keys in rising order. SQLite needs none: its
    transactions begin by taking the only write lock.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [zlib.crc32(subject.encode()) >> 1, key])
