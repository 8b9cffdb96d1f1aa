"""Where to point and what to tune along a pass, for the tables, the files and the pass view."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import field_validator

from subpoint.core.arguments import argument
from subpoint.core.constants import LIGHT_KM_S, Floats
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, Name
from subpoint.core.wording import listed, shortened
from subpoint.geometry.look import Looks, looks_from, refracted_deg
from subpoint.geometry.rotator import Commands, commands_for
from subpoint.radio.hardware import FrequencyGhz, Transceiver
from subpoint.radio.link import doppler_khz
from subpoint.results import table
from subpoint.scene.lookup import folded, satellite_label, unknown_name
from subpoint.scene.scene import Scene
from subpoint.scene.scope import Scope

_HIGHEST_GHZ = 130
_MOST_ROTATOR_STEPS = 20_000


class Tuning(NamedTuple):
    """The frequencies of a radio or a transmitter, as they are aboard the satellite."""

    name: str = ""
    down_ghz: float | None = None
    up_ghz: float | None = None

    @classmethod
    def of(cls, band: str, radio: Transceiver | None) -> "Tuning":
        return cls(f"{band} band", radio.frequency_ghz, radio.up_frequency_ghz) if radio else cls()

    @property
    def is_known(self) -> bool:
        return bool(self.down_ghz or self.up_ghz)

    @property
    def label(self) -> str:
        return f"{self.name} ({1000 * (self.down_ghz or self.up_ghz or 0):.10g} MHz)"


class PointingOptions(Frozen):
    frequency_ghz: FrequencyGhz | None = argument(
        None,
        description="Of the downlink.",
        otherwise="the radio's",
        synonyms="frequency, downlink",
    )
    up_frequency_ghz: FrequencyGhz | None = argument(
        None, "Uplink frequency", otherwise="the radio's", synonyms="uplink"
    )
    transmitter: Name | None = argument(
        None,
        description="An imported one, by part of its name or its MHz.",
        otherwise="the only one",
        synonyms="transmitter",
    )
    refraction: bool = argument(
        False,
        description="Raise elevations as standard air does.",
        synonyms="refraction, refracted, apparent elevation",
    )

    @field_validator("frequency_ghz", "up_frequency_ghz")
    @classmethod
    def _is_not_megahertz(cls, ghz: float | None) -> float | None:
        if ghz and ghz > _HIGHEST_GHZ:
            raise ValueError(f"{ghz:g} GHz is above every satellite band. Write “{ghz:g} MHz”")
        return ghz

    def tuning(self, scene: Scene, satellite_id: int, of_the_radio: Tuning) -> Tuning:
        """Return what the call gives, or else the radio's frequencies or the only transmitter's."""
        known = transmitters_of(scene, satellite_id)
        if self.transmitter:
            chosen = _named(known, self.transmitter, satellite_label(scene, satellite_id))
        elif self.frequency_ghz:
            # Another downlink says nothing of the uplink that goes with it.
            chosen = Tuning()
        else:
            chosen = known[0] if len(known) == 1 and not of_the_radio.is_known else of_the_radio
        down_ghz = self.frequency_ghz or chosen.down_ghz
        return Tuning(chosen.name, down_ghz, self.up_frequency_ghz or chosen.up_ghz)


def transmitters_of(scene: Scene, satellite_id: int) -> list[Tuning]:
    """Return the frequencies, in GHz, of each transmitter that the scene lists for a satellite."""
    return [
        Tuning(known.name, *(hz and hz / 1e9 for hz in (known.downlink_hz, known.uplink_hz)))
        for known in scene.transmitters
        if known.satellite_id == satellite_id
    ]


def _named(known: Sequence[Tuning], typed: str, satellite: str) -> Tuning:
    """Find the one tuning that a typed name or frequency means."""
    wanted = folded(typed)
    matches = [one for one in known if wanted in (folded(one.name), folded(one.label))]
    if number := re.fullmatch(r"(\d{2,6}(?:\.\d*)?) ?(?:mhz)?", wanted):
        # A listed frequency may hold a measured drift of a few kilohertz.
        ghz = float(number[1]) / 1000
        matches = matches or [k for k in known if abs((k.down_ghz or k.up_ghz or 0) - ghz) < 4e-6]
    matches = matches or [one for one in known if wanted in folded(one.name)]
    if not matches:
        raise unknown_name(f"transmitter of {satellite} called", typed, (k.label for k in known))
    if len({match[1:] for match in matches}) > 1:
        labels = listed([match.label for match in matches], 8)
        raise InputError(f"“{shortened(typed)}” is ambiguous. Choose among {labels}.")
    return matches[0]


class PassPointing(NamedTuple):
    looks: Looks
    """The elevations are the apparent ones, if refraction was asked for."""
    commands: Commands | None
    """These are the rotator's, if the gateway describes one."""
    tuning: Tuning

    def doppler_columns(self) -> list[table.Column]:
        """Return the downlink's shift, and the frequencies to receive on and to transmit on."""
        _, down_ghz, up_ghz = self.tuning
        rate_km_s = self.looks.range_rate_km_s
        received_share, columns = 1 - rate_km_s / LIGHT_KM_S, []
        if down_ghz:
            down_mhz = 1000 * down_ghz * received_share
            columns += [
                table.numbers("doppler_khz", "Doppler", doppler_khz(rate_km_s, down_ghz), "kHz", 3),
                table.numbers("downlink_mhz", "Receive on", down_mhz, "MHz", 6),
            ]
        if up_ghz:
            # The uplink is shifted beforehand, so that it arrives on its own frequency.
            up_mhz = 1000 * up_ghz / received_share
            columns.append(table.numbers("uplink_mhz", "Transmit on", up_mhz, "MHz", 6))
        return columns


def pointing_along(
    scope: Scope, site: int, satellite: int, times_s: Floats, tuning: Tuning, *, refraction: bool
) -> PassPointing:
    """Return the look angles at the times, with commands for the gateway's rotator, if any."""
    gateway = scope.gateways[site]

    def looks_at(at_s: Floats) -> Looks:
        looks = looks_from(scope.sites, site, scope.motion, satellite, at_s)
        if not refraction:
            return looks
        return looks._replace(elevation_deg=refracted_deg(looks.elevation_deg, gateway.height_m))

    if not gateway.rotator:
        return PassPointing(looks_at(times_s), None, tuning)
    # The rotator is followed every second, so that its error does not depend on the rows' step.
    step_s = max(1, (times_s[-1] - times_s[0]) // _MOST_ROTATOR_STEPS)
    fine_s = np.union1d(times_s, np.arange(np.ceil(times_s[0]), times_s[-1], step_s))
    fine, rows = looks_at(fine_s), fine_s.searchsorted(times_s)
    azimuth_deg, elevation_deg, *facts = commands_for(gateway.rotator, fine_s, *fine[:2])
    commands = Commands._make([azimuth_deg[rows], elevation_deg[rows], *facts])
    return PassPointing(Looks._make(column[rows] for column in fine), commands, tuning)
