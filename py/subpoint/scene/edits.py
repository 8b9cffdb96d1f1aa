"""Changes to a scene. Each returns a new one, and keeps ids and references in order."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import count
from typing import Any

import numpy as np

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_OBJECTS, GATEWAYS
from subpoint.core.times import from_unix
from subpoint.core.wording import shortened
from subpoint.motion.elements import FIRST_DESIGNED_ID, ElementSets
from subpoint.scene.billing import account_of, with_terms
from subpoint.scene.constellation import Constellation
from subpoint.scene.design import Walker
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import constellation_named, folded
from subpoint.scene.mutations import Mutation, OfSatellites, Outage
from subpoint.scene.scene import Scene


def add_gateways(scene: Scene, gateways: Sequence[Gateway]) -> Scene:
    """Append gateways to the scene, each with a new id."""
    total = len(scene.gateways) + len(gateways)
    if total > GATEWAYS:
        raise LimitError(
            f"A scene holds at most {GATEWAYS:,} gateways, and this would make {total:,}."
        )
    taken = {gateway.id for gateway in scene.gateways}
    namesakes = Counter(folded(gateway.name) for gateway in [*scene.gateways, *gateways])
    uses = Counter((folded(g.name), folded(g.provider)) for g in [*scene.gateways, *gateways])
    added = []
    for gateway in gateways:
        name, stem = folded(gateway.name), _slug(gateway.name) or "site"
        # Where names repeat, no id is the bare name, so that the name alone stays ambiguous.
        new_id = stem if namesakes[name] == 1 else ""
        if not new_id and _slug(gateway.provider) and uses[name, folded(gateway.provider)] == 1:
            new_id = f"{stem}-{_slug(gateway.provider)}"
        if not new_id or new_id in taken:
            new_id = _first_free(f"{stem}-", taken)
        taken.add(new_id)
        added.append(gateway.replace(id=new_id))
    return scene.replace(gateways=(*scene.gateways, *added))


def _slug(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", folded(name))[:32].strip("-")


def set_terms(scene: Scene, terms: Mapping[str, Mapping[str, Any]]) -> Scene:
    """Set terms by gateway id. Committed minutes go to all of a provider's gateways."""
    own = [(gateway, terms.get(gateway.id, {})) for gateway in scene.gateways]
    name = "committed_min_per_month"
    shared = {account_of(gateway): {name: new[name]} for gateway, new in own if name in new}
    gateways = [with_terms(site, {**new, **shared.get(account_of(site), {})}) for site, new in own]
    return scene.replace(gateways=gateways)


def replace_gateways(scene: Scene, *changed: Gateway) -> Scene:
    """Put each of these gateways in the place of the one that has its id."""
    by_id = {gateway.id: gateway for gateway in changed}
    return scene.replace(gateways=[by_id.get(old.id, old) for old in scene.gateways])


def remove_gateways(scene: Scene, ids: Collection[str]) -> Scene:
    gateways = [gateway for gateway in scene.gateways if gateway.id not in ids]
    return scene.left_with(scene.constellations, gateways)


def put_constellation(scene: Scene, constellation: Constellation) -> Scene:
    """Replace the constellation of that name, or append it with any published crosslinks."""
    if len(constellation.elements) > FILE_OBJECTS:
        raise LimitError(
            f"A constellation holds at most {FILE_OBJECTS:,} objects, and this would make "
            f"{len(constellation.elements):,}."
        )
    old = constellation_named(scene, constellation.name)
    if not old and constellation.has_crosslinks != constellation.crosslinks:
        constellation = constellation.replace(crosslinks=constellation.has_crosslinks)
    kept = _swapped(scene, old, constellation) if old else [*scene.constellations, constellation]
    return scene.replace(constellations=kept)


def merge_orbits(scene: Scene, name: str, orbits: ElementSets, *, injected: bool) -> Scene:
    """Add orbits to the constellation of this name, or to a new one. The newest of each wins."""
    old = constellation_named(scene, name)
    if old and (old.synthetic or old.injected != injected):
        kind = "a what-if" if old.injected else "in the baseline"
        kind = "a designed constellation" if old.synthetic else kind
        raise InputError(f"{shortened(old.name)} is {kind}. Use another name.")
    merged = ElementSets.join([*([old.elements] if old else []), orbits]).newest()
    target = old or Constellation(name=name, elements=merged, injected=injected)
    return put_constellation(scene, target.replace(elements=merged))


def remove_constellation(scene: Scene, constellation: Constellation) -> Scene:
    kept = [group for group in scene.constellations if group is not constellation]
    return scene.left_with(kept, scene.gateways)


def remove_satellite(scene: Scene, satellite_id: int) -> Scene:
    """Return the scene without a satellite, and without any constellation that this empties."""

    def without_it(group: Constellation) -> Constellation:
        ids = group.elements.ids
        # Planes are counted from a design's first slot.
        first_id = satellite_id if group.design and satellite_id == ids.min() else None
        rest = group.elements.take(ids != satellite_id)
        return group.replace(elements=rest, first_id=group.first_id or first_id)

    left = [c for c in scene.constellations if (c.elements.ids != satellite_id).any()]
    kept = [without_it(c) if satellite_id in c.elements.index_of else c for c in left]
    return scene.left_with(kept, scene.gateways)


