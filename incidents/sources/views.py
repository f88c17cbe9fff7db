from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from incidents.sources import services
from incidents.sources.models import Source
from policies.base.pages import PageRequest, page
from policies.roles import Role


@page(Role.VIEWER)
def sources(request: PageRequest) -> HttpResponse:
    rows = Source.objects.visible_to(request.access, request.project)
    return render(request, "incidents/sources.html", {"sources": rows})


@page(Role.VIEWER, Source)
def source(request: PageRequest, source: Source) -> HttpResponse:
    return _show(request, source)


@page(Role.ADMIN, Source, ("POST",))
@never_cache
def new_token(request: PageRequest, source: Source) -> HttpResponse:
    return _show(request, source, services.replace_token(source, request.user))


def _show(request: PageRequest, source: Source, token: str = "") -> HttpResponse:
    context = {"source": source, "token": token, "rejected": source.rejected.all()[:20]}
    return render(request, "incidents/source.html", context)
