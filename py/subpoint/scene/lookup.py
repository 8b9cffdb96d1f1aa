"""Finds the asset that a typed name or id means."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NoReturn

from subpoint.core.errors import InputError
from subpoint.core.wording import listed, shortened
from subpoint.motion.elements import FIRST_DESIGNED_ID, ElementSets
from subpoint.scene.constellation import Constellation
from subpoint.scene.gateway import Gateway
from subpoint.scene.profile import Profile
from subpoint.scene.scene import Scene

WELL_KNOWN = dict.fromkeys(("iss", "theiss", "internationalspacestation"), 25544)
WELL_KNOWN |= {"css": 48274, "tiangong": 48274, "hst": 20580, "hubble": 20580}
"""The catalogue lists a station's modules apart, and its core module stands for it."""

_ACCENTS = re.compile("[\u0300-\u036f]")


def folded(text: str) -> str:
    """Return the text without case, accents or doubled spaces."""
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(text.casefold().split())


def unknown_name(kind: str, typed: str, names: Iterable[str]) -> InputError:
    """Return the error for a name that was not found, with the nearest or the known names."""
    by_folded = {folded(name[:200]): name for name in names}
    wanted = folded(typed[:200])
    nearest = [name for name in by_folded if wanted in name][:3]
    # difflib is slow on a whole catalogue, and a name seldom has its first letter wrong.
    pool = [name for name in by_folded if len(by_folded) < 500 or name[:1] == wanted[:1]]
    nearest = nearest or difflib.get_close_matches(wanted, pool[:2000], 3, 0.6)
    if nearest:
        hint = f"Nearest: {listed([by_folded[name] for name in nearest])}."
    else:
        hint = f"Known: {listed(list(by_folded.values()), 8)}." if by_folded else "There are none."
    return InputError(f"There is no {kind} “{shortened(typed)}”. {hint}")


def is_a_name(scene: Scene, typed: str) -> bool:
    """Tell whether the text is the name of a gateway, a constellation or a satellite."""
    wanted = folded(typed)
    names = (
        *scene.gateway_labels.values(),
        *(constellation.name for constellation in scene.constellations),
    )
    return wanted in _by_name(scene.system.fleet) or wanted in map(folded, names)


def satellites_named(scene: Scene, typed: str) -> list[int]:
    fleet = scene.system.fleet
    return [int(fleet.ids[index]) for index in _by_name(fleet).get(folded(typed), ())]


def find_gateway(scene: Scene, typed: str, among: Sequence[Gateway] | None = None) -> Gateway:
    """Find a gateway by id, by name, or by provider and name, as in `Svalbard (KSAT)`."""
    labels, gateways = scene.gateway_labels, scene.gateways if among is None else among
    matches = _matching_gateways(labels, gateways, typed)
    if not matches:
        raise unknown_name("gateway", typed, (labels[gateway.id] for gateway in gateways))
    if len(matches) > 1:
        ids = f"an id: {listed([match.id for match in matches])}"
        if len({folded(match.provider) for match in matches} - {""}) == len(matches):
            ids = f"its provider too: {listed([f'{g.provider} {g.name}' for g in matches])}"
        raise InputError(
            f"“{shortened(typed)}” is ambiguous: {len(matches)} gateways have that name. Use {ids}."
        )
    return matches[0]


def _matching_gateways(
    labels: Mapping[str, str], gateways: Sequence[Gateway], typed: str
) -> list[Gateway]:
    """Return the gateways that match by id, or else by label, name, or name with provider."""
    wanted, words = folded(typed), _words(typed)
    return (
        [gateway for gateway in gateways if typed == gateway.id]
        or [gateway for gateway in gateways if typed == labels[gateway.id]]
        or [gateway for gateway in gateways if wanted == folded(gateway.name)]
        or [gateway for gateway in gateways if wanted in (gateway.id, folded(labels[gateway.id]))]
        or [
            g
            for g in gateways
            if g.provider
            and words in (_words(f"{g.provider} {g.name}"), _words(f"{g.name} {g.provider}"))
        ]
    )


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", folded(text))


def find_working_gateway(scene: Scene, typed: str) -> Gateway:
    """Return the gateway that a typed name or id means, refusing one that is switched off."""
    gateway = find_gateway(scene, typed)
    if not gateway.enabled:
        _refuse_switched_off(gateway)
    return gateway


def find_gateways(scene: Scene, typed: Sequence[str], *, working: bool = False) -> list[Gateway]:
    """Find gateways by their names or their provider's. With `working`, all are switched on."""
    by_provider = {folded(name): own for name, own in providers(scene).items()} if typed else {}
    found = []
    for text in typed:
        own = by_provider.get(folded(text))
        if not own or _matching_gateways(scene.gateway_labels, scene.gateways, text):
            own = [find_gateway(scene, text)]
        usable = [gateway for gateway in own if gateway.enabled or not working]
        found += usable or _refuse_switched_off(own[0])
    return found


def providers(scene: Scene) -> dict[str, list[Gateway]]:
    """Group the gateways by provider. Names that differ in case are one, spelt as at first."""
    spellings: dict[str, str] = {}
    found: dict[str, list[Gateway]] = {}
    for gateway in scene.gateways:
        if key := folded(gateway.provider):
            found.setdefault(spellings.setdefault(key, gateway.provider), []).append(gateway)
    return found


def find_provider(scene: Scene, typed: str) -> str:
    """Find a provider by name, and return its key in `providers`."""
    names = list(providers(scene))
    if found := next((name for name in names if folded(name) == folded(typed)), None):
        return found
    known = (
        f"Known: {listed(names, 12)}."
        if names
        else "No gateway has one yet. Give it one with edit_gateway."
    )
    raise InputError(f"There is no provider “{shortened(typed)}”. {known}")


