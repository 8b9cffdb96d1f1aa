"""Describing hardware in the page, and a budget that follows it."""

from browser.hands import choose, drop, expect, fill_in, last_step, press, say
from made_wheel import made_wheel
from subpoint.radio.itur_wheel import WHEEL_NAME


def test_a_radio_is_edited_band_by_band_and_its_budget_follows(console):
    page = console.page
    drop(page, ("dishes.csv", "gateway,band,dish_m\nSvalbard,X,7.3\nSvalbard,Ka,5.4\n"))
    expect(last_step(page)).to_contain_text("Imported 2 rows of hardware")
    console.call("set_radio", satellites="Imager", band="X", eirp_dbw=17, rate_mbps=400)

    choose(page, "Add", "A satellite's radio")
    fill_in(page, satellites="Imager", power_dbw="5")
    expect(last_step(page)).to_contain_text("Set the UHF band radio")
    page.locator("summary[aria-label='More for Imager']").click()
    press(page, "Radio hardware…")
    form = page.locator("dialog[open]")
    expect(form.get_by_label("EIRP (dBW)")).to_have_value("17")
    form.get_by_label("Band").select_option("UHF")
    expect(form.get_by_label("Power (dBW)")).to_have_value("5")
    expect(form.get_by_label("EIRP (dBW)")).to_have_value("")
    form.get_by_label("Band").select_option("X")
    expect(form.get_by_label("EIRP (dBW)")).to_have_value("17")
    fill_in(page, rate_mbps="", symbol_rate_mbaud="200")
    expect(last_step(page)).to_contain_text("Set the X band radio")

    press(last_step(page), "Link budget")
    expect(last_step(page)).to_contain_text("the downlink carries")
    [x_band, *_] = console.call("list_hardware")["radios"]
    assert x_band["hardware"].items() >= {"symbol_rate_mbaud": 200, "eirp_dbw": 17}.items()
    assert not x_band["hardware"].keys() & {"rate_mbps", "power_dbw", "tx_gain_pattern"}


def test_one_press_or_one_drop_fills_a_climate(console):
    page, wheel, ranges = console.page, made_wheel(), []
    file = {"filename": WHEEL_NAME, "url": console.profile.url + WHEEL_NAME, "size": len(wheel)}
    listing = {"name": "itur", "versions": ["0.4.0"], "files": [file | {"hashes": {}}]}
    headers = {"access-control-allow-origin": "*"}

    def serve_a_range(route):
        ranges.append(route.request.headers["range"].removeprefix("bytes="))
        first, last = map(int, ranges[-1].split("-"))
        route.fulfill(status=206, body=wheel[first : last + 1])

    page.context.route(
        "**/itur/",
        lambda route: route.fulfill(
            json=listing, content_type="application/vnd.pypi.simple.v1+json", headers=headers
        ),
    )
    page.context.route(f"**/{WHEEL_NAME}", serve_a_range)
    console.call("add_gateway", name="Bahrain", lat_deg=26, lon_deg=50.5)
    say(page, "/link_budget gateways=Bahrain example=X availability_percent=99.5")
    expect(last_step(page)).to_contain_text("Bahrain has no climate")
    assert console.profile.problems == []
    press(last_step(page), "Fill it from the ITU's maps")
    expect(last_step(page)).to_contain_text("at 99.5% availability")
    assert len(ranges) == 10
    assert console.profile.problems.pop().endswith("/itur/")

    console.call("add_gateway", name="Quito", lat_deg=0, lon_deg=-78)
    say(page, "/link_budget gateways=Quito example=X availability_percent=99.6")
    expect(last_step(page)).to_contain_text("Quito has no climate")
    dropped = {"name": WHEEL_NAME, "mimeType": "application/zip", "buffer": wheel}
    page.locator("#picker").set_input_files(dropped)
    expect(last_step(page)).to_contain_text("at 99.6% availability")
    assert console.call("list_hardware")["climates"]["Quito"]["rain_rate_mm_h"] == 50
