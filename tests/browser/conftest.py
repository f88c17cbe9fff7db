import re

import pytest
from playwright.sync_api import sync_playwright

from tests.real.programs import program
from tests.support.loopback import eventually


@pytest.fixture
def page(installation):
    """A page that fails its test on a console error, or on a request to another site."""
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program("chromium", "chromium-browser"))
        page = browser.new_page(base_url=installation.url)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on(
            "request", lambda request: request.url.startswith((installation.url, "data:")) or faults.append(request.url)
        )
        yield page
        browser.close()
    assert faults == []


@pytest.fixture
def sign_in(installation, page):
    def with_the_printed_password(path="/"):
        password = eventually(lambda: re.search(r"password (\S+)", installation.output), 30)[1]
        page.goto(path)
        page.get_by_label("Username").fill("admin")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Sign in").click()

    return with_the_printed_password
