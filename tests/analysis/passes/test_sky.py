"""Visible passes, Sun outages and angles to keep clear, against Skyfield at every second."""

import numpy as np
import pytest

from rig import ISS, NOON, Rig
from sky_reference import ASTRA, Observer, moments, planets, runs, seconds
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.progress import Progress
from subpoint.geometry.conditions import parts_where
from subpoint.geometry.partial_passes import Parts
from subpoint.geometry.sky import GEOSTATIONARY_RADIUS_KM, arc_angle_deg
from subpoint.motion.frames import geodetic_to_ecef_km
from subpoint.radio.sun_noise import beam_of, quiet_sun_flux_sfu, sun_noise_k

MUNICH = 48.14, 11.58


async def station(tle=ISS, place=MUNICH, **more):
    rig = Rig()
    await rig.call("new_scene")
    await rig.call("import_elements", text=tle)
    await rig.call("add_gateway", name="Home", lat_deg=place[0], lon_deg=place[1], baseline=True)
    await rig.call("edit_gateway", gateway="Home", **more)
    return rig


async def rows(rig, tool, table, **arguments):
    result = (await rig.workbench.call(tool, arguments)).result
    found, _ = await rig.workbench.results.rows_at_hand(result, table, Progress())
    return found.rows()


def every_second(passes):
    return np.concatenate(
        [np.arange(np.ceil(seconds(p["aos"])), seconds(p["los"])) for p in passes]
    )


def assert_same_spans(found, edges, expected, tolerance_s):
    assert len(found) == len(expected) > 0
    spans = [[seconds(row[edge]) for edge in edges] for row in found]
    assert np.abs(np.array(spans) - expected).max() < tolerance_s


async def test_the_briefest_part_is_found_and_spans_keep_their_own_parts():
    def margin(row, time_s):
        return 0.02 - np.abs(time_s % 1000 - 333.3 - row)

    spans = Parts(np.arange(2), np.array([0.0, 334.3]), np.array([1500.0, 900]))
    parts = await parts_where(margin, spans, np.ones(2), 0.01, Progress())
    assert parts.row.tolist() == [0, 0, 1]
    assert parts.start_s == pytest.approx([333.28, 1333.28, 334.3])
    assert parts.end_s == pytest.approx([333.32, 1333.32, 334.32])


@pytest.mark.parametrize("place", [MUNICH, (-33.9, 18.4), (40.4, -3.7)])
async def test_visible_passes_and_daylight_agree_with_skyfield(place):
    rig, sky = await station(place=place), Observer(ISS, *place)
    passes = await rows(rig, "find_passes", "passes", hours=336)
    times_s = every_second(passes)
    time = moments(times_s)
    is_seen = sky.satellite.at(time).is_sunlit(planets()) & (sky.sun(time).altaz()[0].degrees < -6)
    visible = await rows(rig, "find_passes", "passes", hours=336, visible=True)
    assert_same_spans(visible, ("visible_from", "visible_until"), runs(times_s, is_seen), 1.5)
    sun_deg = sky.sun(moments([seconds(p["peak"]) for p in passes])).altaz()[0].degrees
    assert [p["day_or_night"] for p in passes] == [
        "day" if d > -0.8333 else "night" for d in sun_deg
    ]


async def test_the_previous_pass_is_the_last_to_have_set():
    rig = await station()
    earlier = await rows(rig, "find_passes", "passes", start="-24h")
    [previous] = await rows(rig, "find_passes", "previous", previous=True)
    assert seconds(previous["aos"]) == pytest.approx(seconds(earlier[-1]["aos"]), abs=0.11)
    during = {"start": earlier[-1]["peak"], "previous": True}
    assert (await rows(rig, "find_passes", "previous", **during))[0]["aos"] < earlier[-1]["aos"]
    assert (await rig.call("find_passes", **during))["message"].startswith(
        "The previous pass was ISS"
    )


async def test_low_orbit_outages_miss_none_and_a_sun_limit_takes_just_those_from_passes():
    rig, sky = await station(), Observer(ISS, *MUNICH)
    window = {"hours": 720}
    passes = await rows(rig, "find_passes", "passes", **window)
    times_s = every_second(passes)
    angle_deg = sky.sun_angle_deg(times_s)
    outages = await rows(rig, "sun_outages", "outages", separation_deg=8, **window)
    assert_same_spans(outages, ("start", "end"), runs(times_s, angle_deg < 8), 1.1)
    for outage in outages:
        fine_s = np.linspace(seconds(outage["start"]), seconds(outage["end"]), 400)
        assert outage["min_separation_deg"] == pytest.approx(
            sky.sun_angle_deg(fine_s).min(), abs=0.02
        )
    await rig.call("edit_gateway", gateway="Home", min_sun_angle_deg=8)
    kept = await rows(rig, "find_passes", "passes", **window)
    assert_same_spans(kept, ("aos", "los"), runs(times_s, angle_deg >= 8), 1.1)
    assert await rows(rig, "sun_outages", "outages", separation_deg=8, **window) == outages


