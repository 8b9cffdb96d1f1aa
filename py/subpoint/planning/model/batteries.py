"""The batteries of a scope's satellites, and the questions about what their profiles leave out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.intervals import Interval, without
from subpoint.core.progress import Progress
from subpoint.core.reservoir import Flows
from subpoint.core.wording import listed
from subpoint.geometry.shadow import find_eclipses
from subpoint.planning.model.network import NEVER_GIVEN_UP, Contact, Network
from subpoint.power.arrays import dark_spans_s
from subpoint.power.battery import Battery
from subpoint.scene.bookings import AntennaWindow, CommittedContact
from subpoint.scene.imaging import CommittedImage
from subpoint.scene.scope import Scope

_ASKED = {
    "battery_wh": "the battery's capacity",
    "solar_w": "the solar array's power",
    "cell_efficiency_percent": "the panels' efficiency",
    "age_years": "the arrays' age",
    "idle_w": "the idle load",
    "imaging_w": "the load while imaging",
    "slew_w": "the load while slewing",
    "transmit_w": "the load while transmitting",
}


def require_power(scope: Scope, satellites: Iterable[int], *loads: str) -> None:
    """Ask for what these satellites' power systems lack, of the basics and of the named fields."""
    lacks = {
        satellite_id: unstated
        for satellite_id in scope.fleet.ids[list(satellites)].tolist()
        if (power := scope.scene.profile_of(satellite_id).power)
        and (unstated := power.unstated(*loads))
    }
    if lacks:
        names = scope.profile_names(lacks)
        fields = list(dict.fromkeys(field for unstated in lacks.values() for field in unstated))
        raise MissingInputError(
            f"What {'are' if fields[1:] else 'is'} {listed([_ASKED[f] for f in fields], 9)} "
            f"of {listed(names)}? Give {listed(fields, 9)} with set_power.",
            [Offer("Enter it…", "set_power", {"satellites": names}, True, fields[0])],
        )


async def batteries_of(scope: Scope, progress: Progress) -> dict[int, Battery]:
    """Return the battery of each satellite in orbit that has a power system, by its index."""
    motion = scope.motion
    powers = {n: profile.power for n, profile in enumerate(scope.profiles) if profile.power}
    if not powers:
        return {}
    first_s, last_s = motion.usable_span_s(*scope.window_s)
    flying = [satellite for satellite in powers if first_s[satellite] < last_s[satellite]]
    eclipses = await find_eclipses(motion, *scope.window_s, progress, flying)
    batteries = {}
    for satellite in flying:
        own = eclipses.take(slice(*eclipses.satellite.searchsorted([satellite, satellite + 1])))
        span_s = float(first_s[satellite]), float(last_s[satellite])
        batteries[satellite] = Battery.in_orbit(
            powers[satellite], motion, satellite, span_s, dark_spans_s(own)
        )
        await progress.advance(1)
    return batteries


def images_by_satellite(
    scope: Scope, images: Iterable[CommittedImage]
) -> Mapping[int, Sequence[CommittedImage]]:
    """Group the images of the scope's satellites by each one's index, in order of time."""
    grouped: dict[int, list[CommittedImage]] = {}
    for image in sorted(images, key=lambda image: image.start_s):
        if (satellite := scope.fleet.index_of.get(image.satellite_id)) is not None:
            grouped.setdefault(satellite, []).append(image)
    return grouped


def image_loads(battery: Battery, images: Sequence[CommittedImage]) -> Flows:
    spans_s = [(image.start_s, image.end_s, image.slew_s) for image in images]
    return battery.imaging(*np.array(spans_s, np.float64).reshape(-1, 3).T)


def past_batteries(network: Network, contacts: Sequence[Contact]) -> list[Contact]:
    """Return the contacts that a battery cannot bear, beside the committed images.

    A contact that may not move is borne first, and then the longest. One that is locked, booked or
    begun is never given up.
    """
    if not network.batteries:
        return []
    scope, own_contacts, past = network.scope, defaultdict(list), []
    for contact in contacts:
        own_contacts[contact.satellite].append(contact)
    images = images_by_satellite(scope, scope.scene.images)
    outside = spans_by_satellite(scope, network.others_contacts)
    for satellite, battery in network.batteries.items():
        own = own_contacts[satellite]
        fixed = [contact[:2] for contact in own if contact.held in NEVER_GIVEN_UP]
        imaging = image_loads(battery, images.get(satellite, ()))
        sending = battery.transmitting([*fixed, *outside.get(satellite, ())])
        base = battery.idle.plus(Flows.joined(imaging, sending))
        free = [contact for contact in own if contact.held not in NEVER_GIVEN_UP]
        if not base.plus(battery.transmitting([c[:2] for c in free])).overflows(base):
            continue
        level = base
        for contact in sorted(free, key=lambda c: (not c.held, not c.id, c.start_s - c.end_s)):
            loaded = level.plus(battery.transmitting([contact[:2]]))
            if loaded.overflows(base):
                past.append(contact)
            else:
                level = loaded
    return past


def spans_by_satellite(
    scope: Scope, contacts: Iterable[CommittedContact | AntennaWindow]
) -> dict[int, list[Interval]]:
    """Group the spans of the contacts that take place, by the index of each one's satellite."""
    system, spans = scope.scene.system, defaultdict[int, list[Interval]](list)
    for contact in contacts:
        number = contact.satellite_id or 0
        is_lost = isinstance(contact, CommittedContact) and contact.is_lost
        if number in scope.fleet.index_of and not is_lost:
            down = system.contact_downtime(number, contact.gateway, contact.antenna or 1)
            spans[scope.fleet.index_of[number]] += without([contact.span_s], down)
    return dict(spans)