def find_constellation(scene: Scene, typed: str) -> Constellation:
    """Return the constellation that a typed name means, or raise with the nearest names."""
    found = constellation_named(scene, typed)
    if not found:
        raise unknown_name(
            "constellation", typed, (constellation.name for constellation in scene.constellations)
        )
    return found


def constellation_named(scene: Scene, typed: str) -> Constellation | None:
    namesakes = (own for own in scene.constellations if folded(own.name) == folded(typed))
    return next(namesakes, None)


def find_profile(scene: Scene, typed: str) -> Profile:
    """Return the profile of the constellation of this name, or else of the satellite."""
    group = constellation_named(scene, typed)
    return group.profile if group else scene.profile_of(find_satellite(scene, typed))


def find_satellite(scene: Scene, typed: str) -> int:
    """Return the id of the satellite with this name or number, which must be switched on."""
    matches = _matching_ids(scene.system.fleet, typed)
    if len(matches) > 1:
        raise InputError(
            f"“{shortened(typed)}” is ambiguous: {len(matches)} satellites have that name. "
            f"Use a number: {listed([str(match) for match in matches])}."
        )
    if matches:
        return matches[0]
    for constellation in scene.constellations:
        if _matching_ids(constellation.elements, typed):
            _refuse_switched_off(constellation)
    if (group := constellation_named(scene, typed)) and len(group.elements):
        raise InputError(
            f"{shortened(group.name)} is a constellation. Name one of its satellites, such as "
            f"{shortened(group.elements.names[0])}."
        )
    if match := clear_match(scene, typed):
        return match
    names = [
        *(constellation.name for constellation in scene.constellations),
        *scene.system.fleet.names,
    ]
    raise unknown_name("satellite", typed, names)


def clear_match(scene: Scene, typed: str) -> int | None:
    """Return the one satellite that a text clearly means, if nothing has exactly that name.

    It may be a well-known name, a name without its punctuation or the part in brackets, that part
    alone, or some words in a row.
    """
    fleet, words = scene.system.fleet, _words(typed)
    if not words or typed.isdecimal() or is_a_name(scene, typed):
        return None
    run_together = "".join(words)
    if (number := WELL_KNOWN.get(run_together)) in fleet.index_of:
        return number
    spelt, partial = [], []
    for name, indices in _by_name(fleet).items():
        parts = [_words(part) for part in re.split(r"[()\[\]]", name)]
        if run_together in map("".join, (_words(name), *parts)):
            spelt += indices
        # The words must stand together, so that NOAA 2 is not NOAA 21 (JPSS-2).
        elif any(f" {' '.join(words)} " in f" {' '.join(part)} " for part in parts):
            partial += indices
    found = spelt or partial
    return int(fleet.ids[found[0]]) if len(found) == 1 else None


def find_satellites(scene: Scene, typed: Sequence[str]) -> list[int]:
    """Return satellites' ids in order. A constellation's name stands for all of its members."""
    ids: set[int] = set()
    for text in typed:
        constellation = constellation_named(scene, text)
        if constellation and not constellation.enabled:
            _refuse_switched_off(constellation)
        if constellation:
            ids.update(constellation.elements.index_of)
        else:
            ids.add(find_satellite(scene, text))
    return sorted(ids)


def satellite_name(scene: Scene, satellite_id: int) -> str:
    return scene.system.fleet.name_of(satellite_id)


def satellite_label(scene: Scene, satellite_id: int) -> str:
    """Return a satellite's name, with its catalogue number if it has one."""
    name = shortened(satellite_name(scene, satellite_id))
    return name if satellite_id >= FIRST_DESIGNED_ID else f"{name} ({satellite_id})"


def by_name(scene: Scene, typed: object) -> object:
    """Return a satellite's name for its number, if that name means it alone, or else `typed`."""
    fleet, text = scene.system.fleet, str(typed)
    if not (text.isdecimal() and len(text) <= 10 and int(text) in fleet.index_of):
        return typed
    name = satellite_name(scene, int(text))
    group = constellation_named(scene, name)
    meant = list(group.elements.index_of) if group else _matching_ids(fleet, name)
    return name if meant == [int(text)] and not constellation_named(scene, text) else typed


def search_satellites(fleet: ElementSets, query: str, most: int) -> tuple[list[int], int]:
    """Return the indices of the best matches by name or number, and how many match in all."""
    wanted = folded(query)
    exact = [fleet.index_of[satellite_id] for satellite_id in _matching_ids(fleet, query)]
    partial = (
        index for name, indices in _by_name(fleet).items() if wanted in name for index in indices
    )
    found = list(dict.fromkeys([*exact, *partial]))
    return found[:most], len(found)


def _refuse_switched_off(asset: Constellation | Gateway) -> NoReturn:
    raise InputError(f"{shortened(asset.name)} is switched off. Switch it on first.")


def _matching_ids(elements: ElementSets, typed: str) -> list[int]:
    """Return the satellite whose number a text is, or else all that have it as their name."""
    if typed.isdecimal() and len(typed) <= 10 and int(typed) in elements.index_of:
        return [int(typed)]
    return [int(elements.ids[index]) for index in _by_name(elements).get(folded(typed), ())]


@lru_cache(maxsize=4)
def _by_name(elements: ElementSets) -> dict[str, list[int]]:
    """Return the indices of the element sets, by folded name."""
    indices = defaultdict(list)
    for index, name in enumerate(elements.names):
        indices[folded(name)].append(index)
    return dict(indices)
