"""Synthetic fleets to start from. The sites are real places, rounded; the satellites are not."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from subpoint.radio.climate import CLIMATE_FIELDS, Climate
from subpoint.scene.design import Walker
from subpoint.scene.edits import add_design, add_gateways
from subpoint.scene.gateway import AntennaBand, Gateway
from subpoint.scene.scene import Scene
from subpoint.scene.starter_imaging import EQUIPMENT, starter_targets

Preset = Literal["starter", "polar_star", "broadband", "bent_pipe"]

# Each has its position, height and antennas, and then its climate from the ITU's maps.
_SITES = (
    ("Svalbard", 78.23, 15.41, 500, 2, (9.39, 1.91, 5.85, 18.26, 0.733, 19.3, 266.0)),
    ("Troll", -72.01, 2.53, 1270, 2, (0.7, 2.29, 2.28, 4.41, 0.004, 3.5, 251.0)),
    ("Fairbanks", 64.86, -147.85, 200, 2, (17.9, 2.61, 10.73, 24.96, 0.742, 20.8, 270.5)),
    ("Wallops", 37.94, -75.46, 10, 1, (44.04, 3.78, 21.58, 53.22, 2.262, 60.3, 287.7)),
    ("Punta Arenas", -52.94, -70.87, 30, 1, (16.53, 1.58, 9.45, 24.77, 0.971, 37.4, 279.1)),
    ("Hartebeesthoek", -25.89, 27.69, 1540, 1, (43.67, 4.54, 14.44, 33.87, 1.352, 54.1, 290.5)),
    ("Singapore", 1.31, 103.70, 30, 1, (100.78, 4.97, 22.85, 62.02, 3.628, 132.2, 299.9)),
    ("Awarua", -46.53, 168.38, 10, 1, (31.04, 2.07, 12.43, 33.91, 1.219, 50.2, 283.5)),
)
_DISHES = (
    {"band": "X", "dish": {"dish_m": 7.3}},
    {"band": "S", "dish": {"dish_m": 7.3, "up_eirp_dbw": 50}},
)

_TELEPORTS = (
    ("Svalbard", 78.23, 15.41),
    ("Fairbanks", 64.86, -147.85),
    ("Nuuk", 64.18, -51.72),
    ("Calgary", 51.05, -114.07),
    ("Boston", 42.36, -71.06),
    ("Miami", 25.76, -80.19),
    ("Los Angeles", 34.05, -118.24),
    ("Bogotá", 4.71, -74.07),
    ("Brasília", -15.79, -47.88),
    ("Santiago", -33.45, -70.67),
    ("Lisbon", 38.72, -9.14),
    ("Sofia", 42.70, 23.32),
    ("Accra", 5.60, -0.19),
    ("Nairobi", -1.29, 36.82),
    ("Johannesburg", -26.20, 28.05),
    ("Dubai", 25.20, 55.27),
    ("Almaty", 43.24, 76.89),
    ("Chennai", 13.08, 80.27),
    ("Singapore", 1.31, 103.70),
    ("Tokyo", 35.68, 139.69),
    ("Perth", -31.95, 115.86),
    ("Brisbane", -27.47, 153.03),
)

_FLEETS: dict[str, dict[str, float | str]] = {
    "Imager": {
        "satellites": 48,
        "planes": 4,
        "phasing": 1,
        "pattern": "star",
        "altitude_km": 525,
        "ltdn_hours": 10.5,
    },
    "Polar": {
        "satellites": 66,
        "planes": 6,
        "phasing": 3,
        "pattern": "star",
        "node_spacing_deg": 31.6,
        "altitude_km": 780,
        "inclination_deg": 86.4,
    },
    "Broadband": {
        "satellites": 1584,
        "planes": 72,
        "phasing": 39,
        "altitude_km": 550,
        "inclination_deg": 53,
    },
    "Bent pipe": {
        "satellites": 432,
        "planes": 12,
        "phasing": 6,
        "pattern": "star",
        "altitude_km": 1200,
        "inclination_deg": 88,
    },
}
_COMMANDS = {"up_frequency_ghz": 2.05, "up_rate_mbps": 0.064, "up_g_over_t_db": -28}
_ISOFLUX_DBI = ((0, -2), (30, 1), (60, 6), (70, 5), (90, -5))
_IMAGER_RADIO = {
    "frequency_ghz": 8.2,
    "rate_mbps": 150,
    "power_dbw": 10,
    "tx_gain_pattern": _ISOFLUX_DBI,
}
_POLAR_RADIO = {"frequency_ghz": 2.25, "rate_mbps": 4, "eirp_dbw": 8}
# Transmit time limits the fleets more than antennas do, so a lost pass can be made up elsewhere.
_PROFILES: dict[str, dict[str, Any]] = {
    "Imager": {
        "radios": [
            {"band": "X", "transmit_min_per_orbit": 2, "hardware": _IMAGER_RADIO | _COMMANDS}
        ],
        "generation_mbps": 2.5,
        "storage_gb": 32,
        "daily_need_min": 20,
        **EQUIPMENT,
    },
    "Polar": {
        "radios": [
            {"band": "S", "transmit_min_per_orbit": 2, "hardware": _POLAR_RADIO | _COMMANDS}
        ],
        "generation_mbps": 0.05,
        "storage_gb": 1,
        "daily_need_min": 15,
    },
    "Broadband": {"radios": [{"band": "Ka", "rate_mbps": 1200}]},
    "Bent pipe": {"radios": [{"band": "Ka", "rate_mbps": 1200}]},
}
_WITH_CROSSLINKS = ("Polar", "Broadband")
_FLEETS_OF = {"starter": ("Imager", "Polar"), "polar_star": ("Polar",), "broadband": ("Broadband",)}


def preset_scene(preset: Preset, clock: datetime) -> Scene:
    """Build a preset scene, whose elements' epoch is the midnight before `clock`."""
    epoch = clock.replace(hour=0, minute=0, second=0, microsecond=0)
    if preset == "bent_pipe":
        return _serving_users(epoch)
    gateways = [
        Gateway(
            name=name,
            lat_deg=lat_deg,
            lon_deg=lon_deg,
            height_m=height_m,
            antennas=antennas,
            dishes=() if preset == "broadband" else tuple(map(AntennaBand.model_validate, _DISHES)),
            climate=Climate.model_validate(dict(zip(CLIMATE_FIELDS, climate, strict=True))),
            preset=True,
        )
        for name, lat_deg, lon_deg, height_m, antennas, climate in _SITES
    ]
    scene = Scene(targets=starter_targets() if preset == "starter" else None)
    return _with_fleets(add_gateways(scene, gateways), _FLEETS_OF[preset], epoch)


def _with_fleets(scene: Scene, names: Sequence[str], epoch: datetime, **facts: Any) -> Scene:
    """Return the scene with the named preset fleets added, and `facts` set on every fleet."""
    for name in names:
        design, has_links = Walker.model_validate(_FLEETS[name]), name in _WITH_CROSSLINKS
        scene = add_design(scene, name, design, epoch, injected=False, crosslinks=has_links)
    return scene.replace(
        constellations=[
            constellation.replace(preset=True, profile=_profile(constellation.name), **facts)
            for constellation in scene.constellations
        ]
    )


def _profile(name: str) -> dict[str, Any]:
    own = _PROFILES[name]
    return own | {"from_preset": [field for field in own if field != "radios"]}


def _serving_users(epoch: datetime) -> Scene:
    """Return the bent-pipe preset: a fleet that serves users, and its teleports."""
    gateways = [
        Gateway(name=name, lat_deg=lat_deg, lon_deg=lon_deg, antennas=12, preset=True)
        for name, lat_deg, lon_deg in _TELEPORTS
    ]
    return _with_fleets(add_gateways(Scene(), gateways), ["Bent pipe"], epoch, serves_users=True)
