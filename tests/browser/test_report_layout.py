"""A review by mouse, and its export on a screen, a phone and paper."""

from browser.hands import choose, expect, fill_in, press

# The printable widths of A4 and of Letter, within the report's margins.
PAPER_PX = {"A4": 688, "Letter": 710}
OVERFLOWING = """() => [...document.querySelectorAll("table, figure svg")]
    .filter((part) => part.getBoundingClientRect().right > innerWidth + 1)
    .map((part) => part.textContent.slice(0, 80))"""
PASTED_HTML = """async () => {
    const [item] = await navigator.clipboard.read();
    return (await item.getType("text/html")).text();
}"""
ANALYSES = {
    "find_passes": {},
    "plan_contacts": {},
    "data_delivery": {},
    "find_eclipses": {},
    "link_budget": {},
    "coverage": {"grid_deg": 10},
}


def test_a_review_is_written_updated_and_fits_every_page(console):
    page = console.page
    given = {"satellites": ["Imager 1-01"], "hours": 12}
    with console.unseen():
        ids = [console.call(tool, **given | more)["id"] for tool, more in ANALYSES.items()]
    report = console.call("create_report", title="Review", results=ids)
    page.evaluate("id => location.hash = `#/reports/${id}`", report["id"])
    choose(page.locator(".block").first, "+ Requirement", "Passes")
    fill_in(page, text="It is seen", at_least="1")
    expect(page.locator("#tab")).to_contain_text("Requirement met")
    press(page.locator(".block").first, "Choose what it shows")
    page.get_by_label("Mean pass").uncheck()
    page.get_by_label("By gateway", exact=True).check()
    fill_in(page)
    preview = page.frame_locator(".preview iframe").locator(f"section#{ids[0]}")
    expect(preview).to_contain_text("By gateway")
    expect(preview).not_to_contain_text("Mean pass")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    choose(page.locator(".card").first, "More", "Copy the card")
    expect(page.locator(".toast")).to_contain_text("Copied the card")
    assert '<img src="data:image/png' in console.wait_for(PASTED_HTML)
    press(page, "Preview")
    console.call("satellite_outage", satellites=["Imager 1-01"], start="+6h", hours=6)
    press(page, "Update on the current scene")
    expect(page.locator("#tab")).to_contain_text("Passes: Passes went from")
    html = console.call("export_report", report=report["id"])["text"]

    reader = page.context.new_page()
    reader.set_viewport_size({"width": 1100, "height": 900})
    reader.set_content(html)
    assert reader.evaluate("document.documentElement.scrollHeight") < 7000
    saved_again = "<!DOCTYPE html>" + reader.evaluate("document.documentElement.outerHTML")
    assert console.call("verify_report", text=saved_again)["status"] == "identical"
    reader.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    reader.set_viewport_size({"width": 390, "height": 800})
    assert reader.evaluate("document.documentElement.scrollWidth") == 390
    reader.emulate_media(media="print")
    for paper, width in PAPER_PX.items():
        reader.set_viewport_size({"width": width, "height": 1000})
        assert reader.evaluate(OVERFLOWING) == [], paper
    reader.close()
