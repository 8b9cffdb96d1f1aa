"""What the globe paints is checked against Skyfield's SGP4 and frames."""

import base64

import numpy as np
import pytest
from skyfield.api import EarthSatellite
from skyfield.framelib import itrs
from skyfield.sgp4lib import TEME

from browser.driver import WITHOUT_WEBGL
from browser.hands import expect
from browser.platform.parts import Parts

# A Molniya orbit from the SGP4 verification set, here as it sweeps through perigee.
MOLNIYA = EarthSatellite(
    "1 08195U 75081A   06176.33215444  .00000099  00000-0  11873-3 0   813",
    "2 08195  64.1586 279.0717 6877146 264.7651  20.2257  2.00491383225656",
)
EQUINOX_NOON_S = 1_774_008_420  # 2026-03-20 12:07 UTC, when the Sun is over 0°, 0°.
CENTRE = (400, 300)
SERIES_0 = [0xB3, 0x62, 0x00]
LAND = [0xFD, 0xFC, 0xF7]
LAND_AT_NIGHT = [a * b / 255 for a, b in zip(LAND, [0xC3, 0xC9, 0xDC], strict=True)]


def show(tab, time_s, lat_deg, lon_deg, altitude_km=18_000):
    tab.page.emulate_media(reduced_motion="reduce")
    tab.wait_for("(time_s) => showGlobe(time_s)", time_s)
    pose = {"lat_deg": lat_deg, "lon_deg": lon_deg, "altitude_km": altitude_km}
    tab.page.evaluate("(pose) => globe.flyTo(pose)", pose)


def colour_at(tab, x, y):
    png = tab.page.screenshot(clip={"x": x, "y": y, "width": 1, "height": 1})
    read = """async (png) => {
        const bytes = Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0));
        const pen = new OffscreenCanvas(1, 1).getContext("2d");
        pen.drawImage(await createImageBitmap(new Blob([bytes])), 0, 0);
        return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    }"""
    return tab.wait_for(read, base64.b64encode(png).decode())


def expect_colour(tab, point, wanted):
    for _ in range(100):
        if (found := colour_at(tab, *point)) == pytest.approx(wanted, abs=6):
            return
        tab.page.wait_for_timeout(100)
    pytest.fail(f"{point} is {found}, not {wanted}")


def test_a_satellite_plays_on_to_where_sgp4_puts_it(tab):
    start = MOLNIYA.epoch + 670 / 1440
    end = start + 10 / 1440
    state = np.concatenate(
        [(s := MOLNIYA.at(start).frame_xyz_and_velocity(TEME))[0].km, s[1].km_per_s]
    )
    lat, lon, _ = MOLNIYA.at(end).frame_latlon(itrs)
    start_s = start.utc_datetime().timestamp()
    show(tab, start_s + 600, lat.degrees, lon.degrees, 12_000)
    tab.page.evaluate(
        """([time_s, state]) => {
            globe.setFleet({ids: Int32Array.of(7, 8195), groups: Uint16Array.of(1, 0)});
            globe.setFrame({time_s, states: Float32Array.of(...Array(6).fill(NaN), ...state)});
        }""",
        [start_s, state.tolist()],
    )
    expect_colour(tab, CENTRE, SERIES_0)

    tab.page.mouse.move(*CENTRE)
    expect(tab.page.get_by_role("tooltip")).to_have_text("<b>satellite</b> 8195")
    tab.page.mouse.click(100, 100)
    tab.page.mouse.click(*CENTRE)
    assert tab.page.evaluate("heard") == [["satellite", 8195]]

    here = {"id": "g", "name": "Below", "lat_deg": lat.degrees, "lon_deg": lon.degrees}
    tab.page.evaluate("(gateway) => globe.setGateways([gateway])", here)
    tab.page.locator("[data-gateway=g]").click()
    assert tab.page.evaluate("heard")[1:] == [["gateway", "g"]]


def test_land_night_and_heat_are_in_their_places_and_survive_a_lost_context(tab):
    sahara = 22, 7
    show(tab, EQUINOX_NOON_S, *sahara)
    expect_colour(tab, CENTRE, LAND)
    tab.page.evaluate("time_s += 12 * 3600")
    expect_colour(tab, CENTRE, LAND_AT_NIGHT)
    tab.page.evaluate("""() => globe.setOverlay(
        {heat: {rows: 2, columns: 2, values: Float32Array.of(0, 0, NaN, 1), low: 0, high: 1}})""")
    yellow = [0.85 * a + 0.15 * b for a, b in zip([253, 231, 37], LAND, strict=True)]
    expect_colour(tab, CENTRE, yellow)

    (painter,) = tab.page.workers
    painter.evaluate("""() => {
        const { prototype } = WebGL2RenderingContext, { drawElements } = prototype;
        self.drawn = new Promise((resolve) => {
            prototype.drawElements = function (...all) {
                resolve(this);
                drawElements.apply(this, all);
            };
        });
    }""")
    tab.page.evaluate("globe.setFrame({time_s, states: new Float32Array()})")
    painter.evaluate("""async () => {
        const context = await drawn, { canvas } = context;
        const gpu = context.getExtension("WEBGL_lose_context");
        canvas.addEventListener("webglcontextlost", () => setTimeout(() => gpu.restoreContext()));
        gpu.loseContext();
        await new Promise((resolve) => canvas.addEventListener("webglcontextrestored", resolve));
    }""")
    expect_colour(tab, CENTRE, yellow)


