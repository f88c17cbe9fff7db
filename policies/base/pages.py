"""How a page says who may see it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce, wraps
from operator import or_
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import ValidationError
from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme

from policies.access import Access, access_of
from policies.base.errors import Conflict
from policies.base.models import ProjectModel
from policies.models import Project
from policies.roles import Role

View = Callable[..., Any]
FORM = ("GET", "HEAD", "POST")


class PageRequest(HttpRequest):
    user: Any
    access: Access
    project: Project


@dataclass(frozen=True, order=True)
class MenuItem:
    position: int
    label: str
    route: str
    role: Role = Role.VIEWER


def public(view: Any) -> View:
    view.public = True
    return view


def signed_in(view: View) -> View:
    """For pages about the person, which belong to no project."""
    wrapped: Any = login_required(view)
    wrapped.signed_in = True
    return wrapped


def page(
    role: Role, model: type[ProjectModel] | None = None, methods: tuple[str, ...] = ("GET", "HEAD")
) -> Callable[[View], View]:
    """A page of a project. With a `model`, the view is handed the item that the URL's `pk` or `slug` names."""

    def decorate(view: View) -> View:
        @wraps(view)
        def scoped(request: PageRequest, project: str, **kwargs: Any) -> HttpResponse:
            access = access_of(request)
            request.project = access.enter(project)
            items = []
            if model:
                access.require(model.read_role, request.project.pk)
                key = "pk" if "pk" in kwargs else "slug"
                items = [get_object_or_404(model.objects.visible_to(access, request.project), **{key: kwargs.pop(key)})]
                items[0].project = request.project
            access.require(role, request.project.pk, *items)
            if request.method not in methods:
                return HttpResponseNotAllowed(methods)
            with timezone.override(request.project.time_zone):
                return view(request, *items, **kwargs)

        wrapped: Any = login_required(scoped)
        wrapped.role, wrapped.model, wrapped.methods = role, model, methods
        return wrapped

    return decorate


def button(role: Role, model: type[ProjectModel] | None = None) -> Callable[[View], View]:
    """A POST that changes something and goes back, or to what the view returns. A refusal is shown as a message."""

    def decorate(view: View) -> View:
        @wraps(view)
        def pressed(request: PageRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            target = None
            try:
                target = view(request, *args, **kwargs)
            except Conflict as refusal:
                messages.error(request, str(refusal))
            except ValidationError as refusal:
                messages.error(request, " ".join(refusal.messages))
            return redirect(target or _came_from(request))

        return page(role, model, ("POST",))(pressed)

    return decorate


def _came_from(request: PageRequest) -> Any:
    referrer = request.headers.get("Referer")
    return referrer if url_has_allowed_host_and_scheme(referrer, request.get_host()) else request.project


def declares_access(view: Any) -> bool:
    declared = ("public", "signed_in", "role", "admin_site", "model_admin")
    return any(hasattr(view, name) for name in declared) or hasattr(getattr(view, "cls", None), "required_role")


def searched(request: HttpRequest, rows: Any, *columns: str) -> Any:
    """The rows that have each word of the search box in one of `columns`."""
    for word in request.GET.get("q", "").replace("\0", "")[:200].split()[:10]:
        rows = rows.filter(reduce(or_, (Q(**{f"{column}__icontains": word}) for column in columns)))
    return rows


def paged(request: HttpRequest, rows: Any, size: int = 50) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))
