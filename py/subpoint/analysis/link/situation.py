"""What a link budget is asked for: a site and a satellite, along a pass or at chosen elevations."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from subpoint.analysis.link.parameters import Downlink, Uplink
from subpoint.analysis.link.sites import FINE_ELEVATIONS_DEG, overhead_range_km
from subpoint.analysis.link.tracking import TrackedPass, chosen_pass
from subpoint.analysis.places import PLACE_HINT, find_places, labelled
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.constants import EARTH_RADIUS_KM, Floats
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.values import Frozen, GatewayNames, Name, References, SatelliteNames, Seconds
from subpoint.core.wording import figure, shortened
from subpoint.radio.link import overhead_pass
from subpoint.scene.gateway import Gateway
from subpoint.scene.links import asked_ghz, pairings
from subpoint.scene.profile import Radio

_USUAL_ELEVATIONS_DEG = (5.0, 10.0, 20.0, 30.0, 45.0, 60.0, 90.0)
_FLUX = "Power flux density"


_further = partial(argument, section="More options")


class _LinkSubjects(Frozen):
    """The link's subjects, in a base class that is listed last so that a form starts with them."""

    satellites: References | None = None
    gateways: References | None = None
    elevations_deg: tuple[Annotated[float, Field(ge=0, le=90)], ...] | None = _further(
        None, max_length=200, otherwise="along the highest pass", synonyms="elevation"
    )


class LinkParameters(Window, Uplink, Downlink, _LinkSubjects):
    satellites: SatelliteNames | None = argument(None, otherwise="the first")
    gateways: GatewayNames | None = argument(None, otherwise="any")
    pass_number: int | None = _further(None, ge=1, description="From start.", synonyms="pass")
    step_s: Seconds = _further(10, ge=0.1, le=86_400, synonyms="step, every, sample")
    altitude_km: float | None = _further(
        None,
        ge=1,
        le=1e6,
        description="In place of a satellite.",
        synonyms="altitude, orbit, height",
    )
    range_km: float | None = _further(
        None, ge=0.001, le=1e10, description="In place of altitude.", synonyms="range, distance"
    )
    place: Name | None = _further(
        None, description=f"In place of a gateway. {PLACE_HINT}", names="place"
    )
    antenna: int | None = _further(None, ge=1, le=200, otherwise="the best")
    pfd_limit_dbw_m2: float | None = argument(
        None,
        "Flux density limit",
        "dBW/m²",
        ge=-300,
        le=0,
        description="In the reference bandwidth.",
        synonyms="pfd, flux",
        section=_FLUX,
    )
    pfd_bandwidth_khz: float = argument(
        4, "Reference bandwidth", "kHz", ge=0.001, le=1e7, section=_FLUX
    )


@dataclass(frozen=True)
class Situation:
    title: str
    site: Gateway
    radios: tuple[Radio, ...]
    altitude_km: float | None
    elevation_deg: Floats
    range_km: Floats
    range_rate_km_s: Floats
    tracked: TrackedPass | None = None

    def finely(self) -> "Situation":
        """Return the same path in small steps, to solve for where the link closes."""
        if self.tracked:
            fine = self.tracked.finely()
            return replace(
                self, elevation_deg=fine.elevation_deg, range_km=fine.range_km, tracked=fine
            )
        range_km = np.full(len(FINE_ELEVATIONS_DEG), self.range_km[0])
        if self.altitude_km:
            range_km = overhead_range_km(self.site, self.altitude_km, FINE_ELEVATIONS_DEG)
        return replace(self, elevation_deg=FINE_ELEVATIONS_DEG, range_km=range_km)


async def situation_of(study: Study, p: LinkParameters, progress: Progress) -> Situation:
    """Return the gateway, the radios and the look angles that a link budget is made for."""
    radios = study.scene.profile_of(int(study.fleet.ids[0])).radios if len(study.fleet) else ()
    frequency_ghz = asked_ghz(p.overrides)
    usable = {
        site.id
        for site in study.gateways
        if any(pairings(radios, site, n + 1, frequency_ghz) for n in range(site.antennas))
    }
    study = replace(study, gateway_ids=frozenset(usable)) if usable else study
    if p.elevations_deg or p.altitude_km or p.range_km or p.place:
        return _at_elevations(study, p, radios)
    tracked = await chosen_pass(study, p.pass_number, p.step_s, progress)
    altitude_km = float(tracked.study.motion.mean_orbits(tracked.found.satellite).altitude_km[0])
    looks = tracked.elevation_deg, tracked.range_km, tracked.range_rate_km_s
    return Situation(tracked.title, tracked.gateway, tracked.radios, altitude_km, *looks, tracked)


def _position(site: Gateway) -> tuple[float, float, float]:
    return site.lat_deg, site.lon_deg, site.height_m


def _at_elevations(
    study: Study, parameters: LinkParameters, radios: tuple[Radio, ...]
) -> Situation:
    """Return the situation of a budget at chosen elevations or a range, with no real pass."""
    sites = find_places(study, [parameters.place]) if parameters.place else []
    # A place at which a gateway stands has that gateway's climate and antennas.
    there = [g for g in study.gateways for place in sites if _position(g) == _position(place)]
    sites = labelled(study, there) or sites or labelled(study, study.gateways[:1])
    if not sites and parameters.rain_rate_mm_h:
        raise InputError("Rain needs a site. Give place, like “London 51.5 -0.14 31 m”.")
    site = sites[0] if sites else Gateway(name="sea level", lat_deg=40, lon_deg=0)
    usual_deg = (90.0,) if parameters.range_km else _USUAL_ELEVATIONS_DEG
    elevation_deg = np.unique(parameters.elevations_deg or usual_deg)
    if parameters.range_km:
        same = np.ones(len(elevation_deg))
        title = f"{figure(parameters.range_km)} km from {shortened(site.name)}"
        return Situation(
            title, site, radios, None, elevation_deg, same * parameters.range_km, same * np.nan
        )

    altitude_km, who = parameters.altitude_km, "a satellite"
    if altitude_km is None:
        study.require_satellites()
        altitude_km = float(study.motion.mean_orbits([0]).altitude_km[0])
        who = shortened(study.fleet.names[0])
    ground_km, orbit_km = EARTH_RADIUS_KM + site.height_m / 1000, EARTH_RADIUS_KM + altitude_km
    if not orbit_km > ground_km:
        raise InputError("The satellite is no higher than the site. Give a greater altitude_km.")
    title = f"{who} at {figure(altitude_km)} km over {shortened(site.name)}"
    looks = overhead_pass(ground_km, orbit_km, elevation_deg)
    return Situation(title, site, radios, altitude_km, elevation_deg, *looks)
