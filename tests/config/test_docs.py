"""The manual's examples work as they are written, and it names only what exists."""

import io
import re
from collections import Counter

import asyncssh
from django.core.management import get_commands
from django.utils.text import slugify

from config.projectfile.applying import apply
from config.projectfile.reading import FileError, read
from config.projectfile.sections import sections
from policies.api import ProjectSerializer
from policies.base.discovery import collect
from tests.support.installation import ROOT
from tests.support.offline import offline

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}


def page(name):
    return PAGES[ROOT / "docs" / name]


def blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def test_every_yaml_example_is_a_project_file_that_applies_to_an_empty_installation(db):
    key, refused, applied = asyncssh.generate_private_key("ssh-ed25519"), [], Counter()
    environment = dict.fromkeys(re.findall(r"\$\{(\w+)\}", "".join(PAGES.values())), "sample-" * 5) | {
        "CHAT_URL": "mmosts://chat.example.com/sample",
        "SSH_KEY": key.export_private_key().decode(),
        "WEB_1_HOST_KEY": key.export_public_key().decode(),
    }
    for path, text in PAGES.items():
        for example in blocks(text, "yaml"):
            document = read(io.BytesIO(example.encode()), environment)
            try:
                with offline():
                    assert apply(document.data, "test", dry_run=True).changes
                applied.update(document.data.keys())
            except FileError as error:
                refused.append(f"{path.name}: {error.lines(document)}")
    assert not refused, "\n".join(refused)
    assert set(sections()) - set(applied) == set(), "Each section has an example."


def test_the_example_events_are_taken(shop):
    [events] = blocks(page("senders.md"), "json")
    assert shop.post("events", events).json()["accepted"] == len(events.splitlines())


def test_every_link_and_every_path_into_the_code_resolves():
    broken = []
    for path, text in PAGES.items():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            linked = (path.parent / target).resolve() if target else path
            headings = re.findall(r"^#+ (.*)", PAGES.get(linked, ""), re.MULTILINE)
            if not linked.exists() or (anchor and anchor not in map(slugify, headings)):
                broken.append(f"{path.name}: {target}#{anchor}")
        broken += [name for name in re.findall(r"`(\w+/[\w/]+\.py)`", text) if not (ROOT / name).exists()]
    assert broken == []


def test_the_table_of_sections_is_that_of_the_code():
    rows = dict(re.findall(r"^\| (`.*?) \| (.*) \|$", page("project-file.md"), re.MULTILINE))
    assert sorted(re.findall(r"`(\w+)`", "".join(rows))) == sorted(["project", *sections()])
    assert set(re.findall(r"`(\w+)`", rows["`project`"])) == {*ProjectSerializer().fields, "default_provider"}


def test_the_api_page_names_every_resource():
    routes = [*collect("api", "routes"), *collect("api", "installation_routes")]
    assert [name for name, _ in routes if f"`{name.partition('/')[0]}/" not in page("api.md")] == []


def test_every_setting_is_listed_and_every_command_and_setting_named_exists():
    manual, variable = "".join(PAGES.values()), r"FIRSTWATCH_[A-Z_]+"
    code = "".join(file.read_text() for file in ROOT.glob("config/settings*.py"))
    read_by_code = set(re.findall(variable, code))
    assert set(re.findall(variable, manual)) == set(re.findall(variable, page("operations.md"))) == read_by_code
    assert set(re.findall(r"(?:^|[`(/])firstwatch (\w+)", manual, re.MULTILINE)) <= set(get_commands())
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make ([\w-]+)", manual, re.MULTILINE)) <= set(targets)
