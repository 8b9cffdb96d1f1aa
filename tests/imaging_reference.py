"""The imaging rules worked out apart from the product, with Skyfield and a sum over each second."""

import csv
import io
from datetime import datetime

import numpy as np
from skyfield.api import EarthSatellite, load, wgs84
from skyfield.framelib import itrs

SCALE = load.timescale(builtin=True)
EARTH_RADIUS_KM = 6378.137


def unix_s(text):
    return datetime.fromisoformat(text).timestamp()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def satellites_of(tle):
    lines = [line for line in tle.splitlines() if line[:2] in ("1 ", "2 ")]
    found = [EarthSatellite(*pair) for pair in zip(lines[::2], lines[1::2], strict=True)]
    return {satellite.model.satnum: satellite for satellite in found}


def _times(times_s):
    days, seconds = np.divmod(np.asarray(times_s, float), 86_400)
    return SCALE.utc(1970, 1, 1 + days.astype(int), 0, 0, seconds)


def angle_deg(first, second):
    across = np.linalg.norm(np.cross(first, second, axis=0), axis=0)
    return np.degrees(np.arctan2(across, (first * second).sum(axis=0)))


def sights_km(satellite, lat_deg, lon_deg, times_s):
    """Return inertial vectors from the satellite to places, and to the Earth's centre."""
    times = _times(times_s)
    position_km = satellite.at(times).position.km
    ground_km = wgs84.latlon(np.asarray(lat_deg), np.asarray(lon_deg)).itrs_xyz.km
    inertial_km = np.einsum("jin,jn->in", itrs.rotation_at(times), ground_km)
    return inertial_km - position_km, -position_km


def slew_s(own, turn_deg):
    rate, acceleration = float(own["slew_deg_s"]), float(own["slew_deg_s2"])
    is_short = turn_deg <= rate**2 / acceleration
    turning_s = np.where(
        is_short, 2 * np.sqrt(turn_deg / acceleration), turn_deg / rate + rate / acceleration
    )
    return turning_s + float(own["settle_s"])


def _sun_of_date(times_s):
    """Return the Sun's direction by the Astronomical Almanac's short formula."""
    days = (times_s - 946_728_000) / 86_400
    anomaly = np.radians(357.528 + 0.9856003 * days)
    longitude = np.radians(
        280.46 + 0.9856474 * days + 1.915 * np.sin(anomaly) + 0.02 * np.sin(2 * anomaly)
    )
    tilt = np.radians(23.439 - 4e-7 * days)
    return np.array(
        [np.cos(longitude), np.cos(tilt) * np.sin(longitude), np.sin(tilt) * np.sin(longitude)]
    )


def orbit_each_second(satellite, start_s, seconds):
    """Return the middle of each second, and then position, velocity and the Sun's direction."""
    times_s = start_s + np.arange(seconds) + 0.5
    days, rest_s = np.divmod(times_s, 86_400)
    _, position_km, velocity = satellite.model.sgp4_array(2_440_587.5 + days, rest_s / 86_400)
    return times_s, position_km.T, velocity.T, _sun_of_date(times_s)


def is_sunlit(position_km, sun):
    along_km = (position_km * sun).sum(axis=0)
    return (along_km > 0) | ((position_km**2).sum(axis=0) - along_km**2 > EARTH_RADIUS_KM**2)


def charge_wh(own, times_s, solar_w, loads):
    """Return the charge after each second. `loads` has the start, end and watts of each."""
    net_w = np.zeros(len(times_s)) + solar_w - float(own["idle_w"])
    for start_s, end_s, watts in loads:
        near = slice(*np.searchsorted(times_s, [start_s - 1, end_s + 1]))
        net_w[near] -= watts * (
            np.minimum(times_s[near] + 0.5, end_s) - np.maximum(times_s[near] - 0.5, start_s)
        ).clip(0)
    gain = float(own.get("charge_efficiency_percent", 100)) / 100
    loss = 100 / float(own.get("discharge_efficiency_percent", 100))
    full_wh = float(own["battery_wh"])
    level_wh, levels_wh = float(own.get("initial_wh", full_wh)), []
    for step_wh in (net_w * np.where(net_w > 0, gain, loss) / 3600).tolist():
        level_wh = min(level_wh + step_wh, full_wh)
        levels_wh.append(level_wh)
    return np.array(levels_wh)


def check_sequence(satellite, own, images, targets, start_s):
    """Assert the rules for one satellite's images, in order. Return their loads."""
    asked = [targets[image["target"]] for image in images]
    begins_s, ends_s = ([unix_s(image[edge]) for image in images] for edge in ("start", "end"))
    for target, begin_s, end_s in zip(asked, begins_s, ends_s, strict=True):
        assert end_s - begin_s == float(target["duration_s"])
        assert target.get("sensor", own["sensor"]) == own["sensor"]
        assert "earliest" not in target or unix_s(target["earliest"]) <= begin_s
        assert "latest" not in target or end_s <= unix_s(target["latest"])
    times_s = np.linspace(begins_s, ends_s, 3).ravel()
    place = (np.tile([float(target[key]) for target in asked], 3) for key in ("lat_deg", "lon_deg"))
    sight, nadir = sights_km(satellite, *place, times_s)
    off_nadir_deg, count = angle_deg(sight, nadir), len(images)
    assert off_nadir_deg.max() <= float(own["max_off_nadir_deg"])
    assert np.linalg.norm(sight, axis=0).max() < 2000
    turns_deg = np.append(off_nadir_deg[0], angle_deg(sight[:, 2 * count : -1], sight[:, 1:count]))
    slews_s = slew_s(own, turns_deg)
    assert (np.subtract(begins_s, [start_s, *ends_s[:-1]]) >= slews_s).all()
    return [
        load
        for begin_s, end_s, turn_s in zip(begins_s, ends_s, slews_s, strict=True)
        for load in (
            (begin_s - turn_s, begin_s, float(own.get("slew_w", 0))),
            (begin_s, end_s, float(own.get("imaging_w", 0))),
        )
    ]


def check_plan(images, satellites, equipment, targets, start_s, seconds):
    """Assert every rule, and return the weight and each battery's lowest charge."""
    assert len({image["target"] for image in images}) == len(images)
    lowest_wh = {}
    for number, satellite in satellites.items():
        own = equipment[number]
        if taken := [image for image in images if int(image["satellite_id"]) == number]:
            assert (
                start_s <= unix_s(taken[0]["start"]) < unix_s(taken[-1]["end"]) <= start_s + seconds
            )
            loads = check_sequence(satellite, own, taken, targets, start_s)
            if "battery_wh" in own:
                times_s, position_km, _, sun = orbit_each_second(satellite, start_s, seconds)
                solar_w = float(own["solar_w"]) * is_sunlit(position_km, sun)
                lowest_wh[number] = charge_wh(own, times_s, solar_w, loads).min()
    return sum(float(targets[image["target"]]["weight"]) for image in images), lowest_wh
