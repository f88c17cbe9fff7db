from playwright.sync_api import expect

from tests.support.model import call, calls, says
from tests.support.register import FILES

ANSWER = """**Confirmed:** two controls are not implemented.

- 21.2.d "Supply chain security" [E2]
- 21.2.j "Multi-factor authentication" [E2]
"""


def test_a_person_imports_controls_asks_about_them_and_makes_tasks_of_the_answer(site, page, sign_in):
    site.model.delay = 0.5
    site.model.script(
        calls(call("list_records", kind="controls", framework="NIS2", status=["not_implemented"])), says(ANSWER)
    )
    sign_in("/p/shop/register/")
    page.get_by_role("link", name="Import a file").click()
    file = {"name": "controls.csv", "mimeType": "text/csv", "buffer": FILES["controls"].encode()}
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("2 of 5 implemented")).to_be_visible()

    page.get_by_role("link", name="Questions").click()
    page.get_by_label("What do you want to know?").fill("Which NIS2 controls are not implemented?")
    page.get_by_label("Type").select_option(label="Compliance analysis")
    page.get_by_role("button", name="Ask").click()
    expect(page.get_by_role("region", name="The answer")).to_contain_text("two controls", timeout=30_000)
    expect(page.get_by_role("region", name="Lookups")).to_contain_text("list_records")
    page.get_by_role("link", name="E2").first.click()
    expect(page.locator("mark").first).to_have_text("Supply chain security")

    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    assert page.evaluate("() => navigator.clipboard.readText()") == ANSWER.strip()
    page.get_by_role("link", name="Turn its list into tasks").click()
    page.get_by_label("Include item 1").uncheck()
    page.get_by_role("button", name="Create the tasks").click()
    expect(page.get_by_role("region", name="Tasks").get_by_role("link")).to_have_text(
        ['21.2.j "Multi-factor authentication"']
    )
