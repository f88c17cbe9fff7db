from typing import Any
from urllib.parse import urlsplit

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from incidents.intake.receiving import outcome
from incidents.sources import services
from incidents.sources.models import Receipt, Source
from policies.base.errors import Conflict
from policies.base.pages import PageRequest, page
from policies.roles import Role

SHOWN = 20


@page(Role.VIEWER)
def sources(request: PageRequest) -> HttpResponse:
    last = Receipt.objects.filter(source=OuterRef("pk"))[:1]
    rows = Source.objects.visible_to(request.access, request.project)
    rows = rows.annotate(heard_at=Subquery(last.values("at")), last_status=Subquery(last.values("status")))
    return render(request, "incidents/sources.html", {"sources": rows})


@page(Role.VIEWER, Source)
def source(request: PageRequest, source: Source) -> HttpResponse:
    return _show(request, source)


@page(Role.ADMIN, Source, ("POST",))
@never_cache
def new_token(request: PageRequest, source: Source) -> HttpResponse:
    return _show(request, source, new_token=services.replace_token(source, request.user))


@page(Role.ADMIN, Source, ("POST",))
def test(request: PageRequest, source: Source) -> HttpResponse:
    body, preview = request.POST.get("body", ""), "preview" in request.POST
    try:
        batch = services.send_test(source, body, preview=preview)
    except (ValidationError, Conflict) as refusal:
        return _show(request, source, body=body, problem=" ".join(getattr(refusal, "messages", [str(refusal)])))
    if preview:
        return _show(request, source, body=body, outcome=outcome(batch), read=services.described(batch))
    messages.success(request, f"The test arrived: {outcome(batch)}")
    return redirect(source)


def _show(request: PageRequest, source: Source, **extra: Any) -> HttpResponse:
    context = {
        "source": source,
        "set_up": f"incidents/senders/{source.format}.html",
        "url": source.intake_url,
        "address": urlsplit(source.intake_url),
        "token": extra.get("new_token", "TOKEN"),
        "body": services.sample_of(source),
        "deliveries": services.with_alerts(source, source.deliveries.all()[:SHOWN]),
        "rules": source.rules.all(),
        "mappings": [*source.mappings.items(), *source.value_maps.items()],
        "rejected": source.rejected.all()[:SHOWN],
    }
    return render(request, "incidents/source.html", context | extra)
