"""Describes the system that a report's results studied, from the scenes that they ran on."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from subpoint.core.constants import Floats
from subpoint.core.times import readable
from subpoint.core.values import Frozen
from subpoint.core.wording import position_text
from subpoint.motion.fleet import motion_of
from subpoint.radio.hardware import SETTINGS, stated
from subpoint.results.chart import MOST_MARKS, Place, WorldMap
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.profile import Profile
from subpoint.scene.scene import Scene

ORBIT_COLUMNS = ("Constellation", "Satellites", "Orbit", "Source", "Spacecraft and radios")
SITE_COLUMNS = ("Gateway", "Position", "Mask", "Antennas", "Hardware")
_EQUIPMENT = {
    "sensor": "{}",
    "max_off_nadir_deg": "{:g}° off nadir",
    "swath_km": "{:g} km swath",
    "slew_deg_s": "slews at {:g}°/s",
    "slew_deg_s2": "{:g}°/s²",
    "settle_s": "settles in {:g} s",
    "duration_s": "images of {:g} s",
    "data_rate_mbps": "{:g} Mbit/s",
    "min_sun_deg": "Sun above {:g}°",
    "battery_wh": "{:g} Wh battery",
    "max_discharge_percent": "{:g}% discharge at most",
    "solar_w": "{:g} W array",
    "idle_w": "{:g} W idle",
    "imaging_w": "{:g} W more imaging",
    "slew_w": "{:g} W more slewing",
    "transmit_w": "{:g} W more transmitting",
    "ageing_percent_per_year": "ageing {:g}% a year",
    "age_years": "{:g} years old",
    "cell_efficiency_percent": "panels of {:g}%",
}


class StudiedSystem(NamedTuple):
    """Rows for the assets of some scenes. An asset that differs between them has a row for each."""

    orbits: list[tuple[str, ...]]
    sites: list[tuple[str, ...]]
    what_ifs: list[str]
    map: WorldMap | None


def studied_system(scenes: Iterable[Scene]) -> StudiedSystem:
    """Describe the assets that are switched on in any of the scenes, and their what-ifs."""
    orbits: dict[tuple[str, ...], None] = {}
    sites: dict[tuple[str, ...], Place] = {}
    what_ifs: dict[str, None] = {}
    for scene in scenes:
        for constellation in scene.constellations:
            if constellation.enabled and len(constellation.elements):
                orbits[_orbit_row(constellation)] = None
        for gateway in scene.gateways:
            if gateway.enabled:
                name = scene.gateway_labels[gateway.id]
                place = Place(name=name, lat_deg=gateway.lat_deg, lon_deg=gateway.lon_deg)
                sites[_site_row(name, gateway)] = place
        what_ifs |= dict.fromkeys(scene.describe_what_ifs())
    places = list(dict.fromkeys(sites.values()))[:MOST_MARKS]
    world = WorldMap(title="Gateways", places=places) if places else None
    return StudiedSystem([*orbits], [*sites], [*what_ifs], world)


def _orbit_row(constellation: Constellation) -> tuple[str, ...]:
    """Return a constellation's cells: name, count, orbit, source, and spacecraft and radios."""
    elements = constellation.elements
    if constellation.design:
        orbit, source = constellation.design.describe(), "Designed"
    else:
        mean = motion_of(elements).mean_orbits()
        orbit = f"{_range(mean.altitude_km, 0)} km, {_range(mean.inclination_deg, 1)}°"
        kind = "Element sets" if elements.is_element_set.all() else "Own orbits"
        source = f"{kind} of {readable(constellation.median_epoch_s // 60 * 60)}"
    return constellation.name, f"{len(elements):,}", orbit, source, _body(constellation.profile)


def _range(values: Floats, decimals: int) -> str:
    """Write the least and the greatest of some values, or one value if they are alike."""
    known = values[np.isfinite(values)]
    ends = (known.min(), known.max()) if len(known) else ()
    return " to ".join(dict.fromkeys(f"{end:,.{decimals}f}" for end in ends))


def _body(profile: Profile) -> str:
    """Describe a satellite's size, payload, power and radios in one cell."""
    sizes = (profile.mass_kg, "kg"), (profile.area_m2, "m²"), (profile.storage_gb, "GB of storage")
    parts = [", ".join(f"{size:g} {unit}" for size, unit in sizes if size)]
    for name, equipment in (("Payload", profile.payload), ("Power", profile.power)):
        values = equipment.model_dump(exclude_defaults=True) if equipment else {}
        texts = [_EQUIPMENT[field].format(values[field]) for field in _EQUIPMENT if field in values]
        texts += [f"{p['area_m2']:g} m² facing {p['facing']}" for p in values.get("panels", ())]
        parts.append(_in_band(name, ", ".join(texts)) if texts else "")
    for radio in profile.radios:
        rate = f"{radio.rate_mbps:g} Mbit/s" if radio.rate_mbps else ""
        parts.append(_in_band(radio.band, _settings(radio.hardware) or rate))
    return ". ".join(filter(None, parts)) or "Not stated"


def _site_row(name: str, gateway: Gateway) -> tuple[str, ...]:
    """Return a gateway's cells: name, position, mask, number of antennas and hardware."""
    mask = f"{gateway.mask_deg:g}°" + (", and a horizon" if gateway.horizon else "")
    bands: dict[str, dict[str, None]] = {}
    for own in gateway.dishes:
        bands.setdefault(_settings(own.dish), {})[own.band] = None
    dishes = [_in_band(", ".join(names), settings) for settings, names in bands.items()]
    hardware = ". ".join(dishes or (band.name for band in gateway.bands)) or "Not stated"
    position = position_text(gateway.lat_deg, gateway.lon_deg)
    return name, position, mask, str(gateway.antennas), hardware


def _in_band(band: str, settings: str) -> str:
    return f"{band}: {settings}" if settings else band


def _settings(hardware: Frozen | None) -> str:
    """Write the downlink's stated numbers, each with its label and unit."""
    labelled = (
        (*SETTINGS[name][:2], value)
        for name, value in stated(hardware).items()
        if isinstance(value, int | float) and name in SETTINGS and not name.startswith("up_")
    )
    return ", ".join(f"{label} {value:g} {unit or ''}".strip() for label, unit, value in labelled)
