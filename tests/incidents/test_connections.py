import posixpath
from datetime import UTC, datetime, timedelta
from random import Random
from urllib.parse import unquote

import pytest
import yaml
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from agents.definition import definitions_of
from config.projectfile.applying import apply
from config.projectfile.exporting import export
from config.projectfile.reading import FileError
from incidents.connections import http
from incidents.connections.calling import NotAllowed
from incidents.connections.models import Connection
from incidents.connections.series import Series, summary
from policies.models import AuditEntry, Project
from tests.support.connections import VERIFYING, connect, give, serving
from tests.support.workers import run_async


@pytest.fixture
def site():
    with serving() as made:
        yield made


def add(shop, slug, kind, url, **settings):
    return shop.api("post", "connections/", {"slug": slug, "kind": kind, "url": url, **settings})


def press(shop, slug, button):
    return shop.api("post", f"connections/{slug}/{button}/")


def test_a_real_call_verifies_it_and_a_new_address_or_credential_undoes_that(shop, site):
    assert add(shop, "metrics", "prometheus", site.url, token="first").json()["status"] == "pending"
    assert press(shop, "metrics", "verify").json()["status"] == "active"
    assert site.requests[-1].headers["Authorization"] == "Bearer first"
    for change, status in [({"name": "Metrics"}, "active"), ({"token": "second"}, "pending")]:
        assert shop.api("patch", "connections/metrics/", change).json()["status"] == status
    assert press(shop, "metrics", "verify").json()["why_unusable"] == ""
    assert press(shop, "metrics", "suspend").json()["status"] == "suspended"
    assert [one["slug"] for one in shop.listed("connections/?status=suspended")] == ["metrics"]
    assert AuditEntry.objects.filter(subject="connection metrics", detail__after__status="suspended").count() == 1
    assert press(shop, "metrics", "activate").json()["why_unusable"] == ""
    assert shop.api("patch", "connections/metrics/", {"url": f"{site.url}/other"}).json()["status"] == "pending"
    failed = press(shop, "metrics", "verify")
    assert failed.status_code == 409 and "answered 404" in failed.json()["detail"]


def test_a_sign_in_page_does_not_pass_for_the_service(shop, site):
    site.pages = dict.fromkeys([*VERIFYING, "/"], lambda _: web.Response(text="<html>Sign in</html>"))
    for kind in ("prometheus", "loki", "kubernetes", "searxng", "mcp"):
        add(shop, kind, kind, site.url)
        said = "Unexpected content type" if kind == "mcp" else "did not answer as"
        assert said in press(shop, kind, "verify").json()["detail"], kind


def test_only_a_verified_connection_that_only_reads_can_be_given_to_an_agent(shop, site):
    shop.agent()
    for slug in ("pending", "by-hand"):
        add(shop, slug, "loki", site.url)
    assert press(shop, "by-hand", "activate").json()["status"] == "active"
    connect(shop, "suspended", "loki", site.url)
    press(shop, "suspended", "suspend")
    connect(shop, "empty", "loki", site.url, operations=[])
    connect(shop, "writes", "http", site.url, paths=["/"], operations=["GET", "POST"])
    connect(shop, "fine", "http", site.url, paths=["/"])
    reasons = {"pending": "pending", "by-hand": "by hand", "suspended": "suspended", "empty": "no operation"}
    for slug, reason in (reasons | {"writes": "can write"}).items():
        refused = shop.api("patch", "agents/helper/", {"tools": {"connections": [slug]}})
        assert refused.status_code == 400 and reason in refused.text, slug
        with pytest.raises(FileError):
            give(shop, slug)
    assert shop.api("patch", "agents/helper/", {"tools": {"connections": ["fine"]}}).status_code == 200


def test_a_wrong_setting_is_refused_by_its_name(shop, site):
    for kind, settings, field in [
        ("loki", {"operations": ["qeury"]}, "operations"),
        ("loki", {"paths": ["/"]}, "paths"),
        ("loki", {"url": ""}, "url"),
        ("loki", {"url": f"{site.url}/?key=1"}, "url"),
        ("loki", {"headers": {"X-A": "one\r\nX-B: two"}}, "headers"),
        ("kubernetes", {"ca_certificate": "näh"}, "ca_certificate"),
        ("http", {}, "paths"),
        ("http", {"paths": ["/a/../b"]}, "paths"),
        ("aws", {}, "access_key_id"),
        ("aws", {"access_key_id": "a", "secret_access_key": "b", "operations": ["ssm:GetParameter"]}, "operations"),
        ("mcp", {"operations": ["a"], "read_only_tools": ["b"]}, "read_only_tools"),
    ]:
        refused = add(shop, "new", kind, **{"url": site.url} | settings)
        assert (refused.status_code, list(refused.json())) == (400, [field]), settings


