"""Adds antenna windows to a scene, and refuses contacts that overlap."""

import math
from collections import defaultdict
from collections.abc import Iterable

from subpoint.core.errors import InputError, LimitError
from subpoint.core.values import validated
from subpoint.core.wording import counted, shortened
from subpoint.planning.model.carry_over import contact_id
from subpoint.planning.model.network import Contact
from subpoint.planning.model.schedule import Occupancy
from subpoint.scene.bookings import MOST_WINDOWS, AntennaWindow, WindowKind
from subpoint.scene.gateway import Gateway
from subpoint.scene.scene import Scene


class WindowEditor:
    """An editor of antenna windows that refuses only contacts which overlap.

    A plan may be given a shorter turnaround than the site's.
    """

    def __init__(self, scene: Scene, windows: Iterable[AntennaWindow]) -> None:
        self._scene = scene
        self._windows: dict[AntennaWindow, None] = {}
        self._site_of = {gateway.id: site for site, gateway in enumerate(scene.gateways)}
        self._occupancy = Occupancy([math.ceil(g.setup_s + g.teardown_s) for g in scene.gateways])
        self._window_of: dict[Contact, AntennaWindow] = {}
        self._committed = defaultdict(list)
        for contact in scene.committed.booked:
            self._committed[contact.satellite_id, contact.gateway].append(contact)
        for window in windows:
            self._add(window)

    def _add(self, window: AntennaWindow) -> AntennaWindow:
        """Add a window without any check, and note the time that it takes if it is a contact."""
        self._windows[window] = None
        if window.is_contact:
            where = window.satellite_id or 0, self._site_of[window.gateway], window.antenna or 1
            contact = Contact(window.start_s, window.end_s, *where, 0, window.contact_id)
            self._occupancy.add(contact)
            self._window_of[contact] = window
        return window

    def scene(self) -> Scene:
        """Return the scene with the edited windows in time order, refusing too many."""
        if len(self._windows) > MOST_WINDOWS:
            raise LimitError(
                f"A scene holds at most {MOST_WINDOWS:,} windows, and this would make "
                f"{len(self._windows):,}. Remove old ones first."
            )
        return self._scene.replace(
            windows=sorted(self._windows, key=lambda w: (w.start_s, w.gateway))
        )

    def enter(
        self,
        kind: WindowKind,
        gateway: Gateway,
        antenna: int | None,
        number: int | None,
        start_s: int,
        end_s: int,
        name: str = "",
        event: tuple[str, int] = ("", 0),
    ) -> AntennaWindow:
        """Check a new window and add it, with an antenna and an id if it is a contact."""
        if antenna and antenna > gateway.antennas:
            raise InputError(
                f"{shortened(gateway.name)} has {counted(gateway.antennas, 'antenna')}, "
                f"so no antenna {antenna}."
            )
        fields = {
            "kind": kind,
            "gateway": gateway.id,
            "satellite_id": number,
            "start_s": start_s,
            "end_s": end_s,
            "event_uid": event[0],
            "event_sequence": event[1],
        }
        if number is None or kind not in ("booked", "locked"):
            return self._add(validated(AntennaWindow, fields | {"antenna": antenna}))
        new = Contact(start_s, end_s, number, self._site_of[gateway.id], 0, 0)
        for other in self._occupancy.on_satellite_during(new):
            if other[:4] == new[:4] and self._window_of[other].kind == kind:
                return self._window_of[other]
            raise self._clash(other, "a satellite talks to one antenna at a time")
        committed = self._committed[number, gateway.id]
        planned = next((c for c in committed if c.start_s < end_s and c.end_s > start_s), None)
        antenna = antenna or max(
            range(1, gateway.antennas + 1),
            key=lambda n: (self._room_s(new, n), bool(planned and planned.antenna == n)),
        )
        for other in self._occupancy.on_antenna_during(new, antenna):
            if _between_s(new, other) < 0:
                raise self._clash(other, "an antenna serves one satellite at a time")
        taken = {contact.id for contact in self._occupancy.of_satellite[number]}
        names = filter(None, (planned.contact_id if planned else "", name))
        name = next(
            (free for free in names if free not in taken), contact_id(number, gateway.id, start_s)
        )
        return self._add(
            validated(AntennaWindow, fields | {"antenna": antenna, "contact_id": name})
        )

    def _room_s(self, new: Contact, antenna: int) -> int:
        """Return the time to the nearest contact on this antenna, up to a whole turnaround."""
        near = self._occupancy.on_antenna_during(new, antenna)
        enough_s = self._occupancy.turnaround_s[new.site]
        return min((_between_s(new, other) for other in near), default=enough_s)

    def _clash(self, other: Contact, rule: str) -> InputError:
        return InputError(
            f"It clashes with {described(self._scene, self._window_of[other])}: {rule}."
        )


def _between_s(first: Contact, second: Contact) -> int:
    """Return the time between two contacts, which is negative if they overlap."""
    return max(first.start_s - second.end_s, second.start_s - first.end_s)


def described(scene: Scene, window: AntennaWindow) -> str:
    """Describe a window in a phrase: its kind, satellite, gateway, antenna and times."""
    name = window.satellite_id and scene.system.fleet.name_of(window.satellite_id)
    noun = "contact" if window.is_contact else "pass" if window.kind == "barred" else "window"
    return (
        f"the {window.kind} {noun}{f' of {name}' if name else ''} "
        f"at {scene.gateway_labels[window.gateway]}"
        f"{f', antenna {window.antenna}' if window.antenna else ''}, {window.when}"
    )
