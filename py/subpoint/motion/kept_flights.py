"""The integrations that have been made, so that a what-if repeats none that it leaves alone."""

from collections import OrderedDict
from collections.abc import Sequence
from weakref import WeakValueDictionary

from subpoint.core.constants import DAY_S
from subpoint.motion.flight import FLIGHT_DAYS, Flight, usable_s
from subpoint.motion.own import StateVector

MOST_BYTES = 64_000_000
"""The most that is kept beyond what a motion still uses. A day of a low orbit takes 80 kB."""

_Key = tuple[StateVector, bool]
_alive = WeakValueDictionary[_Key, Flight]()
_recent = OrderedDict[_Key, Flight]()


def flights_of(orbits: Sequence[StateVector], *, while_usable: bool) -> list[Flight]:
    """Return the shared flight of each state vector, ended by `usable_s` if `while_usable`."""
    flights = []
    for orbit in orbits:
        if (flight := _alive.get(key := (orbit, while_usable))) is None:
            longest_s = usable_s(orbit) if while_usable else FLIGHT_DAYS * DAY_S
            flight = _alive[key] = Flight(orbit, longest_s)
        _recent[key] = flight
        _recent.move_to_end(key)
        flights.append(flight)
    # Flights grow as they are used, so their sizes are read anew.
    size_bytes = sum(flight.size_bytes for flight in _recent.values())
    while size_bytes > MOST_BYTES:
        size_bytes -= _recent.popitem(last=False)[1].size_bytes
    return flights
