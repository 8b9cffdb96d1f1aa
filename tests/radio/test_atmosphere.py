"""The ITU's validation examples, and totals from the itur package."""

import csv

import numpy as np
import pytest

from analysis.scenes import TEMPERATE, Found, with_site
from subpoint.analysis.link.budget import LINK_BUDGET
from subpoint.core.errors import InputError
from subpoint.radio import gas
from subpoint.radio.atmosphere import Atmosphere, cloud_db_per_kg_m2, scintillation_db
from subpoint.radio.climate import CLIMATE_FIELDS
from subpoint.radio.rain import Rain, specific_attenuation_db_km
from subpoint.scene.scene import Scene

# GHz, elevation, availability and dish. itur 0.4.0 gave each site's climate and its totals.
CASES = (
    (8.2, 10, 99.9, 3.7),
    (14, 5, 99.99, 1.2),
    (22.2, 30, 99, 7.3),
    (26, 10, 99, 3.7),
    (30, 60, 99.9, 11),
)
FROM_ITUR = [
    (
        ("Singapore", 1.35, 103.8, 30),
        (100.1469, 4.9721, 22.802, 62.0075, 3.6312, 132.0083, 299.9707),
        (14.864, 94.938, 13.415, 35.736, 47.578),
    ),
    (
        ("Svalbard", 78.23, 15.41, 500),
        (9.3946, 1.9147, 5.8505, 18.2592, 0.7327, 19.2665, 266.0282),
        (1.094, 9.5, 2.116, 5.427, 2.444),
    ),
    (
        ("Hartebeesthoek", -25.89, 27.69, 1540),
        (43.6737, 4.5362, 14.443, 33.8714, 1.3522, 54.0503, 290.5068),
        (4.38, 39.306, 5.717, 13.959, 14.848),
    ),
    (
        ("La Paz", -16.5, -68.2, 4050),
        (24.3482, 5.2033, 7.5635, 15.0043, 0.894, 49.6053, 282.4253),
        (1.869, 16.255, 2.699, 6.289, 4.622),
    ),
]


def test_every_loss_matches_the_itus_example_for_london():
    """The figures are from the ITU's validation examples for P.618, P.676, P.838 and P.840."""
    ghz, elevation_deg, height_km = 14.25, np.array([31.07699124]), 0.031382984
    site = {"R001": 26.48052, "Ls": 4.690817392, "el": elevation_deg[0], "lat": 51.5, "tau": 0}
    assert specific_attenuation_db_km(site["R001"], ghz, elevation_deg, 0) == pytest.approx(
        [1.58130839]
    )
    for percent, at_ghz, rain_db in ((0.1, ghz, 2.185847422), (0.001, 29, 45.19865638)):
        rain = rain_of(site | {"p": percent})
        assert rain.attenuation_db(at_ghz, elevation_deg) == pytest.approx([rain_db])
    assert gas.oxygen_db_km(60, 1013.25, 7.5, 288.15) == pytest.approx(14.6234748)
    assert gas.vapour_db_km(22, 1013.25, 7.5, 288.15) == pytest.approx(0.174207033)
    assert gas.vapour_zenith_db(ghz, 33.72946527, height_km) == pytest.approx(0.070935, abs=1e-6)
    cloud_db = 1.26328615 * cloud_db_per_kg_m2(ghz) / np.sin(np.radians(elevation_deg))
    assert cloud_db == pytest.approx([0.45516982], abs=0.003)
    dish_m, wet = 0.65**0.5, 50.38926222
    assert scintillation_db(ghz, elevation_deg, wet, dish_m, 1) == pytest.approx([0.261931889])
    climate = 13.79653679, 33.72946527, 1.26328615, wet, 283.6108756
    sky = Atmosphere(rain_of(site | {"p": 1}), height_km, *climate, dish_m)
    assert sky.losses(ghz, elevation_deg).total_db == pytest.approx([1.212790721], abs=0.01)


@pytest.fixture
def examples(shared_data):
    def read(name):
        text = (shared_data / f"checks/ITURP{name}.csv").read_text("latin-1")
        rows = list(csv.DictReader(text.splitlines()))[1:]
        assert len(rows) > 40
        return [{key: float(value) for key, value in row.items()} for row in rows]

    return read


def test_rain_matches_the_itus_examples(examples):
    for row in examples("838-3_rain_specific_attenuation"):
        ours = specific_attenuation_db_km(row["R"], row["f"], np.array([row["el"]]), row["tau"])
        assert ours == pytest.approx([row["gamma_r"]], abs=1e-6)
    for row in examples("618-14_A_rain"):
        ours_db = rain_of(row).attenuation_db(row["f"], np.array([row["el"]]))
        assert ours_db == pytest.approx([row["A_rain"]], abs=1e-6)


def rain_of(row):
    depth_km = row["Ls"] * np.sin(np.radians(row["el"]))
    return Rain(row["R001"], depth_km, row["lat"], row["p"], row["tau"])


