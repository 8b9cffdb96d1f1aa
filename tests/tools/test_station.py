"""One station: its preset, names and locators, transmitters, and pointing against Skyfield."""

import csv
import io
import json
import zipfile

import numpy as np
import pytest

from rig import ISS, Rig
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.progress import Progress
from subpoint.formats.kinds import kind_of
from subpoint.gazetteer.locators import locator_centre_deg

LIGHT_KM_S = 299_792.458
REPEATER = {
    "description": "Mode V/U FM - Voice Repeater",
    "alive": True,
    "type": "Transceiver",
    "uplink_low": 145_990_000,
    "uplink_high": None,
    "downlink_low": 437_800_000,
    "downlink_high": None,
    "downlink_drift": None,
    "mode": "FM",
    "norad_cat_id": 25544,
    "status": "active",
}
TRANSMITTERS = json.dumps(
    [
        REPEATER,
        REPEATER
        | {
            "description": "SSTV",
            "downlink_low": 145_800_000,
            "uplink_low": None,
            "norad_cat_id": 25544.0,
        },
        REPEATER | {"description": "Old packet", "alive": False, "status": "inactive"},
        REPEATER | {"norad_cat_id": 27607},
        REPEATER | {"description": "Linear", "downlink_high": 437_900_000, "downlink_drift": 1000},
        REPEATER | {"description": "Broken", "downlink_low": "soon"},
    ],
    indent=1,
)


async def station(place="48.14 11.58 520 m"):
    rig = Rig()
    await rig.call("import_elements", text=ISS)
    return rig, await rig.call("new_scene", preset="station", place=place, satellites=["ISS"])


async def pointing(rig, **arguments):
    result = (await rig.workbench.call("track_pass", arguments)).result
    return (await rig.workbench.results.rows_at_hand(result, "pointing", Progress()))[0].rows()


async def exported(rig, **arguments):
    content = (await rig.workbench.call("export_pointing", arguments)).download.content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        read = {
            n: [*csv.DictReader(io.StringIO(archive.read(n).decode("utf-8-sig")))]
            for n in archive.namelist()
        }
    return [read[row["file"]] for row in read["index.csv"]]


@pytest.mark.parametrize(
    ("locator", "centre"),
    [
        # The ARRL gives FN31pr for its station W1AW, at 41.7147 N, 72.7273 W.
        ("FN31pr", (41.729167, -72.708333)),
        ("jn58", (48.5, 11)),
        ("AA00aa00", (-89.997917, -179.995833)),
        ("RR99xx", (89.979167, 179.958333)),
        ("SS00", None),
        ("FN3", None),
        ("Oslo", None),
    ],
)
def test_a_locator_is_the_centre_of_its_square(locator, centre):
    assert locator_centre_deg(locator) == centre


async def test_a_locator_serves_wherever_a_city_does(rig):
    [place] = (await rig.call("find_place", text="fn31PR"))["places"]
    assert (place["name"], place["kind"], place["lat_deg"]) == ("FN31pr", "locator", 41.729167)
    assert (await rig.call("add_gateway", place="JN58td"))["lon_deg"] == 11.625
    assert "over JN58tc" in (await rig.call("find_passes", places=["JN58tc"], hours=1))["message"]


@pytest.mark.parametrize("place", ["Munich", "JN58sd", "48.14 11.58", "48.14° N, 11.58° E"])
async def test_the_preset_keeps_the_named_satellite_and_lists_its_next_passes(place):
    rig, answer = await station(place)
    scene = rig.workbench.scene
    assert "The next pass is ISS (ZARYA)" in answer["message"]
    assert "“ISS” is ISS (ZARYA) (25544)." in answer["message"]
    assert scene.system.fleet.ids.tolist() == [25544]
    assert not scene.has_what_ifs
    [gateway] = scene.gateways
    assert (gateway.lat_deg, gateway.lon_deg) == pytest.approx((48.14, 11.58), abs=0.05)


async def test_the_preset_asks_for_what_it_lacks_and_changes_nothing(rig):
    before = rig.workbench.scene
    with pytest.raises(MissingInputError, match="Where is the station"):
        await rig.call("new_scene", preset="station")
    with pytest.raises(MissingInputError, match="no elements for “ISS”") as asked:
        await rig.call("new_scene", preset="station", place="Oslo", satellites=["ISS"])
    assert [offer.arguments for offer in asked.value.offers] == [{"group": "25544"}]
    assert rig.workbench.scene is before


async def test_a_name_with_one_clear_match_is_taken_and_said(rig, shared_data):
    await rig.call(
        "import_elements", text=(shared_data / "elements/stations-2026-07-24.tle").read_text()
    )
    for typed, meant in (
        ("iss", "ISS (ZARYA)"),
        ("Nauka", "ISS (NAUKA)"),
        ("Tiangong", "CSS (TIANHE)"),
    ):
        answer = await rig.call("find_passes", satellites=[typed], hours=1)
        assert f"“{typed}” is {meant}" in answer["message"]
    with pytest.raises(InputError, match="Nearest: PROGRESS"):
        await rig.call("find_passes", satellites=["Progress"])


