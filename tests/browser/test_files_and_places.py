"""Files that need an answer from the operator, and places by name."""

from browser.hands import drop, expect, fill_in, last_step, say

BOX = '{"type": "Polygon", "coordinates": [[[5, 45], [15, 45], [15, 55], [5, 55], [5, 45]]]}'


def test_a_dropped_mask_asks_for_its_gateway_and_a_region_opens_coverage(console):
    page = console.page
    drop(page, ("mask.csv", "azimuth,elevation\n0,4\n90,12\n180,25"))
    fill_in(page, gateway="Troll")
    expect(last_step(page)).to_contain_text("Troll has a horizon of 3 points, from 4° to 25°")
    drop(page, ("box.geojson", BOX))
    expect(page.locator("dialog[open] [name=region]")).to_have_value(BOX)
    page.keyboard.press("Escape")


def test_a_city_in_plain_words_is_settled_in_the_open(console):
    page = console.page
    say(page, "passes over London in the next 30 minutes")
    expect(page.locator(".notice").last).to_contain_text("London, United Kingdom; also Canada")
    expect(last_step(page).locator(".finding")).to_contain_text("over London")
    expect(last_step(page)).to_contain_text("also Canada")