def test_gas_matches_the_itus_examples(examples):
    for row in examples("676-12_gamma"):
        air = row["f"], row["P"], row["rho"], row["T"]
        ours = gas.oxygen_db_km(*air), gas.vapour_db_km(*air)
        assert ours == pytest.approx((row["gamma0"], row["gammaw"]), rel=1e-6, abs=1e-6)
    for row in examples("676-12_zenith_attenuation"):
        assert gas.vapour_zenith_db(row["f"], row["V_t"], row["h"]) == pytest.approx(
            row["Aw"], abs=1e-6
        )
    for row in examples("676-12_A_gas"):
        zenith_db = gas.oxygen_zenith_db(row["f"], row["P"], row["rho"], row["T"])
        zenith_db += gas.vapour_zenith_db(row["f"], row["V_t"], row["h"])
        assert zenith_db / np.sin(np.radians(row["el"])) == pytest.approx(row["A_gas"], abs=1e-6)


def liquid_kg_m2(examples):
    rows = examples("840-8_columnar_content_reduced_liquid")
    return {(round(row["lat"], 1), row["p"]): row["Lred"] for row in rows}


def test_cloud_and_scintillation_match_the_itus_examples(examples):
    liquid = liquid_kg_m2(examples)
    for row in examples("840-8_cloud_attenuation"):
        zenith_db = liquid[round(row["lat"], 1), row["p"]] * cloud_db_per_kg_m2(row["f"])
        assert zenith_db / np.sin(np.radians(row["el"])) == pytest.approx(row["Ac"], abs=0.003)
    for row in examples("618-13_A_sci"):
        site = row["N_wet"], row["D"] * row["eta"] ** 0.5, row["p"]
        ours_db = scintillation_db(row["f"], np.array([row["el"]]), *site)
        assert ours_db == pytest.approx([row["A_scin"]], abs=1e-6)


def test_the_total_matches_the_itus_examples(examples):
    liquid = liquid_kg_m2(examples)
    air_at = {round(row["el"], 3): row for row in reversed(examples("676-12_A_gas"))}
    for row, wet in zip(examples("618-13_A_total"), examples("618-14_A_rain"), strict=True):
        air, cloud = air_at[round(row["el"], 3)], liquid[round(row["lat"], 1), 1]
        climate = air["rho"], air["V_t"], cloud, wet["N_wet"], air["T"]
        sky = Atmosphere(rain_of(wet), row["hs"], *climate, row["D"] * row["eta"] ** 0.5)
        total_db = sky.losses(row["f"], np.array([row["el"]])).total_db
        assert total_db == pytest.approx([row["A_total"]], abs=0.01)


@pytest.mark.parametrize(("site", "climate", "totals_db"), FROM_ITUR)
def test_a_link_budgets_total_is_iturs(site, climate, totals_db):
    climate = dict(zip(CLIMATE_FIELDS, climate, strict=True))
    scene = with_site(Scene(), *site[:3], height_m=site[3], climate=climate)
    for (f_ghz, elevation_deg, percent, dish_m), total_db in zip(CASES, totals_db, strict=True):
        link = {"frequency_ghz": f_ghz, "availability_percent": percent, "dish_m": dish_m}
        link |= {"eirp_dbw": 30, "rate_mbps": 100}
        found = Found(LINK_BUDGET, scene, altitude_km=550, elevations_deg=[elevation_deg], **link)
        assert found.values("atmosphere", "total_db") == pytest.approx([total_db], abs=0.02)
        assert f"at {percent:g}% availability" in found.findings.headline


def test_the_availability_that_is_reached_leaves_just_the_required_margin():
    scene = with_site(Scene(), "Madrid", 40.4, -3.7, climate=TEMPERATE)
    link = {
        "example": "Ka",
        "altitude_km": 550,
        "elevations_deg": [10],
        "frequency_ghz": 26,
        "rate_mbps": 100,
    }
    [percent] = Found(LINK_BUDGET, scene, **link).values("sites", "availability_percent")
    assert 95 < percent < 99.9
    again = Found(LINK_BUDGET, scene, availability_percent=percent, **link)
    assert again.summary["margin_db"] == pytest.approx(3, abs=0.02)


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"frequency_ghz": 0.437}, "outside its range below 1 GHz"),
        ({"frequency_ghz": 72}, "outside the range of the ITU's methods for rain and"),
        ({"elevations_deg": [1]}, "hold from 5° up"),
        ({"availability_percent": 95}, "the loss is too high"),
    ],
)
def test_a_models_limits_are_said(given, words):
    scene = with_site(Scene(), "Madrid", 40.4, -3.7, climate=TEMPERATE)
    assert words in Found(LINK_BUDGET, scene, altitude_km=550, example="X", **given).warnings
    with pytest.raises(InputError, match="holds up to 55 GHz"):
        Found(LINK_BUDGET, scene, altitude_km=550, frequency_ghz=72, rain_rate_mm_h=5)
