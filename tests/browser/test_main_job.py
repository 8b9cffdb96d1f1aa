"""Catalogue in, question asked, scenario saved, report out."""

import csv
import io

import pytest

from browser.driver import WITHOUT_WEBGL, Console
from browser.hands import choose, downloaded, drop, expect, fill_in, last_step, press, say
from scripted.model import results_of, use

_HIDE_INDEXEDDB = """{
  const Real = Blob;
  const hide = "Object.defineProperty(self, 'indexedDB', {value: undefined, configurable: true});";
  window.Blob = class extends Real {
    constructor(parts, options) {
      const isWorker = /javascript/.test(options?.type ?? "");
      super(isWorker ? [hide, ...parts] : parts, options);
    }
  };
}"""


@pytest.mark.restarts
def test_the_main_job_on_the_real_catalogue(console, model, shared_data):
    page = console.page
    expect(page.locator("#metrics")).to_contain_text("114")
    drop(
        page, shared_data / "elements/starlink-2026-07-24.tle", shared_data / "gateways/aws.geojson"
    )
    for offer in (
        "Remove the starter sites",
        "Remove the starter fleet",
        "Move the clock to 2026-07-24",
    ):
        press(page, offer)
    expect(page.locator("#time")).to_have_value("2026-07-24 00:00:00")
    expect(page.locator("#metrics")).to_contain_text("10,778")

    choose(page, "Analyse", "Find passes")
    fill_in(page)
    expect(last_step(page).locator("progress[value]")).to_be_visible()
    press(last_step(page), "Cancel")
    expect(last_step(page)).to_contain_text("Cancelled")
    assert console.call("search_library")["count"] == 0

    def answer(request):
        return f"We lose **{results_of(request)[1]['summary']['passes_lost']:,}** passes."

    console.configure(provider="openai-compatible", base_url=model.url, model="scripted")
    model.script = [
        use("gateway_outage", gateway="Ireland", hours=6),
        use("find_passes", gateways=[]),
        answer,
    ]
    page.locator("[data-gateway=ireland]").click()
    expect(page.locator("#chips")).to_contain_text("Ireland")
    say(page, "Take it down for six hours. What do we lose?")
    expect(page.locator(".answer .grounded")).to_be_visible(timeout=90_000)
    assert b"<pins>" in model.raw_requests[0]
    expect(page.get_by_role("region", name="What-ifs")).to_contain_text("Ireland is down")
    expect(page.locator("[data-gateway=ireland]")).to_contain_text("down", ignore_case=True)
    result = results_of(model.requests[-1])[1]
    assert result["summary"]["passes"] > 450_000
    assert result["summary"]["minutes_lost"] > 0

    press(page, "Save scenario")
    fill_in(page, name="Ireland down")
    expect(last_step(page)).to_contain_text("Saved")
    press(page, "Add to report")
    fill_in(page, title="Outage")
    name, html = downloaded(page, lambda: press(page.locator("#tab"), "Export HTML"))
    assert (name, result["digest"].encode() in html, b"<svg" in html) == ("outage.html", True, True)

    page = console.reopen().ready().page
    expect(page.get_by_text("Start with a job")).to_be_visible()
    assert console.call("list_scenario")["mutations"] == []
    page.get_by_role("link", name="Scenarios").click()
    press(page, "Load")
    expect(last_step(page)).to_contain_text("Loaded")
    assert console.call("find_passes")["digest"] == result["digest"]


def test_the_job_by_keyboard_with_no_model(console):
    page, keys = console.page, console.page.keyboard
    say(page, "take Svalbard down")
    expect(page.locator("#field-gateway")).to_have_value("Svalbard")
    keys.press("Escape")
    expect(page.locator("dialog")).to_be_hidden()
    # In one piece: key by key, the list for "@sv" could satisfy the wait below.
    keys.insert_text("@sval")
    expect(page.get_by_role("option", name="Svalbard")).to_be_visible()
    keys.press("Enter")
    expect(page.locator("#chips")).to_contain_text("Svalbard")
    say(page, "/gateway_outage svalbard hours=6h")
    expect(last_step(page)).to_contain_text("Svalbard is down")
    page.locator(".launch summary", has_text="What if").press("ArrowDown")
    expect(page.get_by_role("button", name="Gateway outage")).to_be_focused()
    keys.press("Escape")
    keys.press("l")
    expect(last_step(page).get_by_role("button", name="Passes lost")).to_be_focused()
    keys.press("Control+k")
    expect(page.locator("#palette-input")).to_be_focused()
    keys.type("find passes")
    keys.press("Enter")
    expect(page.locator("#field-start")).to_be_focused()
    keys.press("Tab")
    keys.type("900\n")
    expect(page.locator("#field-hours-error")).to_contain_text("at most 31 days")
    keys.press("Control+a")
    keys.type("8\n")
    card = page.locator(".card")
    expect(card.locator(".finding")).to_contain_text("lose")
    expect(card.locator(".chart svg").first).to_be_visible()

    card.locator("summary", has_text="Table").press("Enter")
    card.get_by_role("searchbox").fill("troll")
    expect(card.locator(".pager")).to_contain_text("filtered")
    expect(card.locator("tbody tr").first).to_contain_text("Troll")
    peak = card.locator("tbody tr td").nth(6).inner_text()
    card.locator("tbody tr").first.press("Enter")
    expect(page.locator("#display-time")).to_contain_text(peak[:19])
    _, data = downloaded(page, lambda: card.get_by_role("button", name="CSV").press("Enter"))
    rows = list(csv.DictReader(io.StringIO(data.decode())))
    assert {row["gateway"] for row in rows} == {"Troll"}
    expect(card.locator(".pager")).to_contain_text(f"of {len(rows):,}, filtered")

    card.get_by_role("button", name="Add to report").press("Enter")
    expect(page.locator("[name=title]")).to_be_focused()
    keys.type("Drill\n")
    export = page.locator("#tab").get_by_role("button", name="Export HTML")
    _, html = downloaded(page, lambda: export.press("Enter"))
    page.go_back()
    expect(page.locator("#globe")).to_be_visible()
    assert console.call("verify_report", text=html.decode())["status"] == "identical"


def test_far_away_without_webgl_or_indexeddb_a_colleague_checks_a_report_and_does_the_job(
    console, new_profile, site_url
):
    console.call("gateway_outage", gateway="Svalbard", hours=6)
    result = console.call("find_passes", hours=8)["id"]
    report = console.call("create_report", title="Drill", results=[result])["id"]
    drill = console.call("export_report", report=report)["text"]

    abroad = {"timezone_id": "Asia/Kathmandu", "locale": "de-DE"}
    profile = new_profile(site_url, service_workers="block", args=WITHOUT_WEBGL, **abroad)
    profile.context.add_init_script(_HIDE_INDEXEDDB)
    colleague = Console(profile).open()
    page = colleague.page
    expect(page.locator("#status")).to_contain_text("nothing will be kept")
    expect(page.locator("#globe.without-webgl #metrics")).to_contain_text("114")
    press(page, "Svalbard is down for six hours")
    _, html = downloaded(page, lambda: press(page, "Export as HTML"))
    assert b"Svalbard is down" in html
    drop(page, ("drill.html", drill))
    expect(last_step(page)).to_contain_text("Identical")
    drop(page, ("drill.html", drill.replace('passes_lost">', 'passes_lost">1')))
    expect(last_step(page)).to_contain_text("figure passes_lost")
    assert "only for the visit" in colleague.call("save_scenario", name="Brief")["warnings"][0]
    assert colleague.call("find_passes", hours=1)["summary"]["passes"] > 0
