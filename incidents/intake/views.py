"""Where senders post. A 2xx answer means that the events are on disk."""

import base64
import contextlib
import hmac
import logging
import time
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse

from incidents.formats.protocol import Message, Unreadable, refused
from incidents.intake import receiving
from incidents.intake.bodies import body_of
from incidents.sources.models import Source
from policies.base.cache import per_revision
from policies.base.fields import hash_token
from policies.base.pages import public
from policies.base.prepared import prepared
from policies.models import Project

log = logging.getLogger(__name__)
UNPROVEN_BYTES = 2**20  # the most that is read to find a token in the body
SECONDS_BETWEEN_STRANGERS = 10


@public
def ingest(request: HttpRequest, project: str, source: str, suffix: str | None = None) -> HttpResponse:
    try:
        response = _ingest(request, _source(project, source))
    except Exception as error:  # of all statuses, only 503 makes every sender try again
        log.warning(
            "Intake could not store a request: %s", type(error).__name__, exc_info=not isinstance(error, DatabaseError)
        )
        response = refused(request.headers, 503, "The events could not be stored. Send them again.")
    if response.status_code == 503:
        response["Retry-After"] = "5"
    if response.status_code == 401:
        response["WWW-Authenticate"] = 'Basic realm="Firstwatch"'
    return response


def _ingest(request: HttpRequest, source: Source | None) -> HttpResponse:
    tokens = _tokens(request)
    if source and any(_opens(source, token) for token in tokens):
        return _take(request, source, tokens)
    if source and (find := source.reader.token_in_body):
        with contextlib.suppress(Unreadable), body_of(request, UNPROVEN_BYTES) as body:
            message = source.message(body, request.headers)
            tokens.append(find(message))
            if _opens(source, tokens[-1]):
                return _answer(source, message, tokens)
    # Some senders always ask first without a token. Anybody can send a wrong one, so few of those are recorded.
    if source and any(tokens) and time.monotonic() > source.quiet_until:
        source.quiet_until = time.monotonic() + SECONDS_BETWEEN_STRANGERS
        receiving.record_refusal(source, 401, "The token is wrong.")
    return refused(request.headers, 401, "The token, project or source is wrong.")


def _take(request: HttpRequest, source: Source, tokens: list[str]) -> HttpResponse:
    if request.method not in ("POST", "PUT"):
        response = refused(request.headers, 405, "Send events with POST.")
        response["Allow"] = "POST, PUT"
        return response
    try:
        with body_of(request, settings.MAX_BODY_BYTES) as body:
            return _answer(source, source.message(body, request.headers), tokens)
    except Unreadable as error:
        receiving.record_refusal(source, error.status, str(error))
        return source.reader.refusal(request.headers, error.status, str(error))


def _answer(source: Source, message: Message, tokens: list[str]) -> HttpResponse:
    format = source.reader
    try:
        if source.check_signature and format.is_signed and not format.is_signed(message, source.signing_secret):
            receiving.record_refusal(source, 401, cause := "The signature is missing or wrong.")
            return format.refusal(message.headers, 401, cause)
        return receiving.receive(source, message)
    except Unreadable as error:
        raw = message.text if error.status == 400 else ""
        for token in filter(None, tokens):
            raw = raw.replace(token, "(token)") if _opens(source, token) else raw
        receiving.record_refusal(source, error.status, str(error), raw)
        return format.refusal(message.headers, error.status, str(error))


@prepared
def _revision(slug: Any) -> Any:
    return Project.objects.filter(slug=slug).order_by().values_list("pk", "revision")


def _source(project_slug: str, slug: str) -> Source | None:
    for pk, revision in _revision(project_slug):
        return _sources(Project(pk=pk, revision=revision, plan=None)).get(slug)
    return None


@per_revision
def _sources(project: Project) -> dict[str, Source]:
    rows = Source.objects.filter(project_id=project.pk, enabled=True).select_related("project")
    return {source.slug: source for source in rows}


def _opens(source: Source, token: str) -> bool:
    return bool(token) and hmac.compare_digest(source.token, hash_token(token))


def _tokens(request: HttpRequest) -> list[str]:
    """A proxy or a sender may use the Authorization header for something else, so the address counts too."""
    found = [request.GET.get("token", "")] if request.META.get("QUERY_STRING") else []
    scheme, _, credentials = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme.lower() == "bearer":
        found.append(credentials.strip())
    if scheme.lower() == "basic":
        with contextlib.suppress(ValueError):
            found.append(base64.b64decode(credentials).decode().partition(":")[2])
    return found