async def test_transmitters_import_and_none_is_chosen_unasked():
    rig, _ = await station()
    assert kind_of(TRANSMITTERS) == "hardware"
    for _ in range(2):
        answer = await rig.call("import_hardware", text=TRANSMITTERS)
    assert (answer["imported"], len(answer["rejected"])) == (3, 1)
    assert [t.downlink_hz for t in rig.workbench.scene.transmitters] == [
        437.8e6,
        145.8e6,
        437_850_437.8,
    ]
    assert "downlink_mhz" not in (await pointing(rig))[0]
    offer = (await rig.call("track_pass"))["offers"][1]
    assert (await pointing(rig, **offer["arguments"]))[0]["downlink_mhz"] == pytest.approx(
        145.803, abs=1e-3
    )
    assert await pointing(rig, transmitter="145.800 MHz") == await pointing(rig, transmitter="sstv")
    with pytest.raises(InputError, match="ambiguous"):
        await pointing(rig, transmitter="r")
    with pytest.raises(InputError, match=r"no transmitter of ISS \(ZARYA\)"):
        await pointing(rig, transmitter="37.8")
    with pytest.raises(InputError, match=r"437\.8 MHz"):
        await pointing(rig, frequency_ghz=437.8)
    assert await pointing(rig, frequency_ghz="437.8 MHz") == await pointing(
        rig, frequency_ghz=0.4378
    )
    assert "at 0.1458 GHz" in str((await rig.call("sun_outages", dish_m=3))["insights"])
    await rig.call("import_hardware", text=json.dumps([REPEATER | {"alive": False}]))
    assert rig.workbench.scene.transmitters == ()
    with pytest.raises(InputError, match="element sets first"):
        await Rig().call("import_hardware", text=TRANSMITTERS)


@pytest.mark.parametrize("refraction", [False, True])
async def test_pointing_and_tuning_agree_with_skyfield_and_need_no_plan(refraction):
    from sky_reference import Observer, moments, seconds

    rig, _ = await station()
    await rig.call("import_hardware", text=TRANSMITTERS)
    await rig.call("edit_gateway", gateway="My station", mask_deg=0)
    given = {"transmitter": "repeater", "refraction": refraction, "step_s": 5}
    tracks, table = await exported(rig, **given), await pointing(rig, **given)
    assert len(tracks) == (await rig.call("find_passes"))["summary"]["passes"] > 3
    sky = Observer(ISS, 48.14, 11.58, 520)
    for rows in (table, *tracks):
        sight = sky.sight(moments([seconds(row.get("time") or row["time_utc"]) for row in rows]))
        elevation, azimuth, _ = sight.altaz("standard" if refraction else None)
        share = 1 - sight.frame_latlon_and_rates(sky.site)[5].km_per_s / LIGHT_KM_S
        ours = {
            key: np.array([float(row[key]) for row in rows])
            for key in rows[0]
            if key[-4:] in ("_deg", "_mhz")
        }
        across_deg = ((ours["azimuth_deg"] - azimuth.degrees + 180) % 360 - 180) * np.cos(
            elevation.radians
        )
        assert np.hypot(across_deg, ours["elevation_deg"] - elevation.degrees).max() < 0.02
        assert np.abs(ours["downlink_mhz"] - 437.8 * share).max() < 3e-6
        assert np.abs(ours["uplink_mhz"] - 145.99 / share).max() < 3e-6


async def test_the_table_and_the_files_give_the_rotator_the_same_commands():
    rig, _ = await station()
    await rig.call(
        "set_rotator",
        gateway="My station",
        azimuth_min_deg=-180,
        azimuth_max_deg=180,
        elevation_max_deg=180,
    )
    for number, track in enumerate(await exported(rig, step_s=1), 1):
        table = {
            row["time"][:19]: row
            for row in await pointing(rig, pass_number=number, step_s=1)
            if row["time"][20] == "0"
        }
        for row in track:
            assert -180 <= float(row["azimuth_deg"]) <= 180
            same = table[row["time_utc"][:19]]
            assert float(row["azimuth_deg"]) == pytest.approx(same["rotator_azimuth_deg"], abs=2e-3)
            assert float(row["elevation_deg"]) == pytest.approx(
                same["rotator_elevation_deg"], abs=2e-3
            )


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("when is the ISS next over us, and where do I point?", "Track a pass: satellites ISS"),
        ("visible passes of the ISS this week", "visible to the eye yes"),
        ("passes over JO59jw", "Find passes: places JO59jw"),
        ("sun outages of ASTRA 1N", "Find Sun outages: satellites ASTRA 1N."),
        ("sun outages within 2 degrees", "Find Sun outages: separation 2°"),
        ("set the sun avoidance angle of Munich to 3 degrees", "Munich, least sun angle 3°"),
        ("Munich must stay 10 degrees from the GEO arc", "Munich, least arc angle 10°"),
    ],
)
async def test_plain_words_reach_the_stations_tools(text, reading):
    rig, _ = await station("Munich")
    await rig.call("add_satellite", name="ASTRA 1N", altitude_km=35_786, inclination_deg=0)
    await rig.call("create_report", title="The ISS this week")
    assert reading in (await rig.call("interpret", text=text))["message"]


async def test_words_from_two_parts_of_a_name_are_no_match(rig):
    await rig.call("add_satellite", name="NOAA 21 (JPSS-2)", altitude_km=830, inclination_deg=98)
    assert "is NOAA 21" in (await rig.call("find_passes", satellites=["jpss 2"]))["message"]
    with pytest.raises(InputError, match="no satellite “NOAA 2”"):
        await rig.call("remove_satellite", satellite="NOAA 2")


async def test_the_rotators_error_does_not_depend_on_the_step():
    rig, _ = await station()
    await rig.call("set_rotator", gateway="My station", azimuth_rate_deg_s=3)
    fine, coarse = [
        [text for text in answer["insights"] if text.startswith("Rotator")]
        for answer in [await rig.call("track_pass", pass_number=2, step_s=s) for s in (1, 60)]
    ]
    assert fine == coarse != []
