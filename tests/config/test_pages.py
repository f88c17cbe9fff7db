"""Walks every page, and the admin. A new page is picked up by itself."""

import re
from collections import Counter
from html.parser import HTMLParser

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import User
from django.db import connection, models
from django.db.models.functions import Concat, Left
from django.test.utils import CaptureQueriesContext

from config.admin_menu import TOPICS
from policies.base.fields import SecretField
from policies.base.models import ProjectModel
from policies.models import Project
from tests.samples import fill_all
from tests.support.copies import multiply
from tests.support.forms import typed_into
from tests.support.model import says
from tests.support.outage import outage
from tests.support.routes import guarded
from tests.support.shop import client_of

# Leaves a text, an attribute, a title or a text area, and then tries a link and an image in Markdown.
MARKUP = '"\'></title></textarea><i planted>" planted="[a](javascript:planted)![a](//planted.invalid)'
OTHER_TABS = ["approvals/?show=all", "incidents/?show=all", "alerts/?show=all", "tasks/?show=all"]


@pytest.fixture
def addresses(shop, scripted):
    """Every page, showing its fullest item, and the admin's pages whose names end in one of `endings`."""
    fill_all(shop)

    def after_an_outage(*endings, words=""):
        run = outage(shop, scripted, words)
        assert run.status == "pending", run.reason
        routes = guarded("pages") + [route for route in guarded("admin") if route.name.endswith(endings)]
        found = [route.url(shop) for route in routes if "get" in route.methods and route.least_role("get")]
        return [*found, *(f"/p/shop/{tab}" for tab in OTHER_TABS)]

    return after_an_outage


class Planted(HTMLParser):
    """Finds the tags that the markup made, or got an attribute into."""

    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        addresses = [value or "" for name, value in attrs if name in ("href", "src")]
        if "planted" in dict(attrs) or any(one.startswith(("javascript:", "//")) for one in addresses):
            self.found.append(self.get_starttag_text())


def plant_in_every_text():
    """Whatever a person can type freely: a slug or a choice cannot hold markup."""
    for model in apps.get_models():
        for column in model._meta.local_fields if issubclass(model, ProjectModel | Project) else ():
            is_free = type(column) in (models.CharField, models.TextField) and not column.choices
            room = (column.max_length or 10**6) - len(MARKUP)
            if is_free and room > 0 and not isinstance(column, SecretField):
                marked = Concat(Left(column.name, room), models.Value(MARKUP), output_field=column)
                model._base_manager.update(**{column.name: marked})


def test_markup_from_a_sender_a_person_or_a_model_stays_text_on_every_page(shop, addresses):
    walk = addresses("_changelist", "_change", words=MARKUP)
    plant_in_every_text()
    pages = {address: shop.client().get(address, {"q": MARKUP} if "?" in address else {}) for address in walk}
    pages = {address: page.text for address, page in pages.items() if "html" in page["Content-Type"]}
    assert {address: found for address, html in pages.items() if (found := Planted(html).found)} == {}
    assert sum("&lt;i planted&gt;" in html for html in pages.values()) > len(pages) * 0.9


def queries_of(client, address):
    with CaptureQueriesContext(connection) as made:
        assert client.get(address).status_code in (200, 302), address
    return Counter(re.search(r'FROM "(\w+)"|$', query["sql"])[1] for query in made)


def test_no_page_makes_more_queries_for_more_rows(shop, addresses):
    walk, client = addresses("_changelist", "agent_change", "policy_change", "runbook_change"), shop.client()

    def count():
        shop.project.policy_set.first().save()  # so that both walks begin with no configuration cached
        return {address: queries_of(client, address) for address in walk}

    few = count()
    multiply()
    many = count()
    assert {address: more for address in walk if (more := many[address] - few[address])} == {}


def test_a_list_is_searched_by_each_word_and_says_when_nothing_matches(shop):
    shop.alert("DiskFull", service="storage")
    shop.alert("SlowQueries", service="orders")
    for path in ("incidents/?q=disk+STORAGE", "alerts/?q=disk+STORAGE"):
        page = shop.page(path, "viewer")
        assert ("DiskFull" in page, "SlowQueries" in page) == (True, False)
    for path in ("incidents", "alerts", "tasks", "runs", "audit"):
        assert "Nothing matches" in shop.page(f"{path}/?q=disk+orders%00")


def test_a_task_links_to_the_run_that_made_it_and_is_marked_as_done_from_its_page(shop, model):
    shop.agent(actions=[{"type": "create_task"}])
    run, task = shop.run(), shop.listed("tasks/")[0]["id"]
    assert f'href="/p/shop/runs/{run.pk}/"' in shop.page(f"tasks/{task}/", "viewer")
    assert "Mark as done" not in shop.submit(f"tasks/{task}/done/", role="contributor").text
    assert shop.api("get", f"tasks/{task}/").json()["status"] == "done"


def test_an_ungrounded_answer_is_flagged_on_its_run_and_left_off_the_home_page(shop, model):
    model.script(says('**Likely:** "the moon is full" [E1].'))
    shop.agent(actions=[{"type": "annotate"}])
    run = shop.run()
    assert "the moon is full" in shop.page(f"incidents/{run.incident_id}/")
    assert "Do not rely on this answer" in shop.page(f"runs/{run.pk}/")
    assert "Likely: " not in shop.page("")


def test_the_admin_has_a_topic_for_every_model_and_a_way_back_to_the_project(shop):
    page = shop.client("editor").get("/admin/").text
    assert {model.__name__ for model in admin.site._registry} == {name for names in TOPICS.values() for name in names}
    assert ('href="/p/shop/"' in page, "Providers" in page, "Members" in page) == (True, True, False)


def test_a_new_source_leads_to_its_set_up_with_its_token(shop):
    form = typed_into(shop.client().get("/admin/incidents/source/add/").text) | {"slug": "grafana", "format": "grafana"}
    page = shop.client().post("/admin/incidents/source/add/", form, format="multipart", follow=True)
    assert (page.redirect_chain[-1][0], "Copy it now" in page.text) == ("/p/shop/sources/grafana/", True)


def test_deleting_an_account_leaves_an_audit_row_for_its_membership(shop):
    root, rows = client_of(User.objects.create_superuser("root")), shop.project.auditentry_set
    root.post(f"/admin/auth/user/{shop.user('viewer').pk}/delete/", {"post": "yes"}, format="multipart")
    assert not User.objects.filter(username="shop-viewer").exists()
    assert [row.action for row in rows.filter(actor="root")] == ["MEMBERSHIP_CHANGE"]
