"""Taking a radio from a satellite, and a band from a gateway's antennas."""

import pytest

from subpoint.core.errors import InputError
from subpoint.scene.links import pairings
from subpoint.scene.lookup import find_profile


async def test_removing_a_radio_leaves_the_other_bands_and_can_be_repeated(rig):
    await rig.call("set_satellite_profile", satellites="Imager", radios=["X 100", "S 2"])
    removed = await rig.call("set_radio", satellites="Imager", band="X", remove=True)
    assert removed["message"] == "Removed the X band radio of Imager."
    assert [radio.band for radio in find_profile(rig.workbench.scene, "Imager").radios] == ["S"]
    again = await rig.call("set_radio", satellites="Imager", band="X", remove=True)
    assert again["message"] == "Nothing changed in the radios of Imager."


async def test_removing_a_band_from_one_antenna_leaves_it_on_the_other(rig):
    await rig.call("new_scene")
    await rig.call("add_gateway", name="Hill", lat_deg=47, lon_deg=15, antennas=2, baseline=True)
    for band, antenna in (("S", 1), ("S", 2), ("X", 1), ("X", 2)):
        await rig.call("set_antenna", gateway="Hill", band=band, antenna=antenna, dish_m=5)

    def bands(antenna):
        [hill] = rig.workbench.scene.gateways
        return sorted(dish.band for dish in hill.dishes if dish.antenna == antenna)

    removed = await rig.call("set_antenna", gateway="Hill", band="X", antenna=2, remove=True)
    assert removed["message"] == "Removed the X band of antenna 2 at Hill."
    assert (bands(1), bands(2)) == (["S", "X"], ["S"])
    await rig.call("set_antenna", gateway="Hill", band="X", remove=True)
    assert (bands(1), bands(2)) == (["S"], ["S"])
    idle = await rig.call("set_antenna", gateway="Hill", band="S", antenna=2, remove=True)
    assert idle["warnings"] == ["Without a band, and so unused until described: Hill antenna 2."]


async def test_a_band_that_is_listed_for_a_gateway_is_removed_with_its_dish(rig):
    await rig.call("new_scene")
    await rig.call("add_gateway", name="Hill", lat_deg=47, lon_deg=15, antennas=2, baseline=True)
    await rig.call("set_gateway_terms", gateway="Hill", bands=["S 2", "X 300", "Ka 900"])
    await rig.call("set_antenna", gateway="Hill", band="X", antenna=1, dish_m=5)

    def working():
        [hill] = rig.workbench.scene.gateways
        return {pairing.name for antenna in (1, 2) for pairing in pairings((), hill, antenna)}

    await rig.call("set_antenna", gateway="Hill", band="X", antenna=1, remove=True)
    assert working() == {"S", "Ka"}
    with pytest.raises(InputError, match="Remove it from all"):
        await rig.call("set_antenna", gateway="Hill", band="Ka", antenna=2, remove=True)
    await rig.call("set_antenna", gateway="Hill", band="Ka", remove=True)
    assert working() == {"S"}
    last = await rig.call("set_antenna", gateway="Hill", band="S", remove=True)
    assert "any band works there" in last["warnings"][0]
