"""A wheel in the layout of itur's, with simple slopes for maps. The ITU's may not be shipped."""

import io
import zipfile
from functools import cache

import numpy as np

# Each has its first latitude and longitude, its step, its value at 0° 0°, and its slope.
_MAPS = {
    "837/v7_r001": (-90, -180, 0.125, 50, 0.25),
    "839/v4_esa0height": (90, 0, 1.5, 3, 0.01),
    "840/v7_lred_1": (90, 0, 1.125, 2, 0.01),
    "453/v13_nwet_annual_50": (-90, -180, 0.75, 100, 0.5),
    "1510/v1_t_annual": (-90, -180, 0.75, 280, 0.1),
    "836/v6_rho_1": (90, 0, 1.125, 20, 0.1),
    "836/v6_v_1": (90, 0, 1.125, 50, 0.1),
    "836/v6_vsch_1": (90, 0, 1.125, 2, 0),
    "836/v6_topo_0dot5": (90.5, -0.5, 0.5, 1, 0),
}


@cache
def made_wheel():
    """Each value rises with the latitude. Cloud also rises by 0.01 for each degree east."""
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as wheel:
        for name, (lat_deg, lon_deg, step_deg, value, slope) in _MAPS.items():
            lats = np.linspace(lat_deg, -lat_deg, round(2 * abs(lat_deg) / step_deg) + 1)
            lons = lon_deg + step_deg * np.arange(len(lats) + round(180 / step_deg))
            values = value + slope * lats[:, None] + 0.01 * lons * ("lred" in name)
            member = io.BytesIO()
            np.savez_compressed(member, values.astype(np.float32))
            wheel.writestr(f"itur/data/{name}.npz", member.getvalue())
        wheel.writestr("itur/data/other.npz", bytes(2_000_000))
    return out.getvalue()
