import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.real.programs import program
from tests.support.installation import Installation
from tests.support.loopback import eventually
from tests.support.model import ScriptedModel

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def shared(tmp_path_factory):
    """One server for the tests that can share it: its own first project, and `shop`, which has a model."""
    with Installation(tmp_path_factory.mktemp("shared")) as made:
        made.model = ScriptedModel()
        made.serve()
        made.apply(made.model)
        yield made
        made.model.close()


@pytest.fixture
def site(shared):
    """What the browser is pointed at. A module may put another server in its place."""
    shared.model.delay = 0
    return shared


@pytest.fixture
def page(site):
    """A page that fails its test on a console error, or on a request to another site."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
        page = browser.new_page(base_url=site.url)
        page.on("console", lambda message: message.type == "error" and faults.append((page.url, message.text)))
        page.on("pageerror", lambda error: faults.append((page.url, str(error))))
        page.on("request", lambda request: request.url.startswith((site.url, "data:")) or faults.append(request.url))
        yield page
        browser.close()
    assert faults == []


@pytest.fixture
def sign_in(site, page):
    def with_the_printed_password(path="/"):
        password = eventually(lambda: re.search(r"password (\S+)", site.output), 30)[1]
        page.goto(path)
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()

    return with_the_printed_password
