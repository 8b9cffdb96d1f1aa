"""Gain patterns in tables of hardware."""

import pytest

from subpoint.scene.lookup import find_profile


def table_with(*patterns):
    rows = [f'Imager,{band},"{pattern}"' for band, pattern in zip("XS", patterns, strict=False)]
    return "\n".join(["satellite,band,tx_gain_pattern", *rows])


@pytest.mark.parametrize(
    "written",
    [
        "0:-2; 60:6.5",
        "0:-2|60:6.5;",
        "0: -2, 60: 6.5",
        "0:-2 60:6.5",
        "0°: −2 dBi; 60 deg: 6,5 dBi",
    ],
)
async def test_a_gain_pattern_is_read_however_its_points_are_parted(rig, written):
    await rig.call("import_hardware", text=table_with(written))
    radios = {radio.band: radio for radio in find_profile(rig.workbench.scene, "Imager").radios}
    assert radios["X"].hardware.tx_gain_pattern == ((0, -2), (60, 6.5))


@pytest.mark.parametrize(
    ("written", "reason"),
    [("0:-2; 60", "is not like 0:-2; 60:6"), ("0:-2; 60:6 km", "dBi"), ("0:-2; 200:6", "180")],
)
async def test_a_faulty_gain_pattern_rejects_only_its_own_row(rig, written, reason):
    answer = await rig.call("import_hardware", text=table_with("0:-2; 60:6", written))
    [rejected] = answer["rejected"]
    assert rejected["line"] == 3 and reason in rejected["reason"]
