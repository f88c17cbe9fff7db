import shlex
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from approvals.runbooks.parameters import Parameter


@given(st.text() | st.text("ab1._-/;$ \n%'") | st.floats() | st.integers(), st.sampled_from(Parameter.Type.values))
def test_a_value_that_may_enter_a_command_or_a_path_never_needs_quoting(value, kind):
    typed = Parameter(type=kind, choices=["a"]).typed(value)
    if typed is not None and kind != "text":
        text = str(typed)
        assert shlex.quote(text) == quote(text, safe="") == text
        assert not text.startswith(("-", "."))


def test_a_value_takes_its_type_or_is_refused():
    for kind, value, expected in [
        *[("integer", "3", 3), ("integer", 3.0, 3), ("integer", 3.5, None), ("integer", True, None)],
        *[("integer", 11, None), ("integer", -1, None), ("number", "0.5", 0.5), ("number", "nan", None)],
        *[("boolean", False, False), ("boolean", "True", True), ("boolean", 1, None)],
        *[("choice", "a", "a"), ("choice", "b", None), ("name", "api-7d.prod", "api-7d.prod"), ("name", None, None)],
        *[("text", "a; b", "a; b"), ("text", "a\nb", None), ("text", "a" * 1001, None)],
    ]:
        assert Parameter(type=kind, choices=["a"], maximum=10).typed(value) == expected, (kind, value)


def test_a_wrong_runbook_or_target_is_refused_with_its_cause(shop, estate):
    def ssh(command, **more):
        return {"steps": [{"type": "ssh", "command": command, **more}]}

    for path, change, words in [
        ("runbooks/restart/", ssh("echo {{servce}}"), "Did you mean “service”?"),
        ("runbooks/restart/", {"parameters": []}, "which is no parameter"),
        ("runbooks/restart/", {"parameters": [{"name": "service", "type": "text"}]}, "cannot be in a command"),
        ("runbooks/restart/", {"parameters": [{"name": "service"}] * 2}, "the same name"),
        ("runbooks/restart/", {"parameters": [{"name": "service", "default": "a b"}]}, "Expected a name"),
        ("runbooks/restart/", ssh(""), "needs this"),
        ("runbooks/restart/", ssh("true", retry_seconds=5), "Only a check"),
        ("runbooks/restart/", {"steps": [estate.http("http://elsewhere.test/")]}, "starts with /"),
        ("runbooks/restart/", {"steps": [estate.http("/x", "delete")]}, "does not allow DELETE"),
        ("runbooks/restart/", {"steps": [estate.http("/x", body='{"a": {{service}}}')]}, "inside quotes"),
        ("runbooks/restart/", {"steps": [estate.http("/x", body={"a": 1})]}, "JSON as text"),
        ("targets/web-1/", {"host_key": ""}, "needs this"),
        ("targets/web-1/", {"host_key": "SHA256:abc"}, "Expected a public key"),
        ("targets/web-1/", {"private_key": "nonsense"}, "Expected a private key"),
        ("targets/web-1/", {"host": "ops@web-1"}, "Enter a host name"),
    ]:
        response = shop.api("patch", path, change)
        assert (response.status_code, words in response.text) == (400, True), (change, response.text)
    assert shop.api("get", "runbooks/restart/").json()["version"] == 1


def test_each_edit_makes_one_new_version_and_applying_the_same_file_makes_none(shop, estate):
    estate.install(shop)
    assert shop.api("patch", "runbooks/restart/", {"editors": ["shop-viewer"]}).json()["version"] == 1
    assert shop.api("patch", "runbooks/restart/", {"risk": "low", "steps": []}).json()["version"] == 2


def test_a_grant_lets_one_person_edit_one_runbook_but_not_its_risk_or_its_reach(shop, estate):
    def patch(slug, **change):
        return shop.api("patch", f"runbooks/{slug}/", change, role="contributor").status_code

    assert patch("restart", name="Bounce") == 403
    other = estate.sections()["connections"][0] | {"slug": "other"}
    shop.apply(connections=[other], runbooks=[{"slug": "restart", "editors": ["shop-contributor"]}, {"slug": "b"}])
    assert patch("restart", steps=[estate.http("/bounce")]) == 200
    assert patch("restart", steps=[estate.http("/bounce", connection="other")]) == 403
    assert patch("restart", risk="none") == patch("restart", targets=[]) == patch("b", name="B") == 403


def test_the_admin_checks_steps_against_the_parameters_typed_beside_them(shop):
    def add(command):
        form = {"project": shop.project.pk, "slug": "free", "risk": "low", "enabled": "on"}
        parts = {
            "parameters": {"name": "disk", "type": "name", "minimum": 0, "maximum": 1},
            "steps": {"phase": "step", "type": "ssh", "method": "get", "command": command}
            | {"timeout_seconds": 60, "retry_seconds": 0},
        }
        for prefix, values in parts.items():
            form |= {f"{prefix}-TOTAL_FORMS": 1, f"{prefix}-INITIAL_FORMS": 0}
            form |= {f"{prefix}-0-{name}": value for name, value in values.items()}
        return shop.client().post("/admin/approvals/runbook/add/", form, format="multipart")

    assert all(words in add("fstrim {{dsk}}").text for words in ("which is no parameter", "fstrim {{dsk}}"))
    assert add("fstrim {{disk}}").status_code == 302
    assert "fstrim {{disk}}" in shop.page("runbooks/free/")
