"""Single facts about the scene's gateways and satellites at one time, each as a sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from subpoint.analysis.briefing import briefing
from subpoint.analysis.live import Instant
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.wording import counted, listed, position_text
from subpoint.geometry.shadow import find_eclipses
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.scene.gateway import Gateway
from subpoint.scene.profile import Profile
from subpoint.scene.view import Subject

_MOST_TOLD = 12
# Long enough to hold the end of any eclipse below the geostationary orbit.
_ECLIPSE_AHEAD_S = 2 * 3600


@dataclass(frozen=True)
class Subjects:
    """The gateways and satellites that were asked about, as indices. Either may be empty."""

    now: Instant
    gateways: Sequence[int]
    satellites: Sequence[int]
    label: str = ""
    """What the satellites were called, if they are a constellation."""

    @property
    def all_gateways(self) -> Sequence[int]:
        return self.gateways or range(len(self.now.study.gateways))

    @property
    def all_satellites(self) -> Sequence[int]:
        return self.satellites or range(len(self.now.study.fleet))

    @property
    def when(self) -> str:
        return f"at {readable(self.now.time_s)}"

    def names(self, satellites: Sequence[int]) -> list[str]:
        return [self.now.study.fleet.names[index] for index in satellites]

    def of_fleet(self, count: int) -> str:
        """Return a number as a share of the satellites that were asked about."""
        whose = f" of {self.label}" if self.label else ""
        return f"{count:,} of {counted(len(self.all_satellites), 'satellite')}{whose}"


def _price(gateway: Gateway) -> str:
    """Say what a gateway charges for a minute and for a pass."""
    prices = {"minute": gateway.price_per_min, "pass": gateway.price_per_pass or None}
    stated = [f"{price:g} per {what}" for what, price in prices.items() if price is not None]
    return f"has a price of {listed(stated)}" if stated else "has no price stated"


def _bands(gateway: Gateway) -> str:
    """Say which bands a gateway has, with the size of each dish that is stated."""
    sizes = {
        str(entry.band): f" ({entry.dish.dish_m:g} m dish)" if entry.dish.dish_m else ""
        for entry in gateway.dishes
    }
    bands = [f"{band}{sizes.get(str(band), '')}" for band in gateway.bands or sizes]
    return f"has the bands {listed(bands, 12)}" if bands else "has no band stated"


_OF_A_GATEWAY: dict[str, Callable[[Gateway], str]] = {
    "mask": lambda site: (
        f"has a mask of {site.mask_deg:g}°" + (", and a horizon profile" if site.horizon else "")
    ),
    "antennas": lambda site: f"has {counted(site.antennas, 'antenna')}",
    "position": lambda site: f"is at {position_text(site.lat_deg, site.lon_deg)}",
    "altitude": lambda site: f"is at a height of {site.height_m:,g} m",
    "provider": lambda site: f"has the provider {site.provider or 'left unstated'}",
    "price": _price,
    "setup": lambda site: f"needs {site.setup_s:g} s to set up, {site.teardown_s:g} s to tear down",
    "bands": _bands,
}
_OF_A_PROFILE: dict[str, Callable[[Profile], str]] = {
    "priority": lambda profile: f"has priority {profile.priority:g}",
    "storage": lambda profile: (
        f"has {profile.storage_gb:g} GB of storage"
        if profile.storage_gb
        else "has no storage stated"
    ),
    "bands": lambda profile: (
        f"has radios in {listed([radio.band for radio in profile.radios]) or 'no stated band'}"
    ),
}


def _of_a_satellite(asked: Subjects, index: int, fact: str) -> str:
    """State one fact about a satellite, as the words that follow its name."""
    study = asked.now.study
    if fact in _OF_A_PROFILE:
        return _OF_A_PROFILE[fact](study.scene.system.profile(index))
    known = briefing(asked.now, Subject(kind="satellite", id=str(study.fleet.ids[index])))
    if fact == "number":
        return f"has the number {known['satellite_id']}, and belongs to {known['constellation']}"
    orbit = (
        f"a period of {known['period_min']} min and an inclination of {known['inclination_deg']}°"
    )
    if fact == "orbit":
        return f"has {orbit}"
    if "unusable" in known:
        return f"has no valid position {asked.when}"
    place = position_text(known["lat_deg"], known["lon_deg"])
    return f"is {known['altitude_km']:,} km above {place} {asked.when}"


def _properties(asked: Subjects, fact: str) -> list[str]:
    """State a property of those that were named, or else of all that have such a property."""
    study = asked.now.study
    is_of_sites = fact in _OF_A_GATEWAY and not (asked.satellites and _is_of_satellites(fact))
    if is_of_sites:
        return [
            f"{study.gateway_labels[index]} {_OF_A_GATEWAY[fact](study.gateways[index])}."
            for index in asked.all_gateways
        ]
    chosen = asked.all_satellites
    if len(chosen) > 1 and fact in ("orbit", "altitude"):
        return [_spread(asked)]
    told = [_of_a_satellite(asked, index, fact) for index in chosen[:_MOST_TOLD]]
    if fact in _OF_A_PROFILE and asked.label:
        profiles = map(study.scene.system.profile, chosen)
        if len(set(map(_OF_A_PROFILE[fact], profiles))) == 1:
            return [f"Every satellite of {asked.label} {told[0]}."]
    more = [f"There are {len(chosen) - len(told):,} more."] if len(chosen) > len(told) else []
    return [f"{name} {text}." for name, text in zip(asked.names(chosen), told, strict=False)] + more


def _is_of_satellites(fact: str) -> bool:
    """Tell whether a satellite can have this property."""
    return fact in _OF_A_PROFILE or fact in ("position", "altitude")


def _spread(asked: Subjects) -> str:
    """Say between what heights, periods and inclinations the chosen satellites lie."""
    now, chosen = asked.now, list(asked.all_satellites)
    orbits = now.study.motion.mean_orbits(chosen)
    height_km = ecef_to_geodetic(teme_to_ecef(now.position_teme_km[chosen], now.time_s))[2]

    def between(values: np.typing.NDArray[np.float64]) -> str:
        ends = (np.fmin.reduce(values), np.fmax.reduce(values))
        return " to ".join(dict.fromkeys(f"{end:,.1f}" for end in ends))

    return (
        f"{asked.label or 'The fleet'} is {between(height_km)} km up {asked.when}, with a "
        f"period of {between(orbits.period_s / 60)} min and an inclination of "
        f"{between(orbits.inclination_deg)}°."
    )


def _in_view(asked: Subjects) -> list[str]:
    """Say which of the chosen satellites are in view of the chosen gateways."""
    study, (sites, seen) = asked.now.study, asked.now.in_view
    is_asked = np.isin(seen, asked.all_satellites) & np.isin(sites, asked.all_gateways)
    sites, seen = sites[is_asked], seen[is_asked]
    labels = [study.gateway_labels[index] for index in asked.gateways]
    if len(asked.satellites) == 1:
        [name], seeing = asked.names(asked.satellites), [study.gateway_labels[at] for at in sites]
        where = f"in view of {listed(seeing)}" if seeing else "not in view of "
        where += "" if seeing else listed(labels) or "any gateway"
        return [f"{name} is {where} {asked.when}."]
    names = asked.names(np.unique(seen).tolist())
    return [
        f"{asked.of_fleet(len(names))} {'is' if len(names) == 1 else 'are'} in view of "
        f"{listed(labels) or 'a gateway'} {asked.when}{': ' if names else ''}{listed(names, 8)}."
    ]


def _status(asked: Subjects) -> list[str]:
    """Say which of the chosen gateways and satellites are down, and what outages they have."""
    now, study = asked.now, asked.now.study
    told = []
    for index in asked.gateways:
        state = "down" if now.gateway_is_down[index] else "working"
        changes = study.scene.system.mutations_at(study.gateways[index].id)
        known = " ".join(f"{study.scene.describe(change)}." for change in changes)
        known = known or "It has no outage at any time."
        told.append(f"{study.gateway_labels[index]} is {state} {asked.when}. {known}")
    if not (asked.gateways or asked.satellites):
        down = [study.gateway_labels[at] for at in np.flatnonzero(now.gateway_is_down)]
        working = (
            f"{len(study.gateways) - len(down):,} of {counted(len(study.gateways), 'gateway')}"
        )
        told.append(f"{working} are working {asked.when}{'; not ' if down else ''}{listed(down)}.")
    if len(asked.satellites) == 1:
        [name], [index] = asked.names(asked.satellites), asked.satellites
        told.append(
            f"{name} is {'down' if now.satellite_is_down[index] else 'working'} {asked.when}."
        )
    elif asked.satellites or not asked.gateways:
        down = asked.names([at for at in asked.all_satellites if now.satellite_is_down[at]])
        told.append(f"{asked.of_fleet(len(down))} are down{': ' if down else ''}{listed(down)}.")
    return told


def _element_age(asked: Subjects) -> list[str]:
    """Say how old the element sets of the chosen satellites are."""
    chosen = np.array(asked.all_satellites, np.intp)
    ages_days = asked.now.study.fleet.ages_days(asked.now.time_s, chosen)
    is_aged = ~np.isnan(ages_days)
    ageless = (
        f"{asked.of_fleet(int((~is_aged).sum()))} have designed or own orbits, which do not age."
    )
    chosen, ages_days = chosen[is_aged], ages_days[is_aged]
    if not len(chosen):
        return [ageless]
    [oldest] = asked.names([int(chosen[ages_days.argmax()])])
    told = f"The element set of {oldest} is {ages_days.max():,.1f} days old {asked.when}."
    if len(chosen) > 1:
        told = (
            f"The {len(chosen):,} element sets are {np.median(ages_days):,.1f} days old at the "
            f"median {asked.when}, and up to {ages_days.max():,.1f} days ({oldest})."
        )
    return [told] if is_aged.all() else [told, ageless]


async def _eclipse(asked: Subjects, progress: Progress) -> list[str]:
    """Say which of the chosen satellites are in eclipse, and for one when that changes."""
    study, time_s, is_one = asked.now.study, asked.now.time_s, len(asked.satellites) == 1
    chosen = np.array(asked.all_satellites, np.intp)
    end_s = time_s + (_ECLIPSE_AHEAD_S if is_one else 60)
    found = await find_eclipses(study.motion, time_s, end_s, progress, chosen)
    dark = found.take(found.start_s <= time_s)
    if not is_one:
        return [f"{asked.of_fleet(len(dark))} are in eclipse {asked.when}."]
    [name] = asked.names(asked.satellites)
    if np.isnan(asked.now.position_teme_km[chosen[0], 0]):
        return [f"{name} has no valid position {asked.when}."]
    if len(dark):
        until = "" if dark.cut_end[0] else f", until {readable(round(dark.end_s[0]))}"
        return [f"{name} is in eclipse {asked.when}{until}."]
    then = f" Its next eclipse begins at {readable(round(found.start_s[0]))}." if len(found) else ""
    return [f"{name} is in sunlight {asked.when}, not in eclipse.{then}"]


def _count(asked: Subjects) -> list[str]:
    """Say how many satellites were asked about."""
    return [f"{asked.label or 'The fleet'} has {counted(len(asked.all_satellites), 'satellite')}."]


async def sentences(asked: Subjects, fact: str, progress: Progress) -> list[str]:
    """Return what holds of the subjects, for one of the facts that `describe_scene` offers."""
    if fact == "clock":
        return [f"The clock reads {readable(asked.now.time_s)}."]
    if not len(asked.now.study.fleet) and fact not in (*_OF_A_GATEWAY, "status"):
        return ["The scene has no satellites that are switched on."]
    if fact == "eclipse":
        return await _eclipse(asked, progress)
    tellers = {"in_view": _in_view, "status": _status, "element_age": _element_age, "count": _count}
    told = tellers[fact](asked) if fact in tellers else _properties(asked, fact)
    return told or ["The scene has no gateways that are switched on."]
