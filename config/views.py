from typing import Any

from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render

from policies.access import access_of
from policies.base.pages import public, signed_in
from runs.workers.models import Worker


@signed_in
def start(request: HttpRequest) -> HttpResponse:
    project = access_of(request).projects().first()
    return redirect("home", project.slug) if project else render(request, "config/no_project.html")


@public
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        parts = {"database": True} | Worker.objects.kinds_alive()
    except DatabaseError:
        parts = {"database": False}
    report = {part: "up" if up else "down" for part, up in parts.items()}
    response: Any = JsonResponse(report, status=200 if all(parts.values()) else 503)
    response._has_been_logged = True  # Django would log an error for each probe during a start
    return response
