"""Renaming and redesigning constellations, removing satellites, and naming them in receipts."""

from rig import Rig


async def test_a_renamed_constellation_keeps_its_orbits_settings_and_what_ifs(rig):
    await rig.call("satellite_outage", satellites=["Polar 1-01"])
    before = rig.workbench.scene
    await rig.call("edit_constellation", constellation="Polar", name="Relay")
    scene = rig.workbench.scene
    assert scene.describe_what_ifs() == ["Relay 1-01: down at all times"]
    assert scene.system.fleet.moves_as(before.system.fleet).all()
    assert (await rig.call("search_scene", query="Relay 6-11"))["satellites"]


async def test_a_redesign_gives_the_orbits_of_that_design(rig):
    await rig.call("edit_constellation", constellation="Imager", altitude_km=600, satellites=12)
    design = rig.workbench.scene.constellations[0].design.model_dump(exclude_none=True)
    fresh = Rig()
    await fresh.call("add_walker", name="New", epoch="2026-07-24", **design)
    rises = [
        [
            row["aos"]
            for row in (await r.call("find_passes", satellites=[n], hours=1))["tables"]["passes"][
                "rows"
            ]
        ]
        for r, n in ((rig, "Imager"), (fresh, "New"))
    ]
    assert (design["altitude_km"], design["ltdn_hours"]) == (600, 10.5)
    assert rises[0] == rises[1] != []


async def test_planes_keep_their_satellites_when_the_first_is_removed(rig):
    await rig.call("remove_satellite", satellite="Polar 1-01")
    lost = (await rig.call("lose_plane", constellation="Polar", plane=2))["mutation"]
    fleet = rig.workbench.scene.system.fleet
    assert {fleet.names[fleet.index_of[n]][:7] for n in lost["satellite_ids"]} == {"Polar 2"}


async def test_a_receipt_names_a_satellite_that_was_given_by_its_number(rig):
    answer = await rig.call("set_satellite_profile", satellites=[1000000062], priority=2)
    assert "Polar 2-03" in answer["message"]


async def test_a_renamed_gateway_is_updated_by_its_list_and_gets_no_twin(rig):
    await rig.call("new_scene")
    await rig.call("import_gateways", text="name,lat,lon,mask\nSG25,78.2,15.4,5\n")
    await rig.call("edit_gateway", gateway="SG25", name="Svalbard")
    await rig.call("import_gateways", text="name,lat,lon,mask\nSG25,78.2,15.4,7\n")
    assert [(each.name, each.mask_deg) for each in rig.workbench.scene.gateways] == [
        ("Svalbard", 7)
    ]
