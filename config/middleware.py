from collections.abc import Callable
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.urls import resolve
from django.utils.deprecation import MiddlewareMixin

from policies.base.pages import declares_access

Handler = Callable[[HttpRequest], HttpResponseBase]


def machine_routes(get_response: Handler) -> Handler:
    """Senders and probes use no session, and reach us under names that no host check could know."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(("/ingest/", "/healthz")):
            return get_response(request)
        match = resolve(request.path_info)
        return match.func(request, **match.kwargs)

    return middleware


class DeclaredRoutesOnly(MiddlewareMixin):
    """A view that does not say who may use it serves nobody."""

    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> None:
        if not declares_access(view):
            raise PermissionDenied("This route declares no permission.")
