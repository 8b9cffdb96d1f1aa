"""Files from their bytes, or from a script's string, to the scene."""

import json

import pytest

from formats.desk import drop, rig_with
from rig import ISS, Rig
from subpoint.core.errors import InputError
from subpoint.notes.entries import read_entries
from subpoint.tools.files import constellation_name

SITE = "name,lat,lon\nTromsø,69.66,18.94\n"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("utf-16", "latin-1"),
        ("utf-16-le", "latin-1"),
        ("utf-16-be", "cp1252"),
        ("utf-8-sig", "cp1252"),
        ("utf-16", "utf-8"),
    ],
)
async def test_a_wrongly_decoded_string_is_refused_with_its_cause(rig, written, read):
    for tool, text in (("import_elements", ISS), ("import_gateways", SITE)):
        with pytest.raises(InputError, match="wrong encoding"):
            await rig.call(tool, text=text.encode(written).decode(read, "replace"))


async def test_a_string_may_keep_its_byte_order_mark():
    rig = await rig_with()
    await rig.call("import_gateways", text=SITE.encode("utf-8-sig").decode())
    assert rig.workbench.scene.gateways[0].name == "Tromsø"


async def test_letters_that_were_lost_before_the_import_get_a_warning():
    rig = await rig_with()
    answer = await rig.call("import_gateways", text=SITE.encode("cp1252").decode(errors="replace"))
    assert rig.workbench.scene.gateways[0].lat_deg == 69.66
    assert "Letters were lost" in answer["warnings"][0]


async def test_a_second_list_sets_what_it_states_even_to_a_default_and_keeps_the_rest():
    rig = await rig_with()
    await drop(rig, b"name,lat,lon,mask,antennas,height,provider\nA,10,20,5,3,400,P")
    await drop(rig, b"name,lat,lon,mask,antennas\nA,10,20,10,1")
    (site,) = rig.workbench.scene.gateways
    assert (site.mask_deg, site.antennas, site.height_m, site.provider) == (10, 1, 400, "P")


async def test_a_row_of_totals_is_not_taken_for_swapped_coordinates():
    answer = await drop(Rig(), b"name,lat,lon\nA,78,15\nB,69,18\nTotal,147,33")
    assert (answer["imported"], answer["rejected"]) == (2, [])
    assert answer["warnings"] == ["The last row, “Total”, is no site and was left out."]


async def test_a_set_that_fails_at_its_own_epoch_is_named(shared_data):
    data = (shared_data / "elements/spacetrack-3le-alpha5-2022-01.txt").read_bytes()
    answer = await drop(await rig_with(), data)
    assert answer["imported"] == answer["far_from_clock"] == 23_939
    (warning,) = answer["warnings"]
    assert "fails at the epoch" in warning
    assert "(50463)" in warning


async def test_the_same_objects_as_tle_and_as_omm_give_the_same_passes(shared_data):
    found = []
    for extension in ("tle", "json"):
        rig = await rig_with()
        await drop(rig, SITE.encode())
        path = shared_data / f"omm/celestrak-iridium-NEXT-2026-04.{extension}"
        await drop(rig, path.read_bytes())
        result = await rig.call("find_passes", start="2026-04-28", hours=3)
        rows = (await rig.call("read_table", result=result["id"], limit=1000))["rows"]
        found.append({(row["satellite_id"], row["aos"][:15]): row["duration_s"] for row in rows})
    assert len(found[0]) > 50
    assert found[0] == pytest.approx(found[1], abs=0.2)


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: f"```json\n{text}\n```\n",
        lambda text: f"// From Monday\n{text}",
        lambda text: text.removesuffix("\n}") + ", // the end\n}",
        lambda text: text.replace('"version": 1', '"version": 1.0'),
        lambda text: text.replace('"version": 1', '"version": "1"'),
    ],
)
async def test_a_retyped_scenario_file_gives_the_same_scene(retype):
    first, second = Rig(), await rig_with()
    await first.call("add_gateway", name="a // b, }", lat_deg=1, lon_deg=2)
    text = json.dumps(json.loads((await first.call("export_scenario"))["text"]), indent=1)
    added = await drop(second, retype(text).encode("utf-16"))
    await second.call("load_scenario", name=added["id"])
    assert second.workbench.scene.hash == first.workbench.scene.hash


async def test_half_a_character_in_a_scenario_file_is_refused_and_a_whole_one_is_not():
    rig = Rig()
    await rig.call("import_elements", text=ISS)
    text = (await rig.call("export_scenario"))["text"]
    await rig.call("import_scenario", text=text.replace("ZARYA", r"\ud83d\ude80"))
    with pytest.raises(InputError, match="half of a surrogate pair"):
        await rig.call("import_scenario", text=text.replace("ZARYA", r"\ud83d"))


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_notes_are_read_with_any_line_ends(line_end):
    entries = read_entries("a.md", line_end.join(["# Sites", "- One", "- Two"]))
    assert [(each.heading, each.text) for each in entries] == [("Sites", "One"), ("Sites", "Two")]


@pytest.mark.parametrize(
    ("filename", "name"),
    [("starlink-2026-07-24 (1).tle", "Starlink"), ("history-58214-2024-05.csv", "History-58214")],
)
def test_a_constellation_is_named_after_its_file_without_the_date(filename, name):
    assert constellation_name(filename) == name
