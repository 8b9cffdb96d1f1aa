"""The Earth's turn and pole, against astropy with the IERS's daily values."""

import numpy as np
import pytest
from astropy import coordinates, time, units
from astropy.utils import iers

from builder import earth_orientation
from rig import ISS, Rig
from subpoint.core.times import parse_time
from subpoint.motion.fleet import motion_of
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.named_frames import NamedFrame

pytestmark = pytest.mark.native


def in_itrf_km(frame, position_km, when):
    with iers.conf.set_temp("auto_download", False), iers.conf.set_temp("auto_max_age", None):
        at = time.Time(when)
        given = frame(coordinates.CartesianRepresentation(position_km * units.km), obstime=at)
        return given.transform_to(coordinates.ITRS(obstime=at)).cartesian.xyz.to_value(units.km)


def test_the_table_is_that_of_the_pinned_package():
    assert earth_orientation.TARGET.read_text("utf-8") == earth_orientation.table_source()


@pytest.mark.parametrize(
    "when", ["2008-08-30 05:00", "2016-12-31 20:00", "2026-12-31 09:00", "2027-07-01 15:30"]
)
async def test_an_inertial_state_lies_over_the_right_ground(rig, when):
    position_km, time_s = np.array([4000.0, -3000, 5000]), parse_time(when).timestamp()
    true_km = in_itrf_km(coordinates.GCRS, position_km, when)
    turned_km = NamedFrame("GCRF").to_teme(np.array([time_s]), position_km[None])
    assert teme_to_ecef(turned_km, time_s)[0] == pytest.approx(true_km, abs=1e-3)
    state = {"position_km": position_km.tolist(), "velocity_km_s": [4.5, 6, 0], "frame": "GCRF"}
    await rig.call("add_state_vector", name="Own", epoch=when, **state)
    flown_km = motion_of(rig.workbench.scene.system.fleet).positions_teme_km([time_s])[-1]
    assert teme_to_ecef(flown_km, time_s)[0] == pytest.approx(true_km, abs=1e-3)


async def test_an_element_set_is_exported_over_the_right_ground():
    rig, when, rows = Rig(), "2026-12-31 09:00", {}
    await rig.call("import_elements", text=ISS.replace("26204.", "26365."))
    for frame in ("TEME", "ITRF2020"):
        given = {"satellites": "25544", "start": when, "hours": 0.2, "frame": frame}
        last = (await rig.call("export_ephemeris", **given))["text"].split("META_STOP")[1].split()
        rows[frame] = np.array(last[1:4], float)
    assert rows["ITRF2020"] == pytest.approx(
        in_itrf_km(coordinates.TEME, rows["TEME"], when), abs=1e-3
    )
