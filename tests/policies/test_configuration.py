import pytest
from django.contrib.auth.models import Permission
from django.db import connection
from django.test import Client

from agents.models import Agent, AgentGrant
from agents.providers.models import Provider
from policies.models import AuditEntry
from tests.support.senders import TOKEN
from tests.support.shop import Shop

KEY = "very-" + "private-value"


def admin_post(shop, path, data, role="admin"):
    return shop.client(role).post(f"/admin/{path}", data, format="multipart", follow=True)


def agent_form(shop, **values):
    """What the admin's form for a new agent sends if nothing but `values` is typed."""
    page = shop.client("editor").get("/admin/agents/agent/add/")
    forms = [
        page.context["adminform"].form,
        *(inline.formset.management_form for inline in page.context["inline_admin_formsets"]),
    ]
    typed = {
        field.html_name: field.value()
        for form in forms
        for field in form
        if field.value() not in (None, False, [], {}) or (field.value() == 0 and field.value() is not False)
    }
    return typed | {"slug": "fresh", "prompt": "Look."} | values


def test_credentials_are_encrypted_write_only_and_absent_from_the_audit_log(shop):
    made = shop.api("post", "providers/", {"slug": "main", "kind": "openai", "api_key": KEY, "headers": {"X-Key": KEY}})
    assert made.status_code == 201
    provider = Provider.objects.get()
    assert (provider.api_key, provider.headers) == (KEY, {"X-Key": KEY})
    with connection.cursor() as cursor:
        cursor.execute("SELECT api_key, headers FROM agents_provider UNION SELECT token, token FROM incidents_source")
        stored = str(cursor.fetchall())
    shown = [
        shop.client(role).get(f"/admin/agents/provider/{provider.pk}/change/").text for role in ("admin", "editor")
    ]
    for text in (stored, made.text, shop.api("get", "audit/").text, shop.api("get", "sources/").text, *shown):
        assert KEY not in text and TOKEN not in text


def test_saving_in_the_admin_keeps_a_credential_that_was_left_empty(shop):
    shop.apply(providers=[{"slug": "main", "kind": "openai", "api_key": KEY, "headers": {"X-Key": KEY}}])
    form = {"slug": "main", "kind": "openai", "api": "chat", "context_window": 9000, "budget_hours": 1}
    admin_post(shop, f"agents/provider/{Provider.objects.get().pk}/change/", form | {"headers": "-"})
    provider = Provider.objects.get()
    assert (provider.context_window, provider.api_key, provider.headers) == (9000, KEY, {})


def test_a_change_is_audited_with_before_and_after_and_the_log_cannot_be_rewritten(shop):
    shop.api("patch", "policies/everything/", {"group_by": ["service"]}, "editor")
    entry = AuditEntry.objects.first()
    assert (entry.actor, entry.action) == ("shop-editor", "CONFIG_CHANGE")
    assert entry.detail == {"before": {"group_by": ["alertname"]}, "after": {"group_by": ["service"]}}
    assert AuditEntry.objects.filter(action="MEMBERSHIP_CHANGE").count() == 4
    for rewrite in (entry.delete, AuditEntry.objects.all().delete, lambda: AuditEntry.objects.update(actor="x")):
        with pytest.raises(TypeError):
            rewrite()


def test_the_admin_makes_an_agent_with_its_parts_as_one_audited_change(shop):
    policy, source = shop.project.policy_set.get(), shop.project.source_set.first()
    parts = {"triggers-TOTAL_FORMS": 1, "triggers-0-when": "incident_created", "triggers-0-policy": policy.pk}
    page = admin_post(shop, "agents/agent/add/", agent_form(shop, sources=[source.pk], **parts), "editor")
    assert not page.context.get("errors")
    agent = shop.api("get", "agents/fresh/").json()
    assert (agent["tools"]["sources"], agent["triggers"][0]["policy"]) == ([source.slug], "everything")
    assert AuditEntry.objects.first().detail["after"]["triggers"][0]["policy"] == "everything"


