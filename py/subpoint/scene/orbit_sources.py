"""Where a fleet's orbits come from, and when own ones can be used."""

import math
from collections.abc import Sequence
from datetime import datetime

from subpoint.core.intervals import Interval
from subpoint.core.times import from_unix
from subpoint.core.wording import counted, listed
from subpoint.motion.elements import ElementSets
from subpoint.motion.own import Ephemeris, Manoeuvred, OwnOrbit, StateVector
from subpoint.scene.scene import Scene


def without_burns(orbit: OwnOrbit | None) -> Ephemeris | StateVector | None:
    return orbit.base if isinstance(orbit, Manoeuvred) else orbit


def own_span_s(orbit: OwnOrbit | None) -> Interval | None:
    """Return when an own orbit can be used, or None for an element set.

    A state vector may come down before that span ends.
    """
    source = without_burns(orbit)
    if isinstance(source, StateVector):
        # Imported late: the page starts without it.
        from subpoint.motion.flight import usable_s

        return source.epoch_s, source.epoch_s + usable_s(source)
    return source.span_s if source else None


def own_sources(fleet: ElementSets) -> str:
    """Count a fleet's own orbits in words, as `2 ephemerides and 1 state vector`."""
    kinds = [type(without_burns(orbit)) for orbit in fleet.own]
    nouns = {Ephemeris: ("ephemeris", "ephemerides"), StateVector: ("state vector", "")}
    return listed([counted(n, *noun) for kind, noun in nouns.items() if (n := kinds.count(kind))])


def own_spans_s(scene: Scene, ids: Sequence[int]) -> list[Interval]:
    """List the spans of the own orbits of these satellites, or of all if none is named."""
    fleet = scene.system.fleet
    orbits = [fleet.own_orbit(fleet.index_of[n]) for n in ids] if ids else fleet.own
    return [span_s for orbit in orbits if (span_s := own_span_s(orbit))]


def start_in_span(scene: Scene, ids: Sequence[int], clock: datetime) -> datetime:
    """Return the clock's time, or the first that all these satellites' own orbits cover."""
    spans_s = own_spans_s(scene, ids)
    if all(start_s <= clock.timestamp() < end_s for start_s, end_s in spans_s):
        return clock
    return from_unix(math.ceil(max(spans_s)[0]))
