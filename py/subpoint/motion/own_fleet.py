"""Own orbits as satellites of a fleet."""

from collections.abc import Sequence

import numpy as np

from subpoint.motion.elements import ELEMENT_DTYPE, ElementSets
from subpoint.motion.osculating import summary_rows
from subpoint.motion.own import Ephemeris, StateVector
from subpoint.motion.tabulated import Tabulated


def own_fleet(
    names: Sequence[str],
    designators: Sequence[str],
    orbits: Sequence[Ephemeris] | Sequence[StateVector],
) -> ElementSets:
    """Make a fleet of ephemerides or state vectors, whose ids are yet to be given."""
    labels = tuple(names), tuple(designators)
    epochs_s = np.array([o.span_s[0] if isinstance(o, Ephemeris) else o.epoch_s for o in orbits])
    if tables := [orbit for orbit in orbits if isinstance(orbit, Ephemeris)]:
        motion = Tabulated(ElementSets(np.zeros(len(tables), ELEMENT_DTYPE), *labels), tables)
        states = np.hstack(motion.paired_states_teme(epochs_s, None))
    else:
        states = np.array([orbit.state for orbit in orbits if isinstance(orbit, StateVector)])
    return ElementSets(summary_rows(epochs_s, states[:, :3], states[:, 3:]), *labels, tuple(orbits))
