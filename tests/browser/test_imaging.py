"""From a dropped list to a committed schedule of images, by mouse and keyboard."""

from browser.hands import downloaded, drop, expect, last_step, press, say

LIST = "name,lat,lon\nOslo,59.9,10.8\n<b>Lima</b>,-12,-77\nPole,-89,0\n"


def test_a_dropped_list_becomes_a_committed_schedule(console):
    page = console.page
    console.call("set_clock", time="2026-07-24T00:00:00Z")
    console.call("new_scene", preset="starter")
    console.call("toggle_constellation", constellation="Polar", enabled=False)
    drop(page, ("july.csv", LIST))
    expect(page.locator(".notice").last).to_contain_text("gateways, or targets to image?")
    press(page, "Targets", exact=True)
    imaging = page.get_by_role("region", name="Imaging")
    expect(imaging).to_contain_text("3 targets")
    press(imaging, "Plan imaging")
    expect(last_step(page)).to_contain_text("2 of 3 targets are imaged")
    press(last_step(page), "Commit")
    expect(imaging).to_contain_text("2 images committed")
    _, schedule = downloaded(page, lambda: press(imaging, "Export the committed images"))
    assert b"<b>Lima</b>,-12.0,-77.0,2026-07-24T" in schedule
    say(page, "is there enough power?")
    expect(last_step(page)).to_contain_text("orbit-average margin")
