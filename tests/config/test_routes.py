"""Walks every route, as each role, as an outsider and signed out. A new route is picked up by itself."""

import re

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import transaction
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
def test_nothing_is_served_to_somebody_signed_out(shops, area):
    for route in guarded(area):
        for method in route.methods:
            assert is_refused(attempt(Client(), method, route.url(shops[0]))), (route.name, method)


@AREAS
@pytest.mark.parametrize("role", [*ROLES, "superuser"])
def test_each_role_can_do_its_share_and_no_more(shops, area, role):
    shop = shops[0]
    client = client_of(User.objects.create_superuser("root")) if role == "superuser" else shop.client(role)
    wrong = []
    for route in guarded(area):
        if route.name == "admin:autocomplete":
            continue
        for method in route.methods:
            least, response = route.least_role(method), attempt(client, method, route.url(shop))
            allowed = role == "superuser" or (least is not None and ROLES.index(role) >= ROLES.index(least))
            if area == "admin" and route.model and is_record(route, method):
                allowed = False
            if is_refused(response) == allowed or (
                allowed and method == "get" and response.status_code not in (200, 302, 400)
            ):
                wrong.append((route.name, method, response.status_code))
    assert wrong == []


def is_record(route, method):
    """Nobody adds, changes or deletes a record, such as an audit entry, in the admin."""
    changes = route.name.endswith(("_add", "_delete")) or (method == "post" and route.name.endswith("_change"))
    return (
        changes
        and issubclass(route.model, ProjectModel)
        and not hasattr(admin.site.get_model_admin(route.model), "changeable")
    )


@AREAS
def test_what_is_in_another_project_answers_as_what_does_not_exist(shops, area):
    shop, other = shops
    outsider = other.client("admin")
    for route in guarded(area):
        if not route.parameters or (route.model is None and "project" not in route.parameters):
            continue
        for method in route.methods:
            # Under the other project's address and, for an item with an id, under the outsider's own.
            for home in [shop, other] if "pk" in route.parameters else [shop]:
                theirs = attempt(outsider, method, route.url(home, owner=shop))
                absent = attempt(outsider, method, route.url(home, missing=True))
                assert theirs.status_code in (302, 403, 404), (route.name, method)
                assert (theirs.status_code, theirs.content, theirs.get("Location")) == (
                    absent.status_code,
                    absent.content,
                    absent.get("Location"),
                ), route.name


def test_the_admin_shows_nothing_of_another_project(shops):
    shop, other = shops
    other.apply({"name": "Hush"}, sources=[{"slug": "hush"}], policies=[{"slug": "hush"}], members=[{"user": "hush"}])
    other.agent("hush")
    for route in guarded("admin"):
        if route.model and route.least_role("get"):
            assert "hush" not in attempt(shop.client(), "get", route.url(shop)).text.lower(), route.name


@AREAS
def test_no_route_shows_a_credential(shops, area):
    shop = shops[0]
    for column in (
        column for model in apps.get_models() for column in model._meta.fields if isinstance(column, SecretField)
    ):
        column.model.objects.update(**{column.name: {"name": "hush"} if isinstance(column, SecretMapField) else "hush"})
    for route in guarded(area):
        for role in ("viewer", "editor", "admin") if route.model and "get" in route.methods else ():
            assert b"hush" not in attempt(shop.client(role), "get", route.url(shop)).getvalue(), (route.name, role)
