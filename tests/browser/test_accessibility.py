"""Every page with axe-core, in light and dark and at a phone's width. A new page is picked up by itself."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.samples import fill_all
from tests.support.outage import outage
from tests.support.routes import guarded

WIZARD = [f"/p/shop/agents/+/?step={step}" for step in ("model", "capabilities", "memory", "triggers")]
# What our templates add to the admin. The rest of it is the theme's.
OURS = ".topics, .buttons, .trail, #nav-sidebar-apps ol"
SERIOUS = """async ([within, rules]) => {
  const options = {resultTypes: ["violations"], ...(rules && {runOnly: rules})};
  const {violations} = await axe.run(within || document, options);
  const serious = violations.filter(({impact}) => impact === "serious" || impact === "critical");
  return serious.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html.slice(0, 120)}`));
}"""


@pytest.fixture
def site(live_server, shop, scripted):
    """No worker runs here, so what the samples queue stays queued. Django's own calls must precede the browser's."""
    fill_all(shop)
    outage(shop, scripted)
    routes = [route for route in guarded("pages") if "get" in route.methods]
    live_server.pages = [route.url(shop) for route in routes if route.name not in ("metrics", "usage_csv")]
    live_server.admin = ["/admin/", f"/admin/agents/provider/{shop.project.provider_set.get().pk}/change/"]
    live_server.session = shop.client().cookies["sessionid"].value
    return live_server


def faults_of(page, address, within=None):
    page.emulate_media(color_scheme="light")
    page.set_viewport_size({"width": 1280, "height": 800})
    assert page.goto(address).ok, address
    faults = page.evaluate(SERIOUS, [within, None])
    page.emulate_media(color_scheme="dark")
    faults += page.evaluate(SERIOUS, [within, ["color-contrast", "link-in-text-block"]])
    page.set_viewport_size({"width": 360, "height": 800})
    if not within and page.evaluate("() => document.documentElement.scrollWidth > innerWidth"):
        faults.append("It is wider than a phone.")
    return faults


def test_no_page_has_a_serious_fault_or_is_wider_than_a_phone(site, page):
    page.add_init_script(Axe().axe_script)
    found = {"/sign-in/": faults_of(page, "/sign-in/")}
    page.context.add_cookies([{"name": "sessionid", "value": site.session, "url": site.url}])
    found |= {address: faults_of(page, address) for address in [*site.pages, *WIZARD]}
    found |= {address: faults_of(page, address, OURS) for address in site.admin}
    assert {address: faults for address, faults in found.items() if faults} == {}
