"""Made-up ephemerides of an orbit that Skyfield propagates and turns into each frame."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import astropy_iers_data
import numpy as np
from skyfield import framelib, sgp4lib
from skyfield.api import EarthSatellite, Timescale
from skyfield.data import iers

from rig import ISS, NOON


def _timescale():
    """Skyfield's own reading of the IERS's daily file, with polar motion."""
    with Path(astropy_iers_data.IERS_A_FILE).open("rb") as file:
        finals = iers.parse_x_y_dut1_from_finals_all(file)
    tt, delta_t, *leaps = iers.build_timescale_arrays(finals["utc_mjd"], finals["dut1"])
    scale = Timescale((tt, delta_t), *leaps)
    iers.install_polar_motion_table(scale, finals)
    return scale


SCALE = _timescale()
FRAMES = {
    "GCRF": framelib.ICRS,
    "ITRF2014": framelib.itrs,
    "TOD": framelib.true_equator_and_equinox_of_date,
    "MOD": framelib.mean_equator_and_equinox_of_date,
    "TEME": sgp4lib.TEME,
}
LINES = ISS.splitlines()[1:]


def states(seconds, frame="GCRF", start=NOON, lines=LINES):
    """(N, 6) in km and km/s, at elapsed seconds."""
    times = SCALE.from_datetime(start) + np.asarray(seconds, float) / 86_400
    position, velocity = EarthSatellite(*lines).at(times).frame_xyz_and_velocity(FRAMES[frame])
    return np.vstack([position.km, velocity.km_per_s]).T


def stamp(seconds, start=NOON):
    return f"{start.astimezone(UTC) + timedelta(seconds=float(seconds)):%Y-%m-%dT%H:%M:%S.%f}"


def unix(text):
    return datetime.fromisoformat(text).timestamp()


def segment(seconds, frame="GCRF", scale="UTC", lead_s=0, name="Own", rows=None, start=NOON):
    rows = states(seconds, frame, start) if rows is None else rows
    times = [stamp(each + lead_s, start) for each in seconds]
    return (
        f"META_START\nOBJECT_NAME = {name}\nOBJECT_ID = 1998-067-A\nCENTER_NAME = Earth\n"
        f"REF_FRAME = {frame}\nTIME_SYSTEM = {scale}\nSTART_TIME = {times[0]}\n"
        f"STOP_TIME = {times[-1]}\nMETA_STOP\nCOMMENT mass = 1\n"
    ) + "".join(
        f"{time} {' '.join(f'{x:.9f}' for x in row)}\n"
        for time, row in zip(times, rows, strict=True)
    )


def oem(*segments):
    return "CCSDS_OEM_VERS = 2.0\nCREATION_DATE = 2026-07-24T00:00:00\n" + "".join(segments)


def stk(seconds, frame="GCRF"):
    rows = np.column_stack([seconds, states(seconds, frame) * 1000])
    system = {"GCRF": "ICRF", "ITRF2014": "Fixed"}[frame]
    return (
        "stk.v.12.0\nBEGIN Ephemeris\nScenarioEpoch\t24 Jul 2026 12:00:00.000\nCentralBody Earth\n"
        f"CoordinateSystem {system}\nEphemerisTimePosVel\n"
        + "".join(" ".join(f"{x:.12e}" for x in row) + "\n" for row in rows)
        + "END Ephemeris\n"
    )


def sp3(seconds, missing=()):
    lines = ["#cP2026  7 24 12  0 18.00000000", "%c L  cc GPS ccc"]
    for row, (second, state) in enumerate(zip(seconds, states(seconds, "ITRF2014"), strict=True)):
        time = NOON + timedelta(seconds=float(second) + 18)
        position = "".join(f"{0 if row in missing else x:14.6f}" for x in state[:3])
        lines += [f"*  {time:%Y %m %d %H %M %S}.00000000", f"PL01{position} 999999.999999"]
    return "\n".join([*lines, "EOF", ""])


def opm(state, more=""):
    keys = ("X", "Y", "Z", "X_DOT", "Y_DOT", "Z_DOT")
    return (
        "CCSDS_OPM_VERS = 2.0\nOBJECT_NAME = Own\nCENTER_NAME = EARTH\nREF_FRAME = GCRF\n"
        f"TIME_SYSTEM = UTC\nEPOCH = {stamp(0)}\n"
        + "".join(f"{key} = {x:.9f}\n" for key, x in zip(keys, state, strict=True))
        + more
    )