async def test_a_year_of_geostationary_outages_follows_the_dish_and_agrees_with_skyfield():
    rig, sky = await station(ASTRA), Observer(ASTRA, *MUNICH)
    with pytest.raises(MissingInputError, match="Nothing states the beam of Home"):
        await rig.call("sun_outages")
    await rig.call("set_antenna", gateway="Home", band="Ku", dish_m=1.2, noise_temperature_k=120)
    outages = await rows(rig, "sun_outages", "outages", hours=8760)
    limit_deg = 70 * 0.0249827 / 1.2 / 2 + 0.267
    minutes_s = NOON.timestamp() + np.arange(0, 365 * 86_400, 1800.0)
    near_s = minutes_s[sky.sun_angle_deg(minutes_s) < 5]
    coarse_s = np.unique(near_s[:, None] + np.arange(-900, 900, 60))
    close_s = coarse_s[sky.sun_angle_deg(coarse_s) < limit_deg + 0.2]
    times_s = np.unique(close_s[:, None] + np.arange(-30, 31))
    expected = runs(times_s, sky.sun_angle_deg(times_s) < limit_deg)
    assert_same_spans(outages, ("start", "end"), expected, 2)
    assert {row["start"][5:7] for row in outages} <= {"10", "02", "03"}
    assert 9 < max(row["noise_rise_db"] for row in outages) < 11


async def test_a_satellite_that_is_kept_on_station_has_its_outages_at_one_time_of_day():
    rig = await station(ASTRA)
    adrift = await rig.call("sun_outages", separation_deg=1, hours=8760)
    assert "left to drift" in adrift["message"]
    kept = await rows(rig, "sun_outages", "outages", **adrift["offers"][0]["arguments"])
    assert await rows(rig, "sun_outages", "outages", separation_deg=1) == kept
    on_station = await rig.call("sun_outages", separation_deg=1)
    assert "on station at 19." in on_station["message"]
    assert (on_station["warnings"], "fresh elements" in adrift["warnings"][0]) == ([], True)
    assert "days of the window's start" in on_station["inputs"]["element_ages"]
    worst_days = [r["inputs"]["element_ages"].split()[-3] for r in (on_station, adrift)]
    assert float(worst_days[0]) < 14 < 350 < float(worst_days[1])
    # At 19.2° E the Sun is behind it near 10:40 UTC, give or take the equation of time.
    assert {row["peak"][11:13] for row in kept} == {"10"}
    await rig.call("import_elements", text=ISS)
    with pytest.raises(InputError, match="these are not: ISS"):
        await rig.call("sun_outages", separation_deg=1, station_kept=True)


def test_the_quiet_suns_noise_matches_published_flux_and_brightness():
    # These are the quiet Sun's fluxes from Australia's Space Weather Services.
    for ghz, sfu in ((0.245, 10), (0.61, 32), (1.415, 50), (2.695, 68), (8.8, 219), (15.4, 599)):
        assert quiet_sun_flux_sfu(ghz) == pytest.approx(sfu, rel=0.12)
    # A beam that lies wholly on the disc sees its brightness, about 12,000 K, by its efficiency.
    narrow = beam_of({"dish_m": 30}, 12)
    assert sun_noise_k(narrow, np.array([0, 0.267, 1])) == pytest.approx(
        [1e4, 5e3, 0], rel=0.1, abs=1
    )


def brute_arc_angle_deg(site_km, position_km):
    lon = np.radians(np.arange(0, 360, 0.005))
    to_arc = GEOSTATIONARY_RADIUS_KM * np.array([np.cos(lon), np.sin(lon), 0 * lon]).T - site_km
    to_arc = to_arc[to_arc @ site_km > 0]
    sight = (position_km - site_km) / np.linalg.norm(position_km - site_km)
    return np.degrees(np.arccos((to_arc @ sight / np.linalg.norm(to_arc, axis=1)).max(initial=-1)))


