"""Each of these analyses and exports loads something that the start does not."""

import io
import zipfile
from concurrent.futures import ThreadPoolExecutor

from browser.driver import Console
from browser.hands import choose, downloaded, expect, last_step
from browser.peer import call_on_cpython, on_cpython
from builder.browser import hosted
from builder.toolchain import chromium
from release_job import release_digests

ANALYSES = {
    "coverage": {"grid_deg": 10},
    "latency": {"places": ["Svalbard", "London"]},
    "link_budget": {"hours": 6},
    "find_eclipses": {},
    "close_approaches": {},
    "plan_contacts": {},
}


def test_with_no_server_it_analyses_exports_and_agrees_with_cpython(new_profile, site):
    with hosted(site) as server:
        # Only the whole browser can tell whether a page may be installed.
        console = Console(new_profile(server.url, executable_path=chromium())).open()
        expect(console.page.get_by_text("Ready offline")).to_be_visible()
        cached = "caches.keys().then(([n]) => caches.open(n)).then((c) => c.keys())"
        addresses = console.page.evaluate(f"{cached}.then((all) => all.map((r) => r.url))")
        assert addresses and not [each for each in addresses if "/places-" in each]
        console.call("find_place", text="London")
        devtools = console.profile.context.new_cdp_session(console.page)
        assert devtools.send("Page.getInstallabilityErrors") == {"installabilityErrors": []}
        devtools.send("Network.clearBrowserCache")
    page = console.reload().page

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

    # The cards were looked at above, and drawing twenty more in software is slow.
    page.evaluate("() => { document.body.style.display = 'none'; }")
    # Playwright holds this thread's event loop.
    with ThreadPoolExecutor(1) as pool:
        native = pool.submit(lambda: release_digests(call_on_cpython(), targets=24))
        assert release_digests(console.call, targets=24) == native.result()
