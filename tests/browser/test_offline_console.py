"""A visit with no server. Each analysis, export and model here loads what the start does not."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from browser.driver import Console, Profile
from browser.hands import choose, downloaded, expect, last_step, press
from browser.peer import call_on_cpython, on_cpython
from browser.test_in_page_model import choose_provider, pick
from builder.browser import hosted
from builder.toolchain import chromium
from release_job import release_digests
from scripted.gguf_model import ANSWER, write_model

ANALYSES = {
    "coverage": {"grid_deg": 10},
    "latency": {"places": ["Svalbard", "London"]},
    "link_budget": {"hours": 6},
    "find_eclipses": {},
    "close_approaches": {},
    "plan_contacts": {},
}
_CACHED = """async () => {
  const [build] = await caches.keys();
  return (await (await caches.open(build)).keys()).map(({url}) => url);
}"""


def copies_of(console, part):
    """Count the files in the offline copy that have this in their address."""
    return sum(part in address for address in console.wait_for(_CACHED))


@pytest.fixture(scope="module")
def offline(playwright, site, tmp_path_factory):
    """Give a second visit with no server. The first looked up a place and picked a model."""
    with hosted(site) as server:
        profile = Profile(playwright, tmp_path_factory.mktemp("profile"), server.url)
        console = Console(profile).open()
        page = console.page
        choose_provider(page)
        expect(page.get_by_text("Slow here")).to_be_visible()
        expect(page.locator("#offline")).to_have_text("Ready offline")
        expect(page.locator("#offline")).to_be_visible()
        assert copies_of(console, "/runtime/") > 0
        assert (copies_of(console, "/places-"), copies_of(console, "wllama")) == (0, 0)
        console.call("find_place", text="London")
        pick(page, write_model(tmp_path_factory.mktemp("model") / "tiny.gguf"))
        expect(page.locator("#model-arrived")).to_contain_text("Loaded")
        assert copies_of(console, "wllama") == 2
        profile.context.new_cdp_session(page).send("Network.clearBrowserCache")
    yield console.reload()
    profile.close()


def test_the_page_may_be_installed(new_profile, site_url):
    # Only the whole browser can tell. It reads the manifest, and has no need of Python.
    page = new_profile(site_url, executable_path=chromium()).new_page()
    page.route("**/python/entry-*", lambda route: route.abort())
    page.goto(site_url)
    errors = page.context.new_cdp_session(page).send("Page.getInstallabilityErrors")
    assert errors == {"installabilityErrors": []}


def test_with_no_server_a_picked_model_does_a_task_and_can_be_removed(offline):
    page = offline.page
    answer = offline.ask("Set the clock to 2030-01-01T00:00:00Z.")
    assert answer == {"text": ANSWER, "cancelled": False}
    expect(last_step(page)).to_contain_text("2030-01-01 00:00")

    page.get_by_role("link", name="Settings").click()
    press(page, "Remove tiny.gguf")
    expect(page.get_by_role("link", name="Connect a model")).to_be_visible()
    expect(page.locator("dt:text('Models') + dd")).to_have_text("None")


def test_with_no_server_it_analyses_exports_and_agrees_with_cpython(offline):
    console, page = offline, offline.page
    page.get_by_role("link", name="Console").click()
    console.call("set_clock", time="2026-07-24 00:00")
    console.call("new_scene", preset="starter")
    ids = [console.call(tool, **{"hours": 1} | more)["id"] for tool, more in ANALYSES.items()]
    card = last_step(page).locator(".card")
    expect(card).to_have_attribute("data-result", ids[-1])
    expect(card.locator(".chart svg").first).to_be_visible()
    _, workbook = downloaded(page, lambda: choose(card, "More", "XLSX"))
    assert "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(workbook)).namelist()
    assert "BEGIN:VEVENT" in console.call("export_table", result=ids[-1], format="ics")["text"]

    report = console.call("create_report", title="Offline", results=ids)["id"]
    html = console.call("export_report", report=report)["text"]
    assert html.count("<svg") >= len(ANALYSES)
    [verdict] = on_cpython([("verify_report", {"text": html})])
    assert verdict["status"] in ("identical", "within_tolerance")

    # Playwright holds this thread's event loop.
    with console.unseen(), ThreadPoolExecutor(1) as pool:
        native = pool.submit(lambda: release_digests(call_on_cpython(), targets=24))
        assert release_digests(console.call, targets=24) == native.result()
