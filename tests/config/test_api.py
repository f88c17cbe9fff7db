"""What holds for the API as a whole."""

import contextlib
import pickle

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.core import checks
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext
from drf_spectacular.validation import validate_schema

from incidents.sources.models import Source
from policies.base.api import Pages
from policies.base.models import ProjectModel
from tests.samples import fill_all
from tests.support.routes import guarded
from tests.support.shop import Shop, client_of


@pytest.fixture
def root(db):
    return client_of(User.objects.create_superuser("root"))


def test_it_describes_itself_in_valid_openapi_without_a_warning(client, db):
    validate_schema(client.get("/api/v1/schema/?format=json").json())
    found = checks.run_checks(include_deployment_checks=True)
    assert [str(warning) for warning in found if warning.id.startswith("drf_spectacular")] == []


def test_no_list_makes_more_queries_for_more_rows(shop, root, monkeypatch):
    fill_all(shop)
    link_everything()
    page_of, copies, growing, lists = Pages.paginate_queryset, [1], {}, 0
    # Each copy of a row has what was fetched with the page, and must ask for anything else itself.
    monkeypatch.setattr(
        Pages,
        "paginate_queryset",
        lambda *args, **kwargs: [
            pickle.loads(row) for row in map(pickle.dumps, page_of(*args, **kwargs)) for _ in range(copies[0])
        ],
    )
    for route in (route for route in guarded("api") if "get" in route.methods and "-detail" not in route.name):
        url, counts = route.url(shop), []
        for copies[0] in (1, 1, 3):  # the first fills the caches
            with CaptureQueriesContext(connection) as queries:
                rows = root.get(url).json().get("results")
            counts.append(len(queries))
        assert rows or not route.name.endswith("-list"), f"{route.name} has no sample."
        lists += bool(rows)
        if counts[2] != counts[1]:
            growing[route.name] = queries[-1]["sql"][:100]
    assert growing == {}
    assert lists > 35


def link_everything():
    """An empty link costs no query, and so would hide one."""
    for model in (model for model in apps.get_models() if issubclass(model, ProjectModel)):
        for link in (column for column in model._meta.concrete_fields if column.many_to_one and column.null):
            with contextlib.suppress(IntegrityError), transaction.atomic():
                other = link.related_model._base_manager.first()
                model._base_manager.filter(**{link.name: None}).update(**{link.name: other})


def test_json_that_cannot_be_stored_is_refused_with_the_cause(shop, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    for body, status, cause in [
        ('{"labels": {"a\\u0000": "b"}}', 400, "NUL"),
        ('{"labels": {"a": "\\ud800"}}', 400, "surrogate"),
        ('{"until": NaN}', 400, "not valid JSON"),
        ("[" * 40 + "]" * 40, 400, "nested"),
        ("[" * 100_000, 400, "not valid JSON"),
        (f"[{'0,' * 5000}0]", 400, "5,000 values"),
        (f'{{"reason": "{"x" * 2**20}"}}', 413, "MiB"),
    ]:
        response = shop.client().post("/api/v1/projects/shop/mutes/", body, content_type="application/json")
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), body[:40]
    assert "temperature" in shop.api("post", "agents/", {"slug": "a", "prompt": "Dig.", "temperature": "nan"}).json()
    assert "100" in shop.api("patch", "policies/everything/", {"stages": [{}] * 101}).text


def test_the_second_of_two_racing_duplicates_gets_409(shop, monkeypatch):
    monkeypatch.setattr(Source, "validate_constraints", lambda *_: None)  # as if the first had not committed yet
    assert shop.api("post", "sources/", {"slug": "prom", "format": "grafana"}).status_code == 409
    assert shop.api("get", "sources/prom/").json()["format"] == "alertmanager"


