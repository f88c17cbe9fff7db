import pytest
from playwright.sync_api import expect

from tests.support.model import call, calls, says


@pytest.fixture
def site(installation):
    return installation


def test_the_demo_ends_with_a_brief_when_there_is_no_model(installation, page, sign_in):
    installation.serve("--demo")
    sign_in()
    page.get_by_role("link", name="CheckoutErrors").first.click()
    cause = page.get_by_role("region", name="The cause")
    expect(cause).to_contain_text("Made without a model")
    expect(cause).to_contain_text("The first suspect is payments")
    expect(cause.get_by_role("img", name="db_pool_waiting")).to_be_visible()
    expect(cause).to_contain_text("no database connection")
    expect(cause).to_contain_text("Deploy payments 2.14.0")
    expect(cause).to_contain_text("Deploy catalog 3.2.0")


def test_with_a_model_a_citation_opens_its_evidence(installation, scripted, page, sign_in):
    installation.environment |= {"OPENAI_BASE_URL": scripted.base_url, "OPENAI_MODEL": "scripted"}
    scripted.script(
        calls(call("read_events", source="events", contains="Deploy")), says('**Likely:** "DB_POOL_SIZE: 5" [E4]')
    )
    installation.serve("--demo")
    sign_in("/p/demo/incidents/1/")
    expect(page.locator(".suspects > li").first).to_contain_text("Deploy payments 2.14.0")
    expect(page.locator("mark")).to_be_hidden()
    page.get_by_role("link", name="E4").first.click()
    expect(page.locator("mark")).to_have_text("DB_POOL_SIZE: 5")
    expect(page.locator("mark")).to_be_visible()
