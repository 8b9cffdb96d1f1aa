"""Values as people type them, by a command and by a call alike."""

import pytest

from rig import ISS
from subpoint.core.errors import InputError
from subpoint.tools.caller import Caller
from subpoint.tools.commands import read_typed
from subpoint.tools.registry import TOOLS

NEEDED = {
    "add_satellite": {"name": "S", "altitude_km": 500},
    "add_gateway": {"name": "G", "lat_deg": 0, "lon_deg": 0},
    "add_walker": {"name": "W", "altitude_km": 500, "satellites": 1, "planes": 1},
    "set_satellite_profile": {"satellites": ["Imager"]},
}


def read(tool, field, typed):
    arguments = NEEDED.get(tool, {}) | read_typed(TOOLS[tool], {field: typed})
    return getattr(TOOLS[tool].parse(arguments), field)


@pytest.mark.parametrize(
    ("tool", "field", "typed", "value"),
    [
        ("add_satellite", "ltan_hours", "10:30", 10.5),
        ("add_satellite", "altitude_km", "35,786", 35_786),
        ("add_satellite", "altitude_km", "35 786 km", 35_786),
        ("add_satellite", "altitude_km", "20.200,5", 20_200.5),
        ("add_satellite", "altitude_km", "550,5", 550.5),
        ("add_satellite", "altitude_km", "550,000 m", 550),
        ("add_walker", "satellites", "1,584", 1584),
        ("add_gateway", "lat_deg", "59.9 N", 59.9),
        ("add_gateway", "lat_deg", "59,913", 59.913),
        ("add_gateway", "lat_deg", "33°09'S", -33.15),
        ("add_gateway", "lon_deg", "W 70 30", -70.5),
        ("add_gateway", "lon_deg", "−70 30", -70.5),
        ("add_gateway", "mask_deg", "7.5°", 7.5),
        ("coverage", "min_lat_deg", "60 S", -60),
        ("data_budget", "overhead_percent", "10%", 10),
        ("find_passes", "hours", "90 min", 1.5),
        ("find_passes", "hours", "90m", 1.5),
        ("plan_contacts", "daily_need_min", "1h 30m", 90),
        ("plan_contacts", "setup_s", "0:01:30", 90),
        ("set_satellite_profile", "storage_gb", "1e3", 1000),
    ],
)
def test_a_number(tool, field, typed, value):
    assert read(tool, field, typed) == value
    assert getattr(TOOLS[tool].parse(NEEDED.get(tool, {}) | {field: typed}), field) == value


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("500,600,700", (500, 600, 700)),
        ("35,786", (35_786,)),
        ("550 km, 20,200 km", (550, 20_200)),
        ("550,5; 600", (550.5, 600)),
        ("500 to 700 by 100", (500, 600, 700)),
    ],
)
def test_a_list_of_numbers(typed, values):
    assert read("sweep", "altitudes_km", typed) == values


@pytest.mark.parametrize(
    ("tool", "field", "typed", "words"),
    [
        ("add_gateway", "height_m", "1,200", "could be 1200 or 1.200"),
        ("plan_contacts", "daily_need_min", "1:30", "could be 1 h 30 min or 1 min 30 s"),
        ("add_gateway", "lat_deg", "10.7 E", "swapped"),
        ("add_satellite", "altitude_km", "90 min", "must be in km"),
        ("add_satellite", "altitude_km", "high", "must be a number, not “high”"),
        ("plan_contacts", "objective", "best", "must be contact_time"),
    ],
)
def test_what_is_unclear_is_asked(tool, field, typed, words):
    with pytest.raises(InputError, match=f"^{field}: .*{words}"):
        read(tool, field, typed)


def test_two_times_of_day_are_one_span_in_every_tool(rig):
    spans = [(t, f) for t in TOOLS.values() for f in t.fields if f.ends]
    assert len(spans) > 10
    for tool, end in spans:
        needed = {f.name: "1" for f in tool.fields if f.required or f.name == "gateway"}
        read = tool.parse(
            needed | {end.ends: "11:00", end.name: "13:00"}, clock=rig.workbench.clock
        )
        times = [f"{getattr(read, name):%d %H}" for name in (end.ends, end.name)]
        assert times == ["24 11", "24 13"], tool.name


async def test_a_name_that_is_another_gateways_id_is_asked_about(rig):
    await rig.call("edit_gateway", gateway="Troll", name="Queen Maud")
    await rig.call("add_gateway", name="Troll", lat_deg=1, lon_deg=2)
    with pytest.raises(InputError, match=r"id of Queen Maud.*id:troll.*name:troll"):
        await rig.call("gateway_outage", gateway="troll")
    for hours, typed in enumerate(("id:troll", "name:troll", "Troll"), 1):
        await rig.call("gateway_outage", gateway=typed, hours=hours)
    await rig.workbench.call("gateway_outage", {"gateway": "troll"}, Caller(by_id=True))
    down = [each.gateway for each in rig.workbench.scene.mutations]
    assert down == ["troll", "troll-1", "troll-1", "troll"]


async def test_a_name_that_is_another_satellites_number_is_asked_about(rig):
    await rig.call("import_elements", text=ISS)
    await rig.call("add_satellite", name="25544", altitude_km=500)
    with pytest.raises(InputError, match="id of ISS"):
        await rig.call("satellite_outage", satellites=["25544"])
    ids = [
        (await rig.call("satellite_outage", satellites=[typed]))["mutation"]["satellite_ids"]
        for typed in ("id:25544", "name:25544")
    ]
    assert ids[0] == [25544] and ids[1] != [25544]


async def test_a_name_that_is_another_reports_id_is_asked_about(rig):
    first = (await rig.call("create_report", title="First"))["id"]
    await rig.call("create_report", title=first)
    with pytest.raises(InputError, match="id of “First”"):
        await rig.call("delete_artifact", artifact=first)
    await rig.call("delete_artifact", artifact=f"name:{first}")
    assert [each["name"] for each in (await rig.call("search_library"))["artifacts"]] == ["First"]
