"""The window and subjects that every analysis takes, resolved against a scene."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from pydantic import Field

from subpoint.analysis.orbit_warnings import own_orbit_warnings, span_warnings
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats, Indices
from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import ANALYSIS_DAYS, TABLE_ROWS
from subpoint.core.times import readable
from subpoint.core.values import (
    Frozen,
    GatewayNames,
    Hours,
    MaskDeg,
    Moment,
    SatelliteNames,
)
from subpoint.core.wording import counted, rounded_up, shortened
from subpoint.results import table
from subpoint.scene.lookup import find_gateways, find_satellites
from subpoint.scene.scene import Scene
from subpoint.scene.scope import Scope

STALE_DAYS = 14
_NAMED = 3


class FleetWindow(Frozen):
    """The parameters that all analyses share. A tool fills in `start` and `hours`."""

    start: Moment | None = argument(None, otherwise="the clock")
    hours: Hours = Field(24.0, gt=0)
    satellites: SatelliteNames | None = argument(
        None, description="Numbers, names or constellations.", otherwise="all"
    )

    @classmethod
    def read_off_the_clock(cls, scene: Scene) -> tuple[str, ...]:
        """Name the fields into which a tool writes the clock, if they are left out."""
        return ("start",)

    def usual_hours(self, scene: Scene) -> float:
        """Return the length of the window where the call gives none, what-ifs aside."""
        return self.hours

    def followed_s(self) -> float:
        """Return for how long from the window's start the analysis follows the orbits."""
        return math.inf

    def scene_studied(self, scene: Scene) -> Scene:
        """Return the scene to study, which is empty if the arguments hold all that is studied."""
        return scene


class Window(FleetWindow):
    """The parameters of an analysis that looks from the ground."""

    mask_deg: MaskDeg | None = Field(None, description="Replaces each gateway's own mask.")
    gateways: GatewayNames | None = argument(
        None, description="Ids, names or providers.", otherwise="all"
    )

    def sites_in(self, scene: Scene) -> tuple[Scene, list[str]]:
        """Return a scene that has the gateways which are asked for, and their ids."""
        return scene, [
            gateway.id for gateway in find_gateways(scene, self.gateways or (), working=True)
        ]


@dataclass(frozen=True)
class Study(Scope):
    """A scope as an analysis was asked for it, with the warnings that any result may need."""

    followed_s: float = math.inf
    """The orbits are followed for at most this long. How old they grow after that is moot."""

    @classmethod
    def of(cls, scene: Scene, window: FleetWindow, most_days: int = ANALYSIS_DAYS) -> "Study":
        """Resolve a window's times and subjects in a scene, refusing more than `most_days`."""
        if window.start is None:
            raise InputError("start is required.")
        if window.hours > most_days * 24:
            raise LimitError(
                f"This analysis covers at most {most_days} days ({most_days * 24:,} hours), "
                f"and {window.hours:,.12g} hours were asked for. Shorten the window."
            )
        start_s = window.start.timestamp()
        satellite_ids = find_satellites(scene, window.satellites or ())
        mask_deg, gateway_ids = None, list[str]()
        if isinstance(window, Window):
            mask_deg, (scene, gateway_ids) = window.mask_deg, window.sites_in(scene)
        return cls(
            window.scene_studied(scene),
            start_s,
            start_s + window.hours * 3600,
            mask_deg,
            frozenset(satellite_ids) or None,
            frozenset(gateway_ids) or None,
            window.followed_s(),
        )

    @property
    def followed(self) -> Scope:
        """The part of the study in which it follows the orbits, which is usually all of it."""
        end_s = self.start_s + self.followed_s
        return replace(self, end_s=end_s) if end_s < self.end_s else self

    def require_satellites(self) -> None:
        if not len(self.fleet):
            raise InputError(
                "There are no satellites to analyse. Import element sets, add a constellation, "
                "or switch one on."
            )

    def require_gateways(self) -> None:
        if not self.gateways:
            raise InputError(
                "There are no gateways to analyse. Import a list, add one, or switch one on."
            )

    @cached_property
    def in_orbit(self) -> int:
        """The number of satellites that can be propagated at some time in the window."""
        firsts_s, lasts_s = self.motion.usable_span_s(*self.window_s)
        return int((firsts_s < lasts_s).sum())

    def element_ages_days(self) -> Floats:
        """Return the days from each imported element set's epoch to its farthest use."""
        edges_s = self.followed.window_s
        ages_days = np.maximum(*(abs(self.fleet.ages_days(edge_s)) for edge_s in edges_s))
        return np.asarray(ages_days[~np.isnan(ages_days)])

    def age_warnings(self) -> list[str]:
        """Warn of stale elements. Every result gets these, so an analysis need not add them."""
        ages_days = self.element_ages_days()
        stale = int((ages_days > STALE_DAYS).sum())
        if not stale:
            return own_orbit_warnings(self.followed)
        return [
            f"The window is more than {STALE_DAYS} days from the epoch of "
            f"{counted(stale, 'element set')} (up to {ages_days.max():,.0f} days), so times may be "
            "minutes off or worse. Import fresh elements, or move the clock to their date.",
            *own_orbit_warnings(self.followed),
        ]

    def what_ifs_outside(self) -> list[str]:
        """Warn of the what-ifs that lie outside the window. Every result gets these too."""
        outside = [
            self.scene.describe(mutation)
            for mutation in self.scene.mutations
            for start_s, end_s in [getattr(mutation, "interval", self.window_s)]
            if start_s >= self.end_s or end_s <= self.start_s
        ]
        warnings = [f"Outside this window, and so without effect here: {text}." for text in outside]
        if rest := len(outside[_NAMED:]):
            warnings[_NAMED:] = [f"Also outside this window: {counted(rest, 'further what-if')}."]
        return warnings

    def failure_warnings(self) -> list[str]:
        """Warn of the objects that cannot be propagated through the whole window."""
        failures = self.motion.failures(self.start_s, self.end_s)
        failures = [failure for failure in failures if self.fleet.is_element_set[failure.satellite]]
        if not failures:
            return span_warnings(self)
        named = []
        for index, time_s, is_before, reason in failures[:_NAMED]:
            side = "before" if is_before else "from"
            name = f"{shortened(self.fleet.names[index])} ({self.fleet.ids[index]})"
            named.append(f"{name} {side} about {readable(time_s // 60 * 60)}, as {reason}")
        if len(failures) > len(named):
            named.append(f"and {len(failures) - len(named):,} more")
        return [
            f"{counted(len(failures), 'object')} cannot be propagated through the window, and "
            f"{'is' if len(failures) == 1 else 'are'} left out where that fails: "
            f"{'; '.join(named)}. Import fresh elements for any that are still in orbit.",
            *span_warnings(self),
        ]


def satellite_columns(scope: Scope, satellite: Indices | None = None) -> list[table.Column]:
    """Make the columns of number and name, for these indices into the fleet or for all of it."""
    rows = np.arange(len(scope.fleet)) if satellite is None else satellite
    return [
        table.ids("satellite_id", "Number", scope.fleet.ids[rows]),
        table.categories("satellite", "Satellite", rows, scope.fleet.names),
    ]


def refuse_past_row_limit(estimated_rows: float, what: str) -> None:
    """Raise `LimitError` if a table would be too long. `what` names its rows, in the plural."""
    if estimated_rows > TABLE_ROWS:
        raise LimitError(
            f"That would give about {rounded_up(estimated_rows / 1e6):,.10g} million {what}, and "
            f"the limit is {TABLE_ROWS // 1_000_000} million rows. Narrow the hours, satellites or "
            "gateways."
        )
