"""Element sets as other programs write them."""

import json

import pytest

from formats.desk import drop, rig_with, sample

FLEET = sample("fleet.tle").splitlines()
PRELAUNCH = sample("elements-prelaunch.tle").splitlines()


def numbers_of(rig):
    fleet = rig.workbench.scene.system.fleet
    return dict(zip(fleet.names, fleet.ids.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (sample("elements-satnogs-db.json"), ("DEMO-A", "DEMO-C")),
        (sample("elements-omm-root.xml"), ("DEMO-A",)),
        (sample("elements-sizes-in-name.tle"), ("DEMO-A", "Demo C Rk")),
        ("\n".join(["Lacrosse 5 Rk 2 18.0  4.5  0.0  2.7 v", *FLEET[1:3]]), ("Lacrosse 5 Rk 2",)),
        (json.dumps({"name": "A", "tle": {"line1": FLEET[1], "line2": FLEET[2]}}), ("A",)),
        (json.dumps([{"tle": FLEET[:3]}]), ("DEMO-A",)),
        (json.dumps({"name": "A", "tle": "\r\n".join(FLEET[1:3])}), ("A",)),
        (f"tle0,tle1,tle2\n0 A,{FLEET[1]},{FLEET[2]}", ("A",)),
        (f"[Satellite]\nNAME=A\nTLE1={FLEET[1]}\nTLE2={FLEET[2]}\n", ("A",)),
    ],
    ids=lambda _: "",
)
async def test_each_form_gives_the_names_and_the_orbits_of_the_plain_file(text, names):
    plain = (await rig_with("\n".join(FLEET))).workbench.scene.system.fleet
    fleet = (await rig_with(text)).workbench.scene.system.fleet
    assert fleet.names == names
    assert plain.moves_as(fleet).all()


async def test_unread_keys_are_named_and_only_foreign_ones_warn():
    text = sample("elements-omm-root.xml").replace("<data>", "<data><MASS>4</MASS>")
    answer = await drop(await rig_with(), text)
    assert answer["warnings"] == ["Not read: “MASS”."]
    assert {"ORIGINATOR", "REV_AT_EPOCH"} < set(answer["unread"])


async def test_satellites_with_one_stand_in_number_stay_apart_from_import_to_import():
    rig = await rig_with("\n".join(PRELAUNCH[:6]))
    answer = await drop(rig, "\n".join(PRELAUNCH[6:]))
    assert "PATHFINDER-3 is 330002" in answer["warnings"][0]
    numbers = numbers_of(rig)
    assert numbers == {"PATHFINDER-1": 99999, "PATHFINDER-2": 330001, "PATHFINDER-3": 330002}
    assert rig.workbench.scene.system.fleet.rows["mean_anomaly_deg"].tolist() == [0, 120, 240]
    newer = "\n".join(PRELAUNCH[3:]).replace("26205.25", "26205.34")
    assert (await rig.call("update_fleet", text=newer))["updated"] == 2
    assert numbers_of(rig) == numbers


@pytest.mark.parametrize("number", ["99999", "70001"])
async def test_one_number_in_three_places_at_once_is_three_satellites(number):
    rig = await rig_with("\n".join(PRELAUNCH).replace("99999", number))
    assert len(numbers_of(rig)) == 3


async def test_a_renamed_object_is_still_one():
    older = "\n".join(["OBJECT A", *FLEET[1:3]]).replace("26205.25", "26204.35")
    rig = await rig_with()
    answer = await drop(rig, "\n".join([*FLEET[:3], older]))
    assert (numbers_of(rig), answer["warnings"]) == ({"DEMO-A": 90001}, [])


async def test_a_name_that_is_taken_for_a_sentence_is_pointed_out():
    answer = await drop(await rig_with(), "\n".join(["Demo of the new bus no. 1", *FLEET[1:3]]))
    assert "named by its number" in answer["warnings"][0]
