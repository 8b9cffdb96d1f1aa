"""Lists of targets, and tables of payloads and power systems, as people save them."""

import json

import pytest

from imaging_rig import START_S
from subpoint.core.errors import InputError, LimitError, MissingInputError
from subpoint.formats.intake import Incoming
from subpoint.formats.kinds import kind_of
from subpoint.scene.imaging import ImagingTarget
from subpoint.tools.files import call_for, could_be_either

EXPECTED = [
    ImagingTarget("Oslo", 59.9, 10.75, 0, 2.5, 90, START_S, START_S + 43_200, "SAR"),
    ImagingTarget("Lima", -12.05, -77.0),
]
FEATURES = [
    {"type": "Feature", "geometry": {"type": "Point", "coordinates": place}, "properties": own}
    for place, own in (
        (
            [10.75, 59.9],
            {"name": "Oslo", "weight": 2.5, "duration_s": 90, "sensor": "SAR"}
            | {"earliest": "2026-07-24T12:00:00Z", "latest": "2026-07-25T00:00:00Z"},
        ),
        ([-77.0, -12.05], {"name": "Lima", "weight": None}),
    )
]
LISTS = {
    "plain": "name,lat_deg,lon_deg,weight,duration_s,earliest,latest,sensor\n"
    "Oslo,59.9,10.75,2.5,90,2026-07-24T12:00:00Z,2026-07-25T00:00:00Z,SAR\nLima,-12.05,-77,,,,,\n",
    "european": "Imaging requests\r\n\r\nTarget;Latitude;Longitude;Weight;Duration (min);"
    "Earliest (CEST);Deadline (UTC);Sensor type\r\n"
    "Oslo;59,9;10,75;2,5;1,5;24.07.2026 14:00;24.07.2026;SAR\r\nLima;12°3'S;77 W;-;;;;any\r\n",
    "geojson": json.dumps({"type": "FeatureCollection", "features": FEATURES}),
}


@pytest.mark.parametrize("text", LISTS.values(), ids=LISTS)
async def test_a_list_reads_alike_however_it_is_saved_and_again_once_exported(rig, text):
    assert kind_of(text) == "targets"
    for _ in range(2):
        answer = await rig.call("import_targets", text=text)
        assert (answer["imported"], answer["rejected"], answer["warnings"]) == (2, [], [])
        assert [*rig.workbench.scene.targets.rows()] == EXPECTED
        text = (await rig.call("list_targets"))["text"]


async def test_bad_rows_are_named_and_namesakes_are_kept_apart(rig):
    text = (
        "name,lat,lon,weight,earliest,latest\nA,1,2\nA,1,2\nA,3,4\nB,95,200\nC,1,2,-1\n"
        "D,1,2,1,2026-07-25T00:00Z,2026-07-24T00:00Z\nA (2),5,6\n"
    )
    answer = await rig.call("import_targets", text=text)
    assert rig.workbench.scene.targets.name == ("A", "A (3)", "A (2)")
    reasons = {row["line"]: row["reason"] for row in answer["rejected"]}
    for line, cause in ((5, "latitude"), (6, "weight"), (7, "latest time")):
        assert cause in reasons.pop(line)
    assert not reasons


async def test_a_priority_is_asked_about(rig):
    text = "name,lat,lon,Priority\nA,1,2,3\n"
    with pytest.raises(MissingInputError, match="higher “Priority”") as asked:
        await rig.call("import_targets", text=text)
    for offer, weight in zip(asked.value.offers, (3, 1), strict=True):
        await rig.call("import_targets", **offer.arguments)
        assert rig.workbench.scene.targets.weight == (weight,)


async def test_too_many_targets_or_another_kind_of_file_change_nothing(rig):
    before = rig.workbench.scene
    with pytest.raises(LimitError, match="20,000"):
        await rig.call("import_targets", text="name,lat,lon\n" + "T,1,2\n" * 20_001)
    with pytest.raises(InputError, match="Import hardware"):
        await rig.call("import_targets", text="satellite,battery_wh\nImager,50\n")
    assert rig.workbench.scene is before


@pytest.mark.parametrize(
    ("name", "header", "tool"),
    [
        ("list.csv", "name,lat,lon", None),
        ("list.csv", "name,lat,lon,weight", None),
        ("list.csv", "name,lat,lon,mask", "import_gateways"),
        ("list.csv", "station,lat,lon", "import_gateways"),
        ("list.csv", "name,lat,lon,sensor", "import_targets"),
        ("our-stations.csv", "name,lat,lon", "import_gateways"),
        ("targets-july.csv", "name,lat,lon", "import_targets"),
    ],
)
def test_a_dropped_list_is_asked_about_unless_it_says_what_it_is(name, header, tool):
    text = f"{header}\nOslo,59.9,10.7\n"
    file = Incoming(name, kind_of(text), text)
    assert (None if could_be_either(file) else call_for(file)[0]) == tool


async def test_a_table_gives_payloads_and_power_systems_in_its_own_units(rig):
    text = (
        "Satellite;Slew rate (deg/s);Slew power (W);Swath (m);Battery (kWh);Max DoD (%);"
        "Storage (MB)\nPolar;0,8;12;7500;0,25;30;500\nNobody;1;1;1;1;1;1\n"
    )
    assert kind_of(text) == "hardware"
    answer = await rig.call("import_hardware", text=text)
    assert (answer["imported"], [row["line"] for row in answer["rejected"]]) == (1, [3])
    profile = rig.workbench.scene.constellations[1].profile
    assert (profile.payload.slew_deg_s, profile.payload.swath_km, profile.storage_gb) == (
        0.8,
        7.5,
        0.5,
    )
    power = profile.power
    assert (power.slew_w, power.battery_wh, power.max_discharge_percent) == (12, 250, 30)
