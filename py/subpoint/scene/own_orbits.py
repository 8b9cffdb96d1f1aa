"""Ephemerides and state vectors into a scene.

One that replaces an element set takes its id, and outranks it. The set stays where it is.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.motion.elements import ElementSets
from subpoint.scene import edits
from subpoint.scene.bodies import Body
from subpoint.scene.lookup import constellation_named, find_constellation, folded
from subpoint.scene.orbit_identity import INTERNATIONAL, is_same_object
from subpoint.scene.profile import OwnProfile
from subpoint.scene.scene import Scene


def as_satellite(scene: Scene, orbit: ElementSets, satellite_id: int) -> ElementSets:
    """Give one orbit the number and the name of a satellite that is switched on."""
    fleet, rows = scene.system.fleet, orbit.rows.copy()
    rows["id"], index = satellite_id, fleet.index_of[satellite_id]
    designator = fleet.designators[index] or orbit.designators[0]
    return ElementSets(rows, (fleet.names[index],), (designator,), orbit.own)


def numbered(scene: Scene, name: str, orbits: ElementSets) -> ElementSets:
    """Give ids to own orbits. An object that the constellation has keeps its id and name."""
    old = constellation_named(scene, name)
    held = old.elements.take(~old.elements.is_element_set) if old else ElementSets.join([])
    candidates = defaultdict[str, list[int]](list)
    for at, (own_name, designator) in enumerate(zip(held.names, held.designators, strict=True)):
        for key in {folded(own_name), designator, str(held.ids[at])} - {""}:
            candidates[key].append(at)
    rows, names, free = orbits.rows.copy(), list(orbits.names), edits.next_free_id(scene)
    taken, uses = set[int](), Counter(orbits.designators)
    for index, designator in enumerate(orbits.designators):
        # Satellites of one launch may share a provisional designator, and then only names count.
        likely = candidates[folded(names[index])] + candidates[designator] * (uses[designator] == 1)
        same = (
            at
            for at in likely
            if at not in taken and is_same_object(held.take([at]), orbits.take([index]), name)
        )
        if (found := next(same, None)) is None:
            rows["id"][index], free = free, free + 1
        else:
            taken.add(found)
            rows["id"][index], names[index] = held.ids[found], held.names[found]
    return replace(orbits, rows=rows, names=tuple(names))


def put_orbits(scene: Scene, name: str, orbits: ElementSets, *, injected: bool) -> Scene:
    """Add own orbits to a constellation, unless a later one holds orbits that outrank them."""
    scene = edits.merge_orbits(scene, name, orbits, injected=injected)
    # Of two own orbits the later constellation's holds, so one there would hide the new one.
    position = scene.constellations.index(find_constellation(scene, name))
    for later in scene.constellations[position + 1 :]:
        held = later.elements
        if hiding := [n for n in held.ids[~held.is_element_set].tolist() if n in orbits.index_of]:
            hidden = shortened(orbits.name_of(hiding[0]))
            raise InputError(
                f"{shortened(later.name)} holds an orbit of {hidden} that would outrank this one. "
                "Import into that constellation, or into a new one."
            )
    return scene


def with_bodies(scene: Scene, bodies: Mapping[int, Body]) -> Scene:
    """Put each stated mass, area and drag coefficient into the profile of the satellite's id."""
    profiles = dict(scene.own_profiles)
    stated = {
        n: body for n, body in bodies.items() if any(body) and n in scene.system.fleet.index_of
    }
    for number, body in stated.items():
        values = {name: getattr(body, name) for name in ("mass_kg", "area_m2", "cd")}
        profiles[number] = scene.profile_of(number).replace(
            **{k: v for k, v in values.items() if v}
        )
    own = [OwnProfile(satellite_id=number, profile=profiles[number]) for number in sorted(profiles)]
    return scene.replace(profiles=own) if stated else scene


def namesake_of(scene: Scene, orbit: ElementSets) -> int | None:
    """Find another satellite that is switched on and has this orbit's designator or name."""
    fleet, name, designator = scene.system.fleet, folded(orbit.names[0]), orbit.designators[0]
    for number, other, launch in zip(fleet.index_of, fleet.names, fleet.designators, strict=True):
        is_alike = bool(INTERNATIONAL.fullmatch(launch)) == bool(
            INTERNATIONAL.fullmatch(designator)
        )
        is_same = (
            launch == designator if launch and designator and is_alike else folded(other) == name
        )
        is_same |= designator == str(number)
        if is_same and number != orbit.ids[0]:
            return number
    return None
