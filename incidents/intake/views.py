"""Where senders post. A 2xx answer means that the events are on disk."""

import base64
import contextlib
import hmac
import logging
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone

from incidents.formats.protocol import Batch, EventIn, Format, Message, Unreadable, formats
from incidents.formats.values import text
from incidents.intake import writer
from incidents.sources.models import Source
from policies.base.cache import per_revision
from policies.base.fields import hash_token
from policies.base.pages import public
from policies.models import Project

log = logging.getLogger(__name__)


@public
def ingest(request: HttpRequest, project: str, source: str, suffix: str | None = None) -> HttpResponse:
    try:
        return _ingest(request, project, source)
    except DatabaseError as error:
        log.warning("Intake could not store a request: %s", type(error).__name__)
        return _refuse(503, "The events could not be stored. Send them again.", {"Retry-After": "5"})


def _ingest(request: HttpRequest, project: str, slug: str) -> HttpResponse:
    source = _source(project, slug)
    if not source or not hmac.compare_digest(source.token, hash_token(_token(request))):
        return _refuse(401, "The token, project or source is wrong.", {"WWW-Authenticate": 'Basic realm="Firstwatch"'})
    if request.method not in ("POST", "PUT"):
        return _refuse(405, "Send events with POST.", {"Allow": "POST, PUT"})
    if (body := _body(request)) is None:
        return _refuse(413, f"The body is larger than {settings.MAX_BODY_BYTES // 2**20} MiB. Send smaller batches.")
    try:
        batch = read(formats()[source.format], Message(body, request.headers, timezone.now()))
    except Unreadable as error:
        return _refuse(400, str(error))
    writer.store(source, batch)
    reasons = [reason for _, reason in batch.rejected]
    return JsonResponse(
        {"accepted": len(batch.alerts) + len(batch.events), "rejected": len(reasons), "reasons": reasons[:20]}
    )


def read(format: Format, message: Message) -> Batch:
    batch = Batch()
    for item in format.split(message):
        try:
            event = format.convert(item, message)
        except Unreadable as error:
            batch.rejected.append((text(item), text(str(error))))
        else:
            batch.events.append(event) if isinstance(event, EventIn) else batch.alerts.append(event)
    return batch


def _source(project_slug: str, slug: str) -> Source | None:
    for pk, revision in Project.objects.filter(slug=project_slug).order_by().values_list("pk", "revision"):
        return _sources(Project(pk=pk, revision=revision, plan=None)).get(slug)
    return None


@per_revision
def _sources(project: Project) -> dict[str, Source]:
    rows = Source.objects.filter(project_id=project.pk, enabled=True).select_related("project")
    return {source.slug: source for source in rows}


def _token(request: HttpRequest) -> str:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            return base64.b64decode(credentials).decode().partition(":")[2]
    return request.GET.get("token", "")


def _body(request: HttpRequest) -> bytes | None:
    limit = settings.MAX_BODY_BYTES
    if int(request.META.get("CONTENT_LENGTH") or 0) > limit:
        return None
    # Django reads only as much as Content-Length names, which a chunked request does not have.
    stream: Any = request.META["wsgi.input"] if request.META.get("wsgi.input_terminated") else request
    body = stream.read(limit + 1)
    return body if len(body) <= limit else None


def _refuse(status: int, cause: str, headers: dict[str, str] | None = None) -> HttpResponse:
    return JsonResponse({"error": cause}, status=status, headers=headers)
