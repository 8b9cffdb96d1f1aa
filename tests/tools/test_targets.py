"""Imaging targets, as the tools keep them."""

import pytest

from subpoint.core.errors import InputError


async def test_targets_are_removed_by_name_or_all_at_once_and_a_slip_removes_none(rig):
    await rig.call("new_scene")
    for lon_deg, name in enumerate(["Etna", "Tromsø", "Hekla", "Fuji"]):
        await rig.call("add_target", name=name, lat_deg=40, lon_deg=lon_deg)
    with pytest.raises(InputError, match="Hekla"):
        await rig.call("remove_targets", targets=["Etna", "Heklla"])

    removed = await rig.call("remove_targets", targets=["etna", "Etna", "TROMSØ"])
    assert removed["message"] == "Removed 2 targets."
    assert sorted(rig.workbench.scene.targets.name) == ["Fuji", "Hekla"]

    assert (await rig.call("remove_targets", targets="All"))["message"] == "Removed 2 targets."
    assert not rig.workbench.scene.targets
    await rig.call("undo")
    assert sorted(rig.workbench.scene.targets.name) == ["Fuji", "Hekla"]
