"""No climate is guessed, and one step fills it from the ITU's maps."""

import io
import math
import zipfile
from importlib.util import find_spec

import pytest

from made_wheel import made_wheel
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.progress import Progress
from subpoint.radio.itur_wheel import maps_by_ranges, maps_in

KA = {"altitude_km": 550, "elevations_deg": [10], "example": "Ka"}
# From itur 0.4.0, at 26.05° N, 50.5° E.
BAHRAIN = {
    "rain_rate_mm_h": 15.0198,
    "rain_height_km": 3.6869,
    "vapour_density_g_m3": 27.7405,
    "total_vapour_kg_m2": 39.8682,
    "cloud_liquid_kg_m2": 0.71,
    "wet_refractivity_n": 89.5759,
    "temperature_k": 300.2291,
}


async def at_bahrain(rig):
    await rig.call("new_scene")
    await rig.call("add_gateway", name="Bahrain", lat_deg=26.05, lon_deg=50.5, baseline=True)


async def test_without_a_climate_the_sky_is_clear_and_an_availability_is_refused(rig):
    await at_bahrain(rig)
    clear = await rig.call("link_budget", **KA)
    assert "under a clear sky" in clear["message"]
    assert "availability" not in clear["message"]
    assert clear["tables"]["sites"]["rows"][0]["availability_percent"] is None
    # This is itur 0.4.0's gas for the reference atmosphere.
    assert clear["summary"]["atmosphere_db"] == pytest.approx(1.68, abs=0.01)
    with pytest.raises(MissingInputError, match="Bahrain has no climate") as asked:
        await rig.call("link_budget", availability_percent=99.9, **KA)
    assert asked.value.offers[0].tool == "fill_climate"
    with pytest.raises(MissingInputError, match="rain height"):
        await rig.call("link_budget", rain_rate_mm_h=15, **KA)
    rain = await rig.call("link_budget", rain_rate_mm_h=15, rain_height_km=3.7, **KA)
    assert "without cloud or scintillation" in rain["message"]

    await rig.call("set_gateway_climate", gateway="Bahrain", **BAHRAIN)
    mapped = await rig.call("link_budget", **KA)
    assert "at 99.9% availability" in mapped["message"]
    assert mapped["summary"]["atmosphere_db"] == pytest.approx(25.3, abs=0.5)
    assert "availability" not in (await rig.call("link_budget", **KA, frequency_ghz=72))["message"]


@pytest.mark.skipif(not find_spec("itur"), reason="The extra itur is not installed.")
async def test_the_installed_maps_give_iturs_values(rig):
    await at_bahrain(rig)
    assert (await rig.call("fill_climate"))["climates"]["Bahrain"] == pytest.approx(BAHRAIN)


async def test_filling_interpolates_scales_vapour_to_the_height_and_keeps_what_is_stated(rig):
    await rig.call("add_gateway", name="High", lat_deg=-20.3, lon_deg=-70.1, height_m=3000)
    await rig.call("set_gateway_climate", gateway="High", temperature_k=270)
    rig.workbench.climate_maps = maps_in(io.BytesIO(made_wheel()))
    expected = {
        "rain_rate_mm_h": 50 - 20.3 / 4,
        "rain_height_km": 3.36 - 0.203,
        "vapour_density_g_m3": (20 - 2.03) / math.e,
        "total_vapour_kg_m2": (50 - 2.03) / math.e,
        "cloud_liquid_kg_m2": 2 - 0.203 + 2.899,
        "wet_refractivity_n": 100 - 10.15,
        "temperature_k": 270,
    }
    assert (await rig.call("fill_climate"))["climates"] == {"High": pytest.approx(expected, 1e-4)}
    assert (await rig.call("fill_climate"))["message"].startswith("Nothing")
    await rig.call("edit_gateway", gateway="High", lat_deg=-20.4)
    assert rig.workbench.scene.gateways[-1].climate
    moved = await rig.call("edit_gateway", gateway="High", lat_deg=10)
    assert rig.workbench.scene.gateways[-1].climate is None
    assert moved["offers"][0]["tool"] == "fill_climate"


@pytest.mark.parametrize("takes_ranges", [True, False])
async def test_only_the_maps_are_fetched_from_a_server_that_takes_ranges(takes_ranges):
    wheel, fetched = made_wheel(), []

    async def read(start, end):
        fetched.append(wheel[start:end] if takes_ranges else wheel)
        return fetched[-1]

    assert await maps_by_ranges(read, len(wheel), Progress()) == maps_in(io.BytesIO(wheel))
    assert sum(map(len, fetched)) <= len(wheel) - 1_500_000 * takes_ranges


async def test_a_cut_or_foreign_wheel_or_a_damaged_map_is_refused(rig):
    other = io.BytesIO()
    with zipfile.ZipFile(other, "w") as archive:
        archive.writestr("numpy/__init__.py", "")
    for wheel in (io.BytesIO(made_wheel()[:100_000]), other):
        with pytest.raises(InputError, match=r"itur-0\.4\.0"):
            maps_in(wheel)
    await at_bahrain(rig)
    maps = maps_in(io.BytesIO(made_wheel()))
    rig.workbench.climate_maps = dict.fromkeys(maps, maps["itur/data/836/v6_v_1.npz"])
    with pytest.raises(InputError, match="damaged"):
        await rig.call("fill_climate")
