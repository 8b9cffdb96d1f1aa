"""Skyfield's view of a satellite and of the Sun, with JPL's DE421, from one site."""

from datetime import datetime
from functools import cache
from importlib.resources import files

import numpy as np
import pytest

api = pytest.importorskip("skyfield.api")
pytest.importorskip("skyfield_data")
TIMESCALE = api.load.timescale()
ASTRA = """ASTRA 1N
1 37775U 11041A   26204.82999192  .00000125  00000+0  00000+0 0  9995
2 37775   0.0678  26.6911 0006102  91.6209 141.2321  1.00274337 44899
"""


@cache
def planets():
    return api.load_file(str(files("skyfield_data") / "data" / "de421.bsp"))


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def moments(times_s):
    days, rest_s = np.divmod(np.asarray(times_s, float), 86_400)
    time = TIMESCALE.utc(1970, 1, 1 + days, 0, 0, rest_s)
    # The short nutation series is good to a milliarcsecond, and a hundred times as quick.
    time._nutation_angles_radians = pytest.importorskip("skyfield.nutationlib").iau2000b_radians(
        time
    )
    return time


class Observer:
    def __init__(self, tle, lat_deg, lon_deg, height_m=0):
        self.satellite = api.EarthSatellite(*tle.strip().splitlines()[-2:], ts=TIMESCALE)
        self.site = api.wgs84.latlon(lat_deg, lon_deg, height_m)

    def sight(self, time):
        return (self.satellite - self.site).at(time)

    def sun(self, time):
        return (planets()["earth"] + self.site).at(time).observe(planets()["sun"]).apparent()

    def sun_angle_deg(self, times_s):
        time = moments(times_s)
        return self.sight(time).separation_from(self.sun(time)).degrees


def runs(times_s, flags):
    """Return the first and last time of each run of true flags among samples a second apart."""
    chosen_s = np.asarray(times_s)[flags]
    parts = np.split(chosen_s, np.flatnonzero(np.diff(chosen_s) > 1.5) + 1)
    return [(part[0], part[-1]) for part in parts if len(part)]
