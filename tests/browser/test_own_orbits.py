"""Skyfield and the readers load on first use, in the page."""

from browser.hands import drop, expect, fill_in, last_step, press, say
from orbit_files import oem, segment


def test_a_dropped_ephemeris_can_be_used(console):
    drop(console.page, ("own.oem", oem(segment(range(-86_400, -43_200, 240)))))
    expect(last_step(console.page)).to_contain_text("Imported 1 ephemeris", timeout=60_000)
    press(last_step(console.page), "Move the clock")
    expect(console.page.get_by_text("Ephemeris, 0.5 days left")).to_be_visible()
    assert console.call("export_ephemeris", satellites=["Own"], hours=1)["warnings"] == []


def test_a_lifetime_asks_for_the_mass_and_runs_once_it_is_given(console):
    say(console.page, "/orbit_lifetime satellites=Imager")
    press(last_step(console.page), "Enter them in the profile")
    expect(console.page.locator("dialog[open] [name=mass_kg]")).to_be_focused()
    fill_in(console.page, mass_kg="120", area_m2="1.5")
    expect(last_step(console.page)).to_contain_text("through the solar cycle")
