"""Walks every route, as each role, as an outsider and signed out. A new route is picked up by itself."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import transaction
from django.template.response import TemplateResponse
from django.test import Client
from django.urls import path

from policies.base.fields import SecretField, SecretMapField
from policies.base.models import ProjectModel
from policies.base.pages import declares_access
from tests.samples import fill_all
from tests.support.routes import PUBLIC, every_route, guarded
from tests.support.shop import ROLES, Shop, client_of


def attempt(client, method, url):
    with transaction.atomic():
        response = getattr(client, method)(url)
        transaction.set_rollback(True)
    return response


def is_refused(response):
    return (
        response.status_code in (401, 403)
        or re.match(r"/(sign-in|admin/login)/", response.get("Location", "")) is not None
    )


@pytest.fixture
def shops(db):
    both = Shop(), Shop("other")
    for shop in both:
        fill_all(shop)
    return both


AREAS = pytest.mark.parametrize("area", ["pages", "api", "admin"])


def test_every_route_declares_who_may_use_it():
    assert [route.name for route in every_route() if not declares_access(route.view)] == []
    assert {route.name for route in every_route() if getattr(route.view, "public", False)} == PUBLIC


def test_a_route_that_declares_nothing_is_refused(db, settings):
    class Urls:
        urlpatterns = [path("forgotten/", lambda request: pytest.fail("It was served."))]

    settings.ROOT_URLCONF = Urls
    assert Client().get("/forgotten/").status_code == 403


@AREAS
def test_each_route_serves_just_those_who_may_use_it(shops, area, monkeypatch):
    # Rendering is most of the admin's time, and has no say in who is served. The test below renders every form.
    monkeypatch.setattr(TemplateResponse, "rendered_content", "")
    shop, other = shops
    clients = {role: shop.client(role) for role in ROLES} | {
        "superuser": client_of(User.objects.create_superuser("root"))
    }
    wrong = []
    for route in guarded(area):
        url = route.url(shop)
        for method in route.methods:
            assert is_refused(attempt(Client(), method, url)), ("signed out", route.name, method)
            assert_hidden_from_outsiders(route, method, shop, other)
            for role, client in clients.items() if route.name != "admin:autocomplete" else ():
                allowed, response = is_allowed(role, route, method), attempt(client, method, url)
                works = not allowed or method != "get" or response.status_code in (200, 302, 400)
                if is_refused(response) == allowed or not works:
                    wrong.append((role, route.name, method, response.status_code))
    assert wrong == []


def is_allowed(role, route, method):
    if route.name.startswith("admin:") and route.model and is_record(route, method):
        return False
    least = route.least_role(method)
    return role == "superuser" or (least is not None and ROLES.index(role) >= ROLES.index(least))


def is_record(route, method):
    """Nobody adds, changes or deletes a record, such as an audit entry, in the admin."""
    changes = route.name.endswith(("_add", "_delete")) or (method == "post" and route.name.endswith("_change"))
    return (
        changes
        and issubclass(route.model, ProjectModel)
        and not hasattr(admin.site.get_model_admin(route.model), "changeable")
    )


def assert_hidden_from_outsiders(route, method, shop, other):
    """What is in another project answers exactly as what does not exist."""
    if not route.parameters or (route.model is None and "project" not in route.parameters):
        return
    # Under the other project's address and, for an item with an id, under the outsider's own.
    for home in [shop, other] if "pk" in route.parameters else [shop]:
        theirs, absent = (
            attempt(other.client(), method, route.url(home, **which)) for which in ({"owner": shop}, {"missing": True})
        )
        assert theirs.status_code in (302, 403, 404), (route.name, method)
        assert (theirs.status_code, theirs.content, theirs.get("Location")) == (
            absent.status_code,
            absent.content,
            absent.get("Location"),
        ), route.name


def test_no_route_shows_a_credential_or_anything_of_another_project(shops):
    shop, other = shops
    other.apply({"name": "Hush"}, sources=[{"slug": "hush"}], policies=[{"slug": "hush"}], members=[{"user": "hush"}])
    other.agent("hush")
    secrets = [
        column for model in apps.get_models() for column in model._meta.fields if isinstance(column, SecretField)
    ]
    for column in secrets:
        column.model.objects.update(**{column.name: {"name": "hush"} if isinstance(column, SecretMapField) else "hush"})
    for route in (route for area in ("pages", "api", "admin") for route in guarded(area)):
        if route.model and "get" in route.methods and not route.name.endswith(("_history", "_delete")):
            # A form that may only be viewed is rendered in another way than one that may be edited.
            for role in {"admin", route.least_role("get") or "admin"} if route.name.endswith("_change") else ["admin"]:
                assert b"hush" not in attempt(shop.client(role), "get", route.url(shop)).getvalue().lower(), (
                    route.name,
                    role,
                )