def rename_constellation(scene: Scene, group: Constellation, name: str) -> Scene:
    """Rename a constellation, and with it any designed satellites, which are named after it."""
    if constellation_named(scene, name) not in (None, group):
        raise InputError(f"There is already a constellation “{shortened(name)}”. Use another name.")
    elements, mutations = group.elements, list(scene.mutations)
    if group.design:
        names = tuple(name + own.removeprefix(group.name) for own in elements.names)
        elements = replace(elements, names=names)
    for at, mutation in enumerate(mutations):
        if isinstance(mutation, OfSatellites) and elements.index_of.keys() & {
            *mutation.satellite_ids
        }:
            mutations[at] = mutation.replace(label=mutation.label.replace(group.name, name))
    renamed = group.replace(name=name, elements=elements)
    return scene.replace(constellations=_swapped(scene, group, renamed), mutations=mutations)


def redesign(scene: Scene, group: Constellation, design: Walker) -> Scene:
    """Give a designed constellation new orbits at its old epoch. It keeps its own settings.

    While the planes and their slots stay, so do the satellites, with their what-ifs and settings.
    """
    assert group.design
    epoch = from_unix(group.median_epoch_s)
    if (design.satellites, design.planes) == (group.design.satellites, group.design.planes):
        elements = design.elements(
            group.name, epoch, group.first_id or int(group.elements.ids.min())
        )
        changed = group.replace(elements=elements.take(np.isin(elements.ids, group.elements.ids)))
    else:
        elements = design.elements(group.name, epoch, next_free_id(scene))
        changed = group.replace(elements=elements, first_id=None)
    kept = _swapped(scene, group, changed.replace(design=design, preset=False))
    return scene.left_with(kept, scene.gateways)


def _swapped(scene: Scene, old: Constellation, new: Constellation) -> list[Constellation]:
    """Return the scene's constellations with `new` in the place of `old`."""
    return [new if group is old else group for group in scene.constellations]


def add_design(
    scene: Scene,
    name: str,
    design: Walker,
    epoch: datetime,
    *,
    injected: bool,
    crosslinks: bool | None = None,
) -> Scene:
    """Add a designed constellation under a new name, with ids that are not yet in use."""
    if constellation_named(scene, name):
        raise InputError(f"There is already a constellation “{shortened(name)}”. Use another name.")
    elements = design.elements(name, epoch, first_id=next_free_id(scene))
    return put_constellation(
        scene,
        Constellation(
            name=name, elements=elements, design=design, injected=injected, crosslinks=crosslinks
        ),
    )


def next_free_id(scene: Scene) -> int:
    """Return an id for a satellite without a catalogue number, which no what-if names yet."""
    used = [
        int(constellation.elements.ids.max(initial=0)) for constellation in scene.constellations
    ]
    used += [
        n
        for mutation in scene.mutations
        if isinstance(mutation, OfSatellites)
        for n in mutation.satellite_ids
    ]
    return max([*used, FIRST_DESIGNED_ID - 1]) + 1


def twin_of(scene: Scene, mutation: Mutation) -> Mutation | None:
    """Return the scene's real outage or what-if that does just the same, if it has one."""
    wording = {"id", "label"}
    wanted, held = mutation.model_dump(exclude=wording), (*scene.outages, *scene.mutations)
    return next(
        (mutation for mutation in held if mutation.model_dump(exclude=wording) == wanted), None
    )


def add_outage(scene: Scene, outage: Outage) -> Scene:
    """Append a real outage with a new id. It takes the place of a what-if that is the same."""
    twin = twin_of(scene, outage)
    if twin in scene.outages:
        return scene
    new_id = _first_free("r", {outage.id for outage in scene.outages})
    return scene.replace(
        mutations=[mutation for mutation in scene.mutations if mutation is not twin],
        outages=(*scene.outages, outage.replace(id=new_id)),
    )


def can_take(scene: Scene, mutation: Mutation) -> bool:
    """Return whether the scene has what the mutation is about."""
    if isinstance(mutation, OfSatellites):
        return any(
            satellite_id in scene.system.fleet.index_of for satellite_id in mutation.satellite_ids
        )
    return mutation.gateway in scene.gateway_labels


def add_mutation(scene: Scene, mutation: Mutation) -> Scene:
    """Append a what-if with a new id, unless the scene has the same what-if already."""
    if twin_of(scene, mutation):
        return scene
    new_id = _first_free("w", {mutation.id for mutation in scene.mutations})
    return scene.replace(mutations=(*scene.mutations, mutation.replace(id=new_id)))


def _first_free(stem: str, taken: Collection[str]) -> str:
    """Return the stem with the lowest number that makes an id which is not taken."""
    return next(f"{stem}{number}" for number in count(1) if f"{stem}{number}" not in taken)
