"""What every result must say about ephemerides, state vectors and burns."""

from collections.abc import Iterator

import numpy as np

from subpoint.core.constants import DAY_S
from subpoint.core.times import readable
from subpoint.core.wording import counted, listed, shortened
from subpoint.motion.own import StateVector
from subpoint.scene.mutations import Burn
from subpoint.scene.scope import Scope

_NAMED = 3
_DRAG_BELOW_KM = 700
_DRIFT_DAYS, _DRAG_DRIFT_DAYS = 14, 2


def span_warnings(scope: Scope) -> list[str]:
    """Warn of the ephemerides and state vectors that miss some of the window."""
    fleet = scope.fleet
    if not fleet.own:
        return []
    names: dict[str, list[str]] = {}
    for failure in scope.motion.failures(*scope.window_s):
        if not fleet.is_element_set[failure.satellite]:
            names.setdefault(failure.reason, []).append(fleet.names[failure.satellite])
    warnings = [
        f"{listed(own)} {'are each' if own[1:] else 'is'} left out where the window goes "
        f"outside its span: {reason}."
        for reason, own in names.items()
    ]
    if rest := sum(map(len, [*names.values()][_NAMED:])):
        warnings[_NAMED:] = [f"Also left out outside their spans: {counted(rest, 'satellite')}."]
    return warnings


def own_orbit_warnings(scope: Scope) -> list[str]:
    if not scope.fleet.own:
        return []
    return [*span_warnings(scope), *_drift_warnings(scope), *_burn_warnings(scope)]


def _drift_warnings(scope: Scope) -> Iterator[str]:
    """Warn of state vectors that the window follows for longer than they can be trusted."""
    mean = scope.motion.mean_orbits()
    is_low = mean.altitude_km - mean.axis_km * mean.eccentricity < _DRAG_BELOW_KM
    allowed_s = np.where(is_low, _DRAG_DRIFT_DAYS, _DRIFT_DAYS) * DAY_S
    first_s, last_s = scope.motion.usable_span_s(*scope.window_s)
    old = []
    for index, orbit in enumerate(scope.fleet.own):
        if isinstance(orbit, StateVector) and first_s[index] < last_s[index]:
            old += [scope.fleet.names[index]] * bool(
                last_s[index] > orbit.epoch_s + allowed_s[index]
            )
    if old:
        yield (
            f"The window runs days past the state vector of {listed(old)}. Its error grows with "
            "time, and drag may be twice or half of what is assumed, so times may be seconds to "
            "minutes off."
        )


def _burn_warnings(scope: Scope) -> Iterator[str]:
    """Warn of each burn that has no effect in the window, or that may count twice."""
    fleet = scope.fleet
    for burn in (mutation for mutation in scope.scene.mutations if isinstance(mutation, Burn)):
        for index in (fleet.index_of[n] for n in burn.satellite_ids if n in fleet.index_of):
            time_s = burn.time.timestamp()
            which = f"The burn of {shortened(fleet.names[index])} at {readable(time_s)}"
            if time_s >= scope.end_s:
                yield f"{which} comes after this window, and so has no effect here."
            elif np.isnan(scope.motion.positions_teme_km([time_s], [index])).any():
                yield f"{which} is not applied: its orbit has no state then."
            elif fleet.ages_days(time_s)[index] < 0:
                yield (
                    f"{which} lies before its element set's epoch. If the set shows it "
                    "already, it counts twice."
                )
