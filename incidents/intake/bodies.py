"""Reads a request's body within limits of size and memory."""

import gzip
import io
import threading
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpRequest

from incidents.formats.protocol import TooLarge, TryLater, Unreadable

LARGE_BYTES = 2**20
WAIT_SECONDS = 8  # most senders give up after ten
_room = threading.BoundedSemaphore(2)  # for large bodies, which take many times their size while they are read


@contextmanager
def body_of(request: HttpRequest, limit: int) -> Iterator[bytes]:
    """The body, inflated. Small ones never wait for large ones."""
    sent = _sent(request, limit)
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip"):
        raise Unreadable("Of content encodings, only gzip is read.")
    body = _inflated(sent, min(limit, LARGE_BYTES)) if encoding == "gzip" else sent
    if len(body) <= min(limit, LARGE_BYTES):
        yield body
        return
    if not _room.acquire(timeout=WAIT_SECONDS):
        raise TryLater("Other large bodies are being read. Send it again.")
    try:
        yield _within(_inflated(sent, limit) if encoding == "gzip" else sent, limit)
    finally:
        _room.release()


def _sent(request: HttpRequest, limit: int) -> bytes:
    if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
        raise TooLarge(f"{limit // 2**20} MiB")
    # Django reads only as much as Content-Length names, which a chunked request does not have.
    stream: Any = request.META["wsgi.input"] if request.META.get("wsgi.input_terminated") else request
    try:
        return _within(stream.read(limit + 1), limit)
    except OSError:
        raise Unreadable("The body broke off.") from None


def _inflated(sent: bytes, limit: int) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(sent)).read(limit + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("The body is not valid gzip.") from None


def _within(body: bytes, limit: int) -> bytes:
    if len(body) > limit:
        raise TooLarge(f"{limit // 2**20} MiB")
    return body
