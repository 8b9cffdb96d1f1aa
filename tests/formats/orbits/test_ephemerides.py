"""Each format, frame and time system, against the orbit that Skyfield made the file from."""

import re
from datetime import UTC, datetime

import numpy as np
import pytest

from orbit_files import FRAMES, LINES, oem, opm, segment, sp3, stamp, states, stk
from rig import NOON
from subpoint.core.errors import InputError, LimitError
from subpoint.core.progress import Progress, finish
from subpoint.formats.intake import unpack
from subpoint.formats.orbits.reading import read_orbits
from subpoint.formats.remarks import Remarks
from subpoint.motion.fleet import motion_of
from subpoint.motion.frames import teme_to_ecef

pytestmark = pytest.mark.native

T0 = NOON.timestamp()
HOUR = np.arange(0, 3601, 60)
BETWEEN = np.arange(1, 3600, 37.3)
OEM, STK, SP3 = oem(segment(HOUR)), stk(HOUR), sp3(HOUR)
OPM = opm(states([0])[0])


def read(text):
    remarks = Remarks()
    return finish(read_orbits(text, "Own", remarks, Progress()))[0], remarks.warnings


def misses_m(fleet, seconds=BETWEEN):
    fixed_km = teme_to_ecef(motion_of(fleet).positions_teme_km(T0 + seconds)[0], T0 + seconds)
    return 1000 * np.linalg.norm(fixed_km - states(seconds, "ITRF2014")[:, :3], axis=1)


def as_xml(text):
    keys = ("EPOCH", "X", "Y", "Z", "X_DOT", "Y_DOT", "Z_DOT")
    meta = "".join(f"<{k}>{v}</{k}>" for k, v in re.findall(r"(?m)^(\w+) = (.*)", text)[2:])
    rows = "".join(
        "<stateVector>"
        + "".join(f"<{k}>{v}</{k}>" for k, v in zip(keys, row.split(), strict=True))
        + "</stateVector>"
        for row in re.findall(r"(?m)^2026.*", text)
    )
    return (
        f"<ndm><oem><segment><metadata>{meta}</metadata><data>{rows}</data></segment></oem></ndm>"
    )


SAME_ORBIT = {
    **{frame: oem(segment(HOUR, frame)) for frame in FRAMES},
    **{
        scale: oem(segment(HOUR, scale=scale, lead_s=lead_s))
        for scale, lead_s in {"GPS": 18, "TAI": 37, "TT": 69.184, "BDT": 4}.items()
    },
    "xml": as_xml(OEM),
    "stk": STK,
    "stk, fixed": stk(HOUR, "ITRF2014"),
    "sp3": SP3,
    "day of the year": OEM.replace("2026-07-24T", "2026-205T"),
    "as Windows saves it": "\ufeff" + OEM.replace(" ", "\t").replace("\n", " \r\n\r\n"),
    "accelerations": re.sub(r"(?m)^(2026.*)", r"\1 0 0 0", OEM),
    "covariance": OEM + "COVARIANCE_START\nEPOCH = 2026-07-24T12:00:00\n1\n2 3\nCOVARIANCE_STOP",
    "a row twice": OEM + OEM.splitlines()[-1],
    "two segments": oem(segment(HOUR[:4]), segment(HOUR[3:], "TOD")),
    "uneven steps": oem(segment(np.r_[HOUR[:30], 1742:1800:2, 1798.2, HOUR[31:]])),
}


@pytest.mark.parametrize("form", SAME_ORBIT)
def test_every_form_gives_the_same_path_over_the_ground(form):
    fleet, warnings = read(SAME_ORBIT[form])
    assert misses_m(fleet).max() < 0.5
    assert warnings == []


def test_velocities_mend_long_steps_and_the_rest_is_said():
    fleet, warnings = read(oem(segment(HOUR[::10])))
    assert (misses_m(fleet).max() < 40, warnings) == (True, [])
    fleet, (warning,) = read(sp3(np.arange(0, 7201, 600)))
    stated_km = float(re.search(r"(\S+) km off", warning)[1])
    assert stated_km / 10 < misses_m(fleet).max() / 1000 < stated_km


@pytest.mark.parametrize("step_s", [120, 300, 600])
def test_an_eccentric_orbit_s_error_is_within_what_is_said(step_s):
    lines = [LINES[0], "2 25544  27.0000 118.7564 7300000 178.0000  29.5998  2.25000000577435"]
    seconds, between = np.arange(0, 86_401, step_s), np.arange(0, 86_400, 47.0)
    fleet, warnings = read(oem(segment(seconds, "TEME", rows=states(seconds, "TEME", lines=lines))))
    radius_km = np.linalg.norm(motion_of(fleet).positions_teme_km(T0 + between)[0], axis=1)
    error_km = abs(radius_km - np.linalg.norm(states(between, lines=lines)[:, :3], axis=1)).max()
    stated_km = float(re.search(r"(\S+) km off", warnings[0])[1]) if warnings else 0.1
    assert error_km < stated_km < max(0.11, 20 * error_km)


