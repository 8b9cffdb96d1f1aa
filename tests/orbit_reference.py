"""Outside truth for the orbit tests: the `sgp4` package, sampled densely."""

from datetime import datetime

import numpy as np
from sgp4.api import WGS72, Satrec, accelerated

from subpoint.core.progress import Progress, finish
from subpoint.formats.elements.reading import read_elements
from subpoint.geometry.sites import Sites
from subpoint.motion.design import designed_elements
from subpoint.motion.frames import teme_to_ecef


def unix(text):
    return datetime.fromisoformat(text).timestamp()


START_S = unix("2026-07-24T00:00:00Z")


def elements_of(text):
    return finish(read_elements(text, Progress())).elements


def orbit(altitude_km, inclination_deg, raan_deg=0, mean_anomaly_deg=0, **more):
    return designed_elements(
        **{"first_id": 1, "names": ["Test"], "epoch_s": START_S} | more,
        altitude_km=altitude_km,
        inclination_deg=inclination_deg,
        raan_deg=raan_deg,
        mean_anomaly_deg=mean_anomaly_deg,
    )


def site(lat_deg, lon_deg, mask_deg, height_m=0, horizon=()):
    columns = (np.array([value], float) for value in (lat_deg, lon_deg, height_m, mask_deg))
    return Sites(*columns, (tuple(horizon),))


def reference_teme_km(row, times_s):
    record = Satrec()
    angles = ("arg_perigee_deg", "inclination_deg", "mean_anomaly_deg")
    record.sgp4init(
        *(WGS72, "i", 1, row["epoch_us"] / 864e8 + 7306, row["bstar"], 0, 0, row["eccentricity"]),
        *(np.radians(row[name]) for name in angles),
        row["mean_motion_rev_day"] * np.pi / 720,
        np.radians(row["raan_deg"]),
    )
    days = (np.asarray(times_s) - row["epoch_us"] / 1e6) / 86_400
    whole, fractions = record.jdsatepoch, record.jdsatepochF + days
    if accelerated:
        return record.sgp4_array(np.full(len(days), whole), fractions)[1]
    # Uncompiled, `sgp4_array` is this loop too, and then sets a shape, which numpy deprecates.
    return np.array([record.sgp4(whole, each)[1] for each in fractions.tolist()]).reshape(-1, 3)


def reference_look(row, sites, times_s):
    """Azimuth, elevation and height over the limit, each (sites, times)."""
    ecef_km = teme_to_ecef(reference_teme_km(row, times_s), times_s)
    azimuth, elevation, _ = sites.look(ecef_km)
    limit = np.zeros_like(azimuth) + sites.mask_deg[:, None]
    for index, horizon in enumerate(sites.horizons):
        if horizon:
            hills = np.interp(azimuth[index], *np.array(horizon).T, period=360)
            limit[index] = np.maximum(limit[index], hills)
    return azimuth, elevation, elevation - limit


def assert_matches_sampling(passes, row, sites, start_s, end_s, step_s, within_deg=0.002):
    """One satellite's passes hold every sample above the limit, and none below it."""
    times_s = np.append(np.arange(start_s, end_s, step_s), end_s)
    _, elevation, clearance = reference_look(row, sites, times_s)
    for index in range(len(sites)):
        here = passes.take(passes.site == index)
        covered = np.zeros(len(times_s), int)
        for aos_s, los_s, peak_deg in zip(
            here.aos_s, here.los_s, here.max_elevation_deg, strict=True
        ):
            within = slice(*np.searchsorted(times_s, [aos_s - 1e-6, los_s + 1e-6]))
            covered[within] += 1
            assert elevation[index, within].max(initial=-90) <= peak_deg + 5 * within_deg
        assert covered.max() <= 1
        wrong = (covered == 1) != (clearance[index] > 0)
        assert np.abs(clearance[index, wrong]).max(initial=0) < within_deg
        if not len(here):
            continue

        assert np.all((here.aos_s <= here.peak_s) & (here.peak_s <= here.los_s))
        at_peak = reference_look(row, sites, here.peak_s)[1][index]
        np.testing.assert_allclose(here.max_elevation_deg, at_peak, atol=5 * within_deg)
        for edge_s, azimuth_deg, cut, end in (
            (here.aos_s, here.aos_azimuth_deg, here.cut_start, start_s),
            (here.los_s, here.los_azimuth_deg, here.cut_end, end_s),
        ):
            azimuth, elevation_deg, over = (a[index] for a in reference_look(row, sites, edge_s))
            miss_deg = ((azimuth - azimuth_deg + 180) % 360 - 180) * np.cos(
                np.radians(elevation_deg)
            )
            assert np.abs(miss_deg).max() < 5 * within_deg
            assert np.array_equal(cut, np.abs(edge_s - end) < 1e-6)
            if not sites.horizons[index]:
                assert np.abs(over[~cut]).max(initial=0) < within_deg