def test_gateways_follow_their_outages_and_keep_their_names_apart(tab):
    show(tab, EQUINOX_NOON_S, 0, 0)
    outage = [[EQUINOX_NOON_S + 60, EQUINOX_NOON_S + 120]]
    gateways = [
        {"id": n, "name": f"<i>{n}", "lat_deg": n / 3, "lon_deg": 0, "outages": [] if n else outage}
        for n in range(12)
    ]
    gateways.append({"id": "far", "name": "Far side", "lat_deg": 0, "lon_deg": 180})
    tab.page.evaluate("(gateways) => globe.setGateways(gateways)", gateways)
    first = tab.page.locator("[data-gateway='0']")
    for text in ("<i>0 · outage 12:08 UTC", "<i>0 · DOWN", "<i>0"):
        expect(first).to_have_text(text)
        tab.page.evaluate("time_s += 60")
    expect(tab.page.locator("[data-gateway=far]")).to_be_hidden()
    boxes = [name.bounding_box() for name in tab.page.locator(".globe-label span:visible").all()]
    assert 2 <= len(boxes) < 12
    for index, a in enumerate(boxes):
        for b in boxes[:index]:
            assert abs(a["y"] - b["y"]) >= 15.9 or (a["x"] < CENTRE[0]) != (b["x"] < CENTRE[0])


def test_a_label_does_not_jump_back_when_the_camera_moves_during_the_first_frame(tab):
    tab.page.emulate_media(reduced_motion="reduce")
    fly_at_once = """async (time_s) => {
        await showGlobe(time_s);
        for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
        const outback = {lat_deg: -25, lon_deg: 135};
        globe.flyTo({...outback, altitude_km: 18000});
        globe.setGateways([{id: "g", name: "G", ...outback}]);
        const label = document.querySelector("[data-gateway]");
        window.places = [];
        const note = () => places.push(label.hidden ? null : label.style.translate);
        new MutationObserver(note).observe(label, {attributes: true});
    }"""
    tab.wait_for(fly_at_once, EQUINOX_NOON_S)
    expect_colour(tab, (CENTRE[0] - 15, CENTRE[1] - 15), LAND_AT_NIGHT)
    centre = "{}px {}px".format(*CENTRE)
    tab.page.wait_for_function("(centre) => places.at(-1) === centre", arg=centre)
    places = tab.page.evaluate("places")
    assert set(places[places.index(centre) :]) == {centre}


def test_mouse_and_keys_move_the_camera_without_picking(tab):
    show(tab, EQUINOX_NOON_S, 0, 0)
    tab.page.evaluate("globe.setGateways([{id: 'g', name: 'G', lat_deg: 0, lon_deg: 0}])")
    label = tab.page.locator("[data-gateway=g]")
    expect(label).to_have_css("translate", "{}px {}px".format(*CENTRE))
    label.hover()
    # The drag ends at fixed coordinates, so it starts at fixed ones too.
    tab.page.mouse.move(*CENTRE)
    expect(tab.page.locator("[data-gateway=g]:hover")).to_have_count(1)
    tab.page.mouse.down()
    tab.page.mouse.move(CENTRE[0] + 100, CENTRE[1], steps=3)
    tab.page.mouse.up()
    tab.page.wait_for_function("() => heard.length")
    (pose,) = tab.page.evaluate("heard")
    assert pose == pytest.approx({"lat_deg": 0, "lon_deg": -20, "altitude_km": 18_000}, abs=2)
    tab.page.keyboard.press("ArrowUp")
    tab.page.keyboard.press("+")
    tab.page.wait_for_function("() => heard.at(-1).lat_deg > 5 && heard.at(-1).altitude_km < 18000")


def test_without_webgl_there_is_no_globe(new_profile, parts_url):
    tab = Parts(new_profile(parts_url, args=WITHOUT_WEBGL)).open()
    tab.wait_for("() => showGlobe(0)")
    assert tab.page.evaluate("globe") is None