@pytest.mark.parametrize(
    "text",
    [
        oem(segment(HOUR[:20]), segment(HOUR[40:])),
        oem(segment(np.r_[HOUR[:20], HOUR[40:]])),
        sp3(HOUR, missing=range(20, 40)),
    ],
    ids=["segments", "rows left out", "zeros"],
)
def test_a_gap_is_never_bridged(text):
    fleet, warnings = read(text)
    missed = misses_m(fleet)
    assert (np.isnan(missed) == ((BETWEEN > 1140) & (BETWEEN < 2400))).all()
    assert np.nanmax(missed) < 0.5
    assert "gap from 2026-07-24 12:19 UTC to 2026-07-24 12:40 UTC" in warnings[-1]


@pytest.mark.parametrize("is_listed", [True, False])
def test_nothing_is_interpolated_across_an_stk_boundary(is_listed):
    seconds = HOUR if is_listed else np.sort(np.r_[HOUR, 1800])
    kink_km = 0.005 * (seconds - 1800).clip(0)[:, None]
    rows = np.column_stack([seconds, states(seconds)[:, :3] + kink_km])
    edges = "BEGIN SegmentBoundaryTimes\n0\n1800\nEND SegmentBoundaryTimes\n" * is_listed
    head = STK.partition("EphemerisTimePosVel")[0] + edges + "DistanceUnit Kilometers\n"
    text = head + "EphemerisTimePos\n" + "\n".join(" ".join(map(str, row)) for row in rows)
    assert misses_m(read(text)[0], np.arange(1500.0, 1800, 7)).max() < 0.5


def test_only_the_useable_span_is_used():
    usable = f"USEABLE_START_TIME = {stamp(600)}\nUSEABLE_STOP_TIME = {stamp(900)}\nMETA_STOP"
    missed = misses_m(read(OEM.replace("META_STOP", usable))[0])
    assert (np.isnan(missed) == ((BETWEEN < 600) | (BETWEEN > 900))).all()


def test_a_leap_second_is_crossed_without_a_jump_in_the_orbit():
    start, lines = (
        datetime(2016, 12, 31, 23, 30, tzinfo=UTC),
        [LINES[0].replace("26204.", "16366."), LINES[1]],
    )
    # The sgp4 package's own time has no jump between two epochs in one half year.
    rows = states(HOUR - 7200, "ITRF2014", start, lines)
    fleet, warnings = read(oem(segment(HOUR, "ITRF2014", "TAI", 36, rows=rows, start=start)))
    times_s = start.timestamp() + BETWEEN - (BETWEEN > 1800)
    fixed_km = teme_to_ecef(motion_of(fleet).positions_teme_km(times_s)[0], times_s)
    assert abs(fixed_km - states(BETWEEN - 7200, "ITRF2014", start, lines)[:, :3]).max() < 5e-4
    assert warnings == []


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (OEM[:-700], "may be cut off"),
        (SP3[:-700], "may be cut off"),
        (oem(segment(HOUR[:40]), segment(HOUR[30:])), "overlap"),
        (opm([6500, 0, 0, 0, 7, 0]), "comes down within one orbit"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_doubtful_or_assumed_is_said(text, warning):
    assert warning in " ".join(read(text)[1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OEM.replace("GCRF", "B1950"), "frame “B1950”"),
        (OEM.replace("= UTC", "= SCLK"), "time system “SCLK”"),
        (OEM.replace("Earth", "MARS BARYCENTER"), "centre is “MARS BARYCENTER”"),
        (OEM.replace("TIME_SYSTEM = UTC", ""), "TIME_SYSTEM is missing"),
        (oem(segment(HOUR, rows=states(HOUR) / 2)), "inside the Earth"),
        (oem(segment(HOUR, rows=states(HOUR) * 1000)), "Check its units"),
        (oem(segment(HOUR[::-1])), "Line 14: This row is earlier"),
        (oem(segment(HOUR[:1])), "too few rows"),
        (OEM.replace("12:05:00.000000 ", "12:05:00.000000 x"), "Line 18: The value “x"),
        (OEM.replace("07-24T12:05", "02-30T12:05"), "no day 2026-02-30"),
        (as_xml(OEM)[:-99], "cut off"),
        (as_xml(OEM).replace("<X>", '<X units="AU">'), "must be in km, not in “AU”"),
        (OEM.replace("GCRF", "ITRF"), "follow gravity only in an inertial frame"),
        (oem(segment(HOUR, rows=states(HOUR, "ITRF2014"))), "only in an Earth-fixed frame"),
        (STK.replace("CoordinateSystem ICRF", ""), "only in an inertial frame"),
        (STK.replace("Earth", "Moon"), "centre is “Moon”"),
        (STK.replace("ICRF", "TrueOfEpoch"), "needs an epoch"),
        (STK.replace("EphemerisTimePosVel", "EphemerisLLATimePos"), "EphemerisLLATimePos"),
        (SP3.replace("GPS", "XYZ"), "time system “XYZ”"),
        (OPM.replace("Z_DOT", "W"), "Z_DOT is missing"),
        (opm([7000, 0, 0, 0, 7500, 0]), "leaves the Earth"),
        ("name,lat,lon\nTroll,-72,2.5", "Import gateways"),
        ("", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_used_is_refused_by_name(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_compress_file_is_held_to_the_size_limit(shared_data, monkeypatch):
    monkeypatch.setattr("subpoint.formats.text.FILE_BYTES", 600_000)
    with pytest.raises(LimitError, match="Unpacked"):
        unpack("a.Z", (shared_data / "ephemerides/gnss-2015-05.sp3.Z").read_bytes())