def test_a_file_brings_a_connection_and_its_agent_and_the_agent_waits_for_the_verification(db, site):
    document = {
        "project": {"slug": "new"},
        "connections": [{"slug": "logs", "kind": "loki", "url": site.url}],
        "agents": [{"slug": "reader", "prompt": "Read.", "tools": {"connections": ["logs"]}}],
    }

    def problem():
        return next(one.problem for one in definitions_of(Project.objects.get()).values() if one.slug == "reader")

    apply(document, "test", dry_run=True)
    assert not site.requests
    site.pages = {}
    assert "could not be verified" in apply(document, "test").notes[0]
    assert "pending verification" in problem()
    site.pages = VERIFYING
    again = apply(document, "test")
    assert (again.changes, problem()) == ([], "") and "is verified" in again.notes[0]
    assert apply(document, "test").notes == []

    apply(document | {"connections": [{"slug": "logs", "suspended": True}]}, "test")
    backup = export(Project.objects.get())
    Project.objects.all().delete()
    apply(yaml.safe_load(backup), "test")
    assert "suspended" in problem() and export(Project.objects.get()) == backup


def test_the_admin_verifies_a_new_connection_and_has_the_three_buttons(shop, site, django_capture_on_commit_callbacks):
    form = {"project": shop.project.pk, "slug": "logs", "kind": "loki", "url": site.url, "region": "us-east-1"}
    with django_capture_on_commit_callbacks(execute=True):
        shop.client().post("/admin/incidents/connection/add/", form, format="multipart")
    made = Connection.objects.get()
    assert (made.status, made.operations) == ("active", ["query", "discover"])
    for button, said in [("suspend", "is suspended"), ("activate", "is verified"), ("verify", "is verified")]:
        page = f"/admin/incidents/connection/{made.pk}/change/"
        assert said in shop.client().post(page, {"_button": button}, format="multipart", follow=True).text


def test_a_request_stays_within_the_listed_paths_and_methods(shop, site):
    site.pages |= {"/v1/jobs/a b": {"ok": True}, "/v1/jobs/old": lambda _: web.HTTPFound("/v1/admin")}
    jobs = connect(shop, "jobs", "http", f"{site.url}/v1/", paths=["/jobs"], operations=["GET", "POST"])
    assert run_async(http.request(jobs, "post", "/jobs/a%20b", json={})).status == 200
    assert run_async(http.request(jobs, "GET", "/jobs/old")).status == 302
    sent = len(site.requests)
    outside = [
        "/admin",
        "/jobs2",
        "jobs",
        "/jobs/../admin",
        "/jobs/%2e%2e/admin",
        "/jobs/..%2fadmin",
        "/jobs/..;/admin",
    ]
    for method, path in [("DELETE", "/jobs"), *(("GET", path) for path in [*outside, "/jobs/%252e%252e/", "/jobs?a"])]:
        with pytest.raises(NotAllowed):
            run_async(http.request(jobs, method, path))
    press(shop, "jobs", "suspend")
    with pytest.raises(NotAllowed, match="suspended"):
        run_async(http.request(jobs, "GET", "/jobs"))
    assert len(site.requests) == sent and "/v1/admin" not in [one.path for one in site.requests]


@given(st.lists(st.sampled_from(["/", "/", ".", "..", "%2e", "%2f", "%25", "2e", "\\", "%5c", "a", ";"]), max_size=8))
def test_no_accepted_path_leaves_its_prefix_however_a_server_decodes_it(parts):
    path = "/jobs/" + "".join(parts)
    if not http.why_not(Connection(kind="http", paths=["/jobs"], operations=["GET"]), "GET", path):
        assert f"{posixpath.normpath(unquote(unquote(path)).replace(chr(92), '/'))}/".startswith("/jobs/")


START = datetime(2026, 3, 1, 12, tzinfo=UTC)


def told(values):
    points = [(START.timestamp() + 30 * at, float(value)) for at, value in enumerate(values)]
    return summary([Series({}, points)], START, START + timedelta(hours=1), 30)


def test_a_summary_marks_how_a_series_changed():
    noise = [Random(at).gauss(100, 5) for at in range(121)]
    for values, words in [
        ([5] * 121, "constant at 5"),
        (noise, "no clear change"),
        (noise[:80] + [3 * value for value in noise[80:]], "CHANGED at 03-01 12:40:00"),
        ([1] * 120 + [0], "CHANGED at 03-01 13:00:00 from 1 to 0"),
        ([*noise[:60], 900, *noise[61:]], "SPIKE to 900 at 03-01 12:30:00"),
        ([0] * 60 + [9] + [0] * 60, "SPIKE to 9"),
        (range(121), "RISING from 0 to 120"),
        ([5] * 41, "STOPPED after 03-01 12:20:00"),
    ]:
        assert words in told(values), words


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), max_size=12))
def test_any_series_is_told_in_one_short_line(values):
    assert len(told(values).splitlines()[1]) < 250
