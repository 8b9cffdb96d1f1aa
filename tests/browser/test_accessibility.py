import pytest

from browser.hands import choose, expect, press, serious_faults
from scripted.model import use


@pytest.mark.parametrize(("theme", "width"), [("dark", 1280), ("light", 390)])
def test_no_screen_has_a_serious_fault_or_scrolls_sideways(console, model, theme, width):
    page, faults = console.page, {}
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 720})

    def look(screen, *left_out):
        faults.update(dict.fromkeys(serious_faults(console, *left_out), screen))
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), screen

    expect(page.locator("#timeline .lanes")).to_be_attached()
    expect(page.locator(".welcome button").first).to_be_in_viewport()
    look("first visit")
    console.configure(base_url=model.url, model="m", notes=True)
    model.script = [
        use("gateway_outage", gateway="Troll"),
        use("find_passes", hours=1),
        "114, or 9,876.",
    ]
    press(page.locator("#fleet"), "Troll")
    console.ask("go")
    expect(page.locator(".answer").last).to_be_in_viewport()
    page.locator(".card summary", has_text="Table").click()
    expect(page.locator(".card .pager")).to_be_visible()
    look("a turn")
    choose(page, "Add", "Walker")
    expect(page.locator("dialog")).to_be_visible()
    look("a form")
    page.keyboard.press("Escape")
    result = console.call("plan_contacts", hours=1)["id"]
    press(page, "Show on the timeline")
    expect(page.locator("#plan")).to_be_in_viewport()
    look("a plan")
    console.call("commit_plan", result=result)
    console.call("save_chart", result=result)
    console.call("save_scenario", name="S")
    report = console.call("create_report", title="R", text="Text", results=[result])["id"]
    for route in (
        "bookings",
        "reports",
        "charts",
        f"reports/{report}",
        "scenarios",
        "workflows",
        "notes",
        "settings",
    ):
        page.evaluate("(route) => location.assign(`#/${route}`)", route)
        expect(page.locator("#tab h1")).to_contain_text(route.partition("/")[0].title())
        # The transcript is the same beside every tab, so the first look at it serves for all.
        look(route, *([] if route == "bookings" else ["#entries"]))
    assert faults == {}
