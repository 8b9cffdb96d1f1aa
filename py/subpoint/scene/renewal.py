"""Fresh element sets, and new numbers, for satellites that a scene already has."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from subpoint.core.errors import InputError
from subpoint.motion.elements import ElementSets
from subpoint.scene.bookings import AntennaWindow, CommittedContact, ProviderAlias
from subpoint.scene.mutations import Mutation, OfSatellites
from subpoint.scene.profile import OwnProfile
from subpoint.scene.scene import Scene

Numbered = TypeVar("Numbered", OwnProfile, AntennaWindow, CommittedContact, ProviderAlias)


def imported_sets(scene: Scene) -> ElementSets:
    """Return the newest element sets of all imported constellations, switched on or not."""
    held = ElementSets.join([c.elements for c in scene.constellations if not c.synthetic])
    return (held.take(held.is_element_set) if held.own else held).newest()


def renew(scene: Scene, fresh: ElementSets, *, force: bool, spare_baseline: bool = False) -> Scene:
    """Give the scene's satellites these element sets where they are newer, or always if forced."""

    def renewed(held: ElementSets) -> ElementSets:
        offered = fresh.take(np.isin(fresh.ids, held.ids))
        kept = held.take(~np.isin(held.ids, offered.ids)) if force else held
        return ElementSets.join([kept, offered]).newest() if len(offered) else held

    return scene.replace(
        constellations=[
            constellation
            if spare_baseline and not constellation.injected
            else constellation.replace(elements=renewed(constellation.elements))
            for constellation in scene.constellations
        ]
    )


def changed_ids(old: Scene, new: Scene, among: ElementSets) -> list[int]:
    """List the satellites that both scenes have, with a different element set in the new one."""
    before, after = imported_sets(old), imported_sets(new)
    ids, in_before, in_after = np.intersect1d(before.ids, after.ids, return_indices=True)
    changed = before.rows[in_before] != after.rows[in_after]
    return [int(satellite_id) for satellite_id in ids[changed & np.isin(ids, among.ids)]]


def older_than_scene(scene: Scene, offered: ElementSets) -> int:
    held = imported_sets(scene)
    _, in_held, in_offered = np.intersect1d(held.ids, offered.ids, return_indices=True)
    return int((offered.epochs_s[in_offered] < held.epochs_s[in_held]).sum())


def renumber(scene: Scene, old_id: int, new_id: int) -> Scene:
    """Give a satellite a new number. If that is in use, the two become one, by the newer set."""
    if any(
        constellation.synthetic and old_id in constellation.elements.index_of
        for constellation in scene.constellations
    ):
        raise InputError("A designed satellite never takes a catalogue number.")

    def renumbered(held: ElementSets) -> ElementSets:
        if old_id not in held.index_of:
            return held
        rows = held.rows.copy()
        rows["id"][held.index_of[old_id]] = new_id
        return replace(held, rows=rows).newest()

    def moved(items: Sequence[Numbered]) -> list[Numbered]:
        return [i.replace(satellite_id=new_id) if i.satellite_id == old_id else i for i in items]

    def swapped(ids: Sequence[int]) -> list[int]:
        return [new_id if number == old_id else number for number in ids]

    def following(change: Mutation) -> Mutation:
        if not isinstance(change, OfSatellites):
            return change
        return change.replace(satellite_ids=swapped(change.satellite_ids))

    # Of two that become one, the settings of the one that is renumbered win.
    profiles = moved(sorted(scene.profiles, key=lambda profile: profile.satellite_id == old_id))
    by_id = {profile.satellite_id: profile for profile in profiles}
    plan = scene.plan and scene.plan.replace(
        contacts=moved(scene.plan.contacts),
        replaced=moved(scene.plan.replaced),
        satellite_ids=scene.plan.satellite_ids and swapped(scene.plan.satellite_ids),
    )
    return scene.replace(
        profiles=[by_id[satellite_id] for satellite_id in sorted(by_id)],
        windows=moved(scene.windows),
        plan=plan,
        images=moved(scene.images),
        transmitters=moved(scene.transmitters),
        aliases=moved(scene.aliases),
        constellations=[c.replace(elements=renumbered(c.elements)) for c in scene.constellations],
        mutations=[*map(following, scene.mutations)],
        outages=[*map(following, scene.outages)],
    )
