import io
import re

import pytest
from django.core.management import CommandError, call_command

from agents.models import Agent
from agents.providers.models import Provider
from policies.models import AuditEntry, Project
from tests.samples import fill_all

FILE = """\
project: {slug: shop, name: Shöp, time_zone: Europe/Berlin, default_provider: main}
members:
  - {user: oncall, role: editor}
providers:
  - {slug: spare, kind: ollama}
  - slug: main
    kind: openai_compatible
    base_url: http://127.0.0.1:11434/v1
    api_key: ${MODEL_KEY}
    default_model: some-model
    budget: {tokens: 20000000, hours: 1}
sources:
  - {slug: prom, format: alertmanager, token: "${PROM_TOKEN}"}
policies:
  - {slug: everything, group_by: [alertname, service], match: {labels: {paging: no}}}
agents:
  - slug: checkout-triage
    name: Checkout triage
    prompt: |
      Find out why checkout is failing.
      The shell's $${HOME} is no variable of ours.
    provider: main
    tools: {sources: [prom]}
    limits: {max_turns: 8, max_tokens: 100000, max_concurrent: 3, rate: {runs: 20, minutes: 60}}
    privacy: {input: mask, output: mask}
    actions:
      - {type: annotate}
    triggers:
      - {when: incident_created, policy: everything}
"""


@pytest.fixture
def apply(db, tmp_path, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "the-model-key")
    monkeypatch.setenv("PROM_TOKEN", "the-source-token")

    def run(content, *flags):
        (tmp_path / "project.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return call_command("apply", tmp_path / "project.yaml", *flags, stdout=io.StringIO())

    return run


def export(slug="shop"):
    return call_command("export", slug, stdout=io.StringIO())


def test_applying_twice_changes_nothing(apply):
    assert "Added agent checkout-triage" in apply(FILE)
    entries, revision = AuditEntry.objects.count(), Project.objects.get().revision
    assert apply(FILE) == "Nothing to change."
    assert (AuditEntry.objects.count(), Project.objects.get().revision) == (entries, revision)
    assert Project.objects.get().policy_set.get().match_labels == {"paging": "no"}
    assert not Project.objects.get().member_set.get().user.has_usable_password()


def round_trip(apply, monkeypatch):
    first = export()
    Project.objects.all().delete()
    for name in re.findall(r"(?<!\$)\$\{(\w+)\}", first):
        monkeypatch.setenv(name, "https://127.0.0.1:9/anything")
    apply(first)
    return first, export()


def test_an_export_applied_to_an_empty_installation_exports_the_same(apply, monkeypatch):
    apply(FILE)
    first, second = round_trip(apply, monkeypatch)
    assert first == second
    assert "api_key: ${SHOP_PROVIDERS_MAIN_API_KEY}" in first and "the-model-key" not in first
    assert "The shell's ${HOME} is" in Agent.objects.get(built_in=False).prompt


def test_so_does_an_export_of_one_of_everything(shop, apply, monkeypatch):
    fill_all(shop)
    first, second = round_trip(apply, monkeypatch)
    assert first == second


def test_an_export_applies_to_its_own_installation_and_keeps_the_credentials(apply):
    apply(FILE)
    assert apply(export()).endswith("Nothing to change.")
    assert Provider.objects.get(slug="main").api_key == "the-model-key"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_applies_like_a_clean_one(apply, encoding):
    apply(FILE.replace("\n", "\r\n").encode(encoding))
    assert apply(FILE) == "Nothing to change."


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("max_turns", "max_turn", "line 24, agents[0].limits.max_turn: Unknown key. Did you mean “max_turns”?"),
        ("policies:", "policys:", "line 14, policys: Unknown key. Did you mean “policies”?"),
        (
            "format: alertmanager",
            "format: alertmanger",
            "line 13, sources[0].format: “alertmanger” is not known. Did you mean “alertmanager”?",
        ),
        (
            "policy: everything",
            "policy: everythin",
            "line 29, agents[0].triggers[0].policy: There is no “everythin” in this project. Did you mean",
        ),
        ("hours: 1", "hours: 5", "line 11, providers[1].budget.hours: A window is 1, 2"),
        ("Europe/Berlin", "Berlin", "line 1, project.time_zone: “Berlin” is no time zone"),
        ("PROM_TOKEN", "ABSENT", "line 13, sources[0].token: The environment variable ABSENT is not set."),
        ("    provider: main", "\tprovider: main", "Not valid YAML: line 22"),
        ("    provider: main", "    name: again", "line 22: this key is given twice"),
        ("slug: spare", "slug: main", "line 6, providers[1]: main is listed twice."),
        ("    prompt: |", "    description: |", "line 17, agents[0].prompt: This field cannot be blank."),
        ("    name: Checkout", "\tname: Checkout", "Line 18 is indented with a tab"),
        ("slug: main", "slug:\xa0main", "Line 6 has a no-break space"),
    ],
)
def test_a_mistake_is_refused_with_its_place_and_nothing_is_applied(apply, right, wrong, message):
    with pytest.raises(CommandError) as refusal:
        apply(FILE.replace(right, wrong))
    assert message in str(refusal.value)
    assert not Project.objects.exists()


def test_a_file_that_unfolds_enormously_is_refused(apply):
    levels = [
        "a0: &a0 [x, x, x, x, x, x, x, x, x]",
        *(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)),
    ]
    with pytest.raises(CommandError, match="too large"):
        apply("\n".join(levels))


def test_what_the_file_leaves_out_is_kept_unless_pruned_and_a_dry_run_changes_nothing(apply):
    apply(FILE)
    smaller = FILE.partition("agents:")[0].replace("name: Shöp, ", "")
    assert apply(smaller) == "Nothing to change."
    assert "Deleted agent checkout-triage" in apply(smaller, "--prune", "--dry-run")
    assert Agent.objects.count() == 3
    apply(smaller, "--prune")
    assert [agent.slug for agent in Agent.objects.all()] == ["root-cause", "triage"]