def test_lists_filter_as_the_pages_do_and_give_away_no_id_of_another_project(shop):
    theirs = Shop("other").alert()
    disk, _ = shop.alert("DiskFull", severity="critical"), shop.alert("Slow", severity="low")
    for query in ("severity=critical", "search=diskf"):
        assert [row["id"] for row in shop.listed(f"incidents/?{query}")] == [disk.pk]
    assert [(row["title"], row["lapse"]) for row in shop.listed(f"alerts/?incident_id={disk.pk}")] == [("DiskFull", "")]
    assert shop.listed("alerts/?incident_id__isnull=true") == []
    assert shop.listed(f"alerts/?incident_id={theirs.pk}") == shop.listed("alerts/?incident_id=987654") == []
    for query in ("severity=bad", "incident_id=nan", f"incident_id={2**63}", "source__slug=%00"):
        assert shop.api("get", f"alerts/?{query}").status_code == 400


def test_what_a_run_found_and_made_is_listed_and_nothing_of_a_dry_run(shop, model):
    shop.agent(actions=[{"type": "annotate"}, {"type": "create_task"}])
    incident = shop.alert()
    run = shop.run(incident=incident)
    shop.run(incident=incident, how="test")
    [finding] = shop.listed(f"findings/?incident_id={incident.pk}", role="viewer")
    assert (finding["run"], finding["text"], finding["evidence"][0]["label"]) == (run.pk, run.answer, "E1")
    assert [output["type"] for output in shop.listed(f"runs/{run.pk}/outputs/")] == ["entry", "task"]
    assert [task["run"] for task in shop.listed("tasks/")] == [run.pk]


def test_a_superuser_manages_accounts_but_cannot_lock_themselves_out(shop, root):
    assert "password" in root.post("/api/v1/users/", {"username": "new", "password": "123"}).json()
    made = root.post("/api/v1/users/", {"username": "new", "password": "tulip meadow"}).json()
    person = User.objects.get(username="new")
    assert "password" not in made and person.check_password("tulip meadow")
    theirs = client_of(person)
    assert root.patch(f"/api/v1/users/{person.pk}/", {"is_active": False}).status_code == 200
    assert theirs.get("/api/v1/projects/").status_code == 401
    assert root.delete(f"/api/v1/users/{shop.user('viewer').pk}/").status_code == 204
    assert shop.listed("audit/?action=MEMBERSHIP_CHANGE&actor=root")[0]["subject"] == "member shop-viewer"
    own = f"/api/v1/users/{User.objects.get(username='root').pk}/"
    assert root.patch(own, {"is_superuser": False}).status_code == root.delete(own).status_code == 409


def test_people_change_their_own_address_and_password_and_nothing_else(shop):
    person, client = shop.user("viewer"), shop.client("viewer")
    person.set_password("tulip meadow")
    person.save()
    client.patch("/api/v1/account/profile/", {"email": "ops@example.com", "is_superuser": True})
    for old, status in [("a guess", 400), ("tulip meadow", 204)]:
        change = {"old_password": old, "password": "poppy field"}
        assert client.post("/api/v1/account/password/", change).status_code == status
    person.refresh_from_db()
    assert (person.email, person.is_superuser, person.check_password("poppy field")) == ("ops@example.com", False, True)


def test_a_plan_in_use_cannot_be_deleted(shop, root):
    assert "shop" in root.delete("/api/v1/plans/standard/").json()["detail"]
    assert root.delete("/api/v1/plans/starter/").status_code == 204


def test_only_a_superuser_changes_the_slug_of_a_project(shop, root):
    assert shop.api("patch", "", {"slug": "shop", "name": "Store"}).status_code == 200
    assert shop.api("patch", "", {"slug": "store"}).status_code == 403
    assert root.patch("/api/v1/projects/shop/", {"slug": "store"}).json()["slug"] == "store"


def test_it_warns_of_a_policy_that_tells_nobody(shop):
    warnings = shop.api("get", "deliveries/warnings/", role="viewer").json()
    assert warnings == {"silent_policies": ["everything"], "failing_channels": {}, "mail_error": ""}