def test_the_angle_from_the_arc_equals_brute_force():
    random = np.random.default_rng(1)
    sites_km = geodetic_to_ecef_km(
        random.uniform(-85, 85, 150), random.uniform(-180, 180, 150), np.zeros(150)
    )
    ways = random.normal(size=(150, 3))
    positions_km = sites_km + 1000 * ways * np.sign((ways * sites_km).sum(axis=1))[:, None]
    expected = np.array([*map(brute_arc_angle_deg, sites_km, positions_km)])
    found = arc_angle_deg(sites_km.T, positions_km.T)
    assert np.minimum(found, 61) == pytest.approx(np.minimum(expected, 61), abs=0.01)


async def test_passes_and_plans_keep_clear_of_the_arc():
    rig = await station(min_arc_angle_deg=10)
    site_km = geodetic_to_ecef_km(*map(np.array, (*MUNICH, 0.0)))
    sky, itrs = Observer(ISS, *MUNICH), pytest.importorskip("skyfield.framelib").itrs

    def angles_deg(times_s):
        positions_km = sky.satellite.at(moments(times_s)).frame_xyz(itrs).km
        return arc_angle_deg(np.tile(site_km, (len(times_s), 1)).T, positions_km)

    kept = await rows(rig, "find_passes", "passes", hours=48)
    contacts = await rows(rig, "plan_contacts", "contacts", hours=48)
    booked_s = every_second([{"aos": c["start"], "los": c["end"]} for c in contacts])
    assert angles_deg(booked_s).min() > 9.98
    await rig.call("edit_gateway", gateway="Home", min_arc_angle_deg=0)
    times_s = every_second(await rows(rig, "find_passes", "passes", hours=48))
    assert angles_deg(times_s).min() < 1
    assert_same_spans(kept, ("aos", "los"), runs(times_s, angles_deg(times_s) > 10), 1.1)


async def test_a_slot_is_that_of_the_epoch_whenever_the_window_starts():
    rig = await station(ASTRA)
    year = await rows(rig, "sun_outages", "outages", separation_deg=1)
    spring = await rows(rig, "sun_outages", "outages", separation_deg=1, start="2027-02-01")
    assert seconds(spring[0]["start"]) == pytest.approx(
        next(seconds(row["start"]) for row in year if row["start"] > "2027"), abs=0.11
    )


async def test_a_pass_at_the_windows_edge_is_told_with_its_own_times():
    rig, visible = await station(), {"visible": True, "hours": 72}
    first = (await rows(rig, "find_passes", "passes", **visible))[0]
    risen = await rig.call("find_passes", next_pass=True, start="2026-07-24 19:37", **visible)
    assert "visible from 2026-07-24 19:38" in risen["message"]
    back = {"previous": True, "start": "2026-07-25 19:41"}
    [previous] = await rows(rig, "find_passes", "previous", **back, **visible)
    assert previous["max_elevation_deg"] == first["max_elevation_deg"]


async def test_no_tolerance_keeps_a_committed_contact_too_near_the_sun():
    rig, sky = await station(), Observer(ISS, *MUNICH)
    await rig.call("commit_plan", result=(await rig.call("plan_contacts"))["id"])
    await rig.call("edit_gateway", gateway="Home", min_sun_angle_deg=5)
    assert "Nothing is at risk" not in (await rig.call("check_plan"))["message"]
    contacts = await rows(rig, "plan_contacts", "contacts")
    booked_s = every_second([{"aos": c["start"], "los": c["end"]} for c in contacts])
    assert sky.sun_angle_deg(booked_s).min() > 4.98


@pytest.mark.parametrize("kind", ["csv", "geojson"])
async def test_the_angles_to_keep_clear_are_exported_and_read_again(kind):
    rig = await station(min_sun_angle_deg=3.5, min_arc_angle_deg=10)
    assert "is still in view" in (await rig.call("track_pass"))["message"]
    text, before = (await rig.call("export_gateways", format=kind))["text"], rig.workbench.scene
    await rig.call("new_scene")
    await rig.call("import_gateways", text=text)
    assert rig.workbench.scene.gateways == before.gateways
    await rig.call("import_gateways", text="name,lat,lon,mask\nHome,48.14,11.58,5")
    assert [(g.mask_deg, g.min_sun_angle_deg) for g in rig.workbench.scene.gateways] == [(5, 3.5)]


async def test_a_sweep_prefers_less_time_in_sun_outages():
    rig = await station()
    swept = {"altitudes_km": [500, 600], "arguments": {"separation_deg": 5}}
    swept["designs"] = ["Walker 60:60/6/1 800"]
    assert "Outage time" in (await rig.call("sweep", analysis="sun_outages", **swept))["message"]