@pytest.mark.parametrize(
    ("form", "body", "words"),
    [
        ({"slug": "Not Valid"}, {"slug": "Not Valid"}, "lower-case letters"),
        ({"slug": "triage"}, {"slug": "triage"}, "already exists"),
        ({"max_turns": 201}, {"limits": {"max_turns": 201}}, "less than or equal to 200"),
        ({"budget_hours": 5}, {"limits": {"budget": {"hours": 5}}}, "1, 2, 3, 4, 6, 8, 12 or 24"),
        ({"prompt": "x" * 16385}, {"prompt": "x" * 16385}, "16384 characters"),
    ],
)
def test_the_admin_and_the_api_refuse_the_same_things(shop, form, body, words):
    assert words in admin_post(shop, "agents/agent/add/", agent_form(shop, **form), "editor").text
    assert words in shop.api("post", "agents/", {"slug": "fresh", "prompt": "Look."} | body, "editor").text
    assert Agent.objects.count() == 2


def test_nothing_of_another_project_can_be_linked_even_by_somebody_in_both(shop):
    other = Shop("other")
    other.apply(sources=[{"slug": "theirs"}], members=[{"user": "shop-editor", "role": "editor"}])
    form = agent_form(shop, project=shop.project.pk, sources=[other.project.source_set.get(slug="theirs").pk])
    assert "same project" in admin_post(shop, "agents/agent/add/", form, "editor").text
    assert (
        shop.api("post", "agents/", {"slug": "a", "prompt": "b", "tools": {"sources": ["theirs"]}}).status_code == 400
    )


def test_one_person_can_be_granted_one_agent_until_they_leave(shop):
    shop.agent("theirs")
    shop.agent("other")
    assert shop.api("patch", "agents/theirs/", {"editors": ["shop-viewer"]}, "editor").status_code == 403
    assert shop.api("patch", "agents/theirs/", {"editors": ["shop-viewer"]}).status_code == 200
    answers = [
        shop.api("patch", f"agents/{slug}/", {"prompt": "Mine."}, "viewer").status_code for slug in ("theirs", "other")
    ]
    assert answers == [200, 403]
    assert shop.api("patch", "agents/theirs/", {"actions": []}, "viewer").status_code == 403
    shop.api("delete", f"members/{shop.project.member_set.get(user__username='shop-viewer').pk}/")
    assert (AgentGrant.objects.count(), shop.api("get", "agents/theirs/", role="viewer").status_code) == (0, 404)


def test_a_change_of_role_takes_effect_and_global_permissions_count_for_nothing(shop):
    shop.user("editor").user_permissions.set(Permission.objects.all())
    shop.apply(members=[{"user": "shop-editor", "role": "viewer"}])
    assert shop.api("patch", "agents/triage/", {"enabled": False}, "editor").status_code == 403


def test_only_a_superuser_changes_the_plan(shop):
    assert shop.api("patch", "", {"plan": "enterprise"}).status_code == 403
    assert shop.api("patch", "", {"ai_enabled": False}).json()["plan"] == "standard"


def test_a_built_in_agent_can_only_be_switched(shop):
    assert shop.api("patch", "agents/triage/", {"enabled": False}, "editor").status_code == 200
    assert shop.api("patch", "agents/triage/", {"prompt": "Other."}).status_code == 400
    assert shop.api("patch", "agents/triage/", {"limits": {"rate": {"runs": 500}}}).status_code == 400
    assert shop.api("delete", "agents/triage/").status_code == 409


def test_sign_in_is_throttled(shop):
    user = shop.user("viewer")
    user.set_password(KEY)
    user.save()

    def sign_in(password):
        return Client().post("/sign-in/", {"username": user.username, "password": password}).status_code

    assert sign_in(KEY) == 302
    assert [sign_in("wrong") for _ in range(10)] == [200] * 9 + [429]
    assert sign_in(KEY) == 429
