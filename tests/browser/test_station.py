"""One station on a phone: from a new page to a live pass, and on to the next one."""

import json

import pytest

from browser.hands import drop, expect, last_step, press, say, serious_faults
from rig import ISS

TRANSMITTER = {"norad_cat_id": 25544, "downlink_low": 437_800_000, "description": "<i>FM</i>"}


def test_a_station_is_set_up_and_follows_its_passes_on_a_phone(console):
    console.move_to("Europe/Berlin")
    console.page.set_viewport_size({"width": 390, "height": 800})
    console.profile.context.grant_permissions(["geolocation"])
    console.profile.context.set_geolocation({"latitude": 48.14, "longitude": 11.58})
    page, headers = console.page, {"Access-Control-Allow-Origin": "*"}
    console.profile.allow("https://celestrak.org")
    page.context.route("https://celestrak.org/**", lambda r: r.fulfill(body=ISS, headers=headers))
    press(page.locator(".welcome"), "When is the ISS next over us")
    press(page, "Use this device’s position")
    expect(page.get_by_label("Where is it?")).to_have_value("48.1400 11.5800")
    console.call("set_clock", time="2026-07-24T12:00:00Z")
    page.get_by_label("Which satellites?").fill("ISS")
    press(page, "List the next passes")
    press(last_step(page), "Fetch them from CelesTrak")
    sky = page.locator("#sky")
    expect(sky.get_by_role("timer")).to_contain_text("Rises in 01:10:0")
    expect(page.locator(".coming li").first).to_contain_text("2026-07-24 15:10 CEST")
    expect(sky).to_contain_text("rises at 2026-07-24 15:10")

    page.context.set_offline(True)
    drop(page, ("transmitters.json", json.dumps([TRANSMITTER])))
    expect(sky.locator("tbody tr")).to_contain_text("<i>FM</i>")
    console.call("set_clock", time="2026-07-24T13:12:00Z")
    expect(sky.get_by_role("timer")).to_contain_text("Sets in 03:0")
    console.call("track_pass", step_s=60)
    [row] = console.call("read_table", result="latest", offset=2, limit=1)["rows"]
    assert row["time"].startswith("2026-07-24T13:12:00")
    expect(sky.locator("[data-reading=azimuth]")).to_have_text(f"{row['azimuth_deg']:.1f}°")
    assert float(sky.locator("td").nth(1).inner_text()) == pytest.approx(
        row["downlink_mhz"], abs=1e-4
    )
    assert serious_faults(console) == []
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 390

    # The slider leaves the clock alone, and a pass that has set gives way to the next.
    sky.get_by_role("slider").press("End")
    expect(sky.locator("[data-reading=elevation]")).to_have_text("10.0°")
    expect(sky.get_by_role("timer")).to_contain_text("Sets in 03:0")
    console.call("set_clock", time="2026-07-24T13:14:55Z")
    console.call("play_clock", rate=10)
    expect(sky).to_contain_text("rises at 2026-07-24 16:45")


def test_a_row_of_passes_over_any_place_opens_the_pass_view(console):
    page = console.page
    console.call("set_clock", time="2026-07-24T12:00:00Z")
    say(page, "/new_scene preset=station place=JN58td satellites=ISS")
    expect(last_step(page)).to_contain_text("no elements for “ISS”")
    drop(page, ("iss.tle", ISS))
    expect(page.locator("#tab h1")).to_contain_text("ISS (ZARYA) over JN58td")
    page.go_back()
    say(page, '/find_passes places="A/B 40.4 -3.7"')
    expect(last_step(page)).to_contain_text("passes over A/B")
    last_step(page).locator("details.table summary").first.click()
    last_step(page).get_by_role("link", name="Sky").nth(1).click()
    expect(page.locator("#tab h1")).to_contain_text("ISS (ZARYA) over A/B")
    expect(page.locator(".coming a").nth(1)).to_have_attribute("aria-current", "true")
