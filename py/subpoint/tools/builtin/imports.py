"""The tools that import and update element sets, and renumber satellites."""

import math
from typing import Any

import numpy as np

from subpoint.analysis.study import STALE_DAYS
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import iso, readable
from subpoint.core.values import (
    Frozen,
    Name,
    SatelliteName,
)
from subpoint.core.wording import counted, listed, shortened
from subpoint.formats.elements.omm import is_bookkeeping
from subpoint.formats.elements.reading import ElementImport, read_elements
from subpoint.motion.elements import FIRST_DESIGNED_ID, ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.scene import edits, renewal
from subpoint.scene.lookup import (
    find_constellation,
    find_satellite,
    satellite_name,
)
from subpoint.scene.mutations import Burn, LaunchSlip
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.source import (
    IN_BASELINE,
    Source,
    import_outcome,
)
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "Import"

_FAR_FROM_CLOCK_S = 3 * 86_400
_SKIMMING_REV_DAY = 16.6
"""This is the mean motion of a circular orbit about 110 km up."""
_FORCE = argument(
    False, "Replace newer sets", description="Take these sets even where the scene has newer ones."
)


class ImportElements(Source):
    constellation: Name = argument("Imported", names="constellation")
    force: bool = _FORCE
    baseline: bool = IN_BASELINE


@tool(GROUP, "Import elements", edits=True)
async def import_elements(context: Context, args: ImportElements) -> Outcome:
    """Import element sets (TLE, or OMM in any encoding) into a constellation.

    Objects already in it stay, and the newest set of each wins.

    Synonyms: load satellite,
        import TLE, import element, import OMM, load TLE, upload TLE, paste TLE, import
        satellite
    Examples: Import a TLE file
    """
    read = await _read(context, args)
    scene = edits.merge_orbits(
        context.scene, args.constellation, read.elements, injected=not args.baseline
    )
    name = find_constellation(scene, args.constellation).name
    if args.force:
        scene = renewal.renew(scene, read.elements, force=True, spare_baseline=not args.baseline)
    replaced = renewal.changed_ids(context.scene, scene, read.elements)
    ignored = renewal.older_than_scene(scene, read.elements)
    notes = {
        "{} replaced what the scene had": len(replaced),
        "{} left aside, as the scene has newer ones": ignored,
    }
    message = f"Imported {counted(len(read.elements), 'object')} into {name}."
    data = {"imported": len(read.elements), "replaced": len(replaced), "constellation": name}
    lines = [text.format(counted(count, "set")) + "." for text, count in notes.items() if count]
    return _elements_outcome(context, scene, read, message, data, lines)


class UpdateFleet(Source):
    force: bool = _FORCE


@tool(GROUP, "Update fleet", edits=True, listed_under="import_elements")
async def update_fleet(context: Context, args: UpdateFleet) -> Outcome:
    """Take fresh element sets for the satellites already in the scene, and add no others.

    Synonyms: update TLE, refresh element, fresh element, update fleet, update element, refresh TLE,
        newer TLE
    Examples: Update the fleet's elements from a file
    """
    read = await _read(context, args)
    scene = renewal.renew(context.scene, read.elements, force=args.force)
    updated = renewal.changed_ids(context.scene, scene, read.elements)
    fleet = renewal.imported_sets(scene)
    if not len(fleet):
        raise InputError("The scene has no imported satellites to update. Import them first.")
    cutoff_s = np.median(read.elements.epochs_s) - STALE_DAYS * 86_400
    stale = fleet.take(~np.isin(fleet.ids, read.elements.ids) | (fleet.epochs_s < cutoff_s))
    left = f"{counted(len(stale), 'satellite')} got no fresh set: {listed(stale.names, 12)}."
    rows = [
        {"satellite_id": int(number), "satellite": name, "epoch": iso(float(epoch_s))}
        for number, name, epoch_s in zip(stale.ids, stale.names, stale.epochs_s, strict=True)
    ]
    message = f"Updated {len(updated):,} of {counted(len(fleet), 'satellite')}."
    data = {"updated": len(updated), "stale": rows}
    return _elements_outcome(context, scene, read, message, data, [left] if rows else [])


async def _read(context: Context, args: Source) -> ElementImport:
    held = renewal.imported_sets(context.scene)
    return await read_elements(args.content(context), context.progress, held)


def _elements_outcome(
    context: Context,
    scene: Scene,
    read: ElementImport,
    message: str,
    data: dict[str, Any],
    lines: list[str],
) -> Outcome:
    """Return the outcome of importing element sets, with notes on repairs, decay and age.

    Burns and launch slips that the new elements already hold are taken out of the scene.
    """
    if any(isinstance(mutation, Burn | LaunchSlip) for mutation in scene.mutations):
        # Imported late: the page starts without the integrator.
        from subpoint.scene.retirement import without_flown

        renewed = renewal.changed_ids(context.scene, scene, read.elements)
        fleet = scene.replace(mutations=()).system.fleet
        in_use = [
            n for n in renewed if n in fleet.index_of and fleet.is_element_set[fleet.index_of[n]]
        ]
        scene, retired = without_flown(scene, in_use)
        message += retired
    if read.repaired:
        lines.append(f"{counted(read.repaired, 'set')} repaired.")
    if read.superseded:
        lines.append(f"{counted(read.superseded, 'older set')} of the same objects passed over.")
    if bookkeeping := [key for key in read.unread if is_bookkeeping(key)]:
        lines.append(f"Not read, as the orbits do not need them: {listed(bookkeeping, 30)}.")
    warnings, offers = [*read.warnings, *_unusable_warnings(read.elements)], []
    if decayed := read.elements.take(read.elements.ends_s <= context.clock.timestamp()):
        message += f" {len(decayed):,} had decayed by the clock's time."
        dated = zip(decayed.names, decayed.ends_s.tolist(), strict=True)
        names = listed([f"{shortened(name, 40)} ({iso(end_s)[:10]})" for name, end_s in dated], 12)
        warnings.append(f"Decayed, and left out of analyses from that day on: {names}.")
    fleet = scene.system.fleet
    if fleet.own and (
        own := fleet.take(~fleet.is_element_set & np.isin(fleet.ids, read.elements.ids))
    ):
        warnings.append(
            f"An ephemeris or a state vector still holds for {listed(own.names)}. Switch its "
            "constellation off or remove it, to use the element set."
        )
    ages_s = abs(read.elements.epochs_s - context.clock.timestamp())
    if far := int((ages_s > STALE_DAYS * 86_400).sum()):
        lines.append(f"More than {STALE_DAYS} days from the clock: {counted(far, 'set')}.")
    epoch_s = float(np.median(read.elements.epochs_s))
    away_s = abs(epoch_s - context.clock.timestamp())
    if away_s > _FAR_FROM_CLOCK_S:
        day = iso(math.ceil(epoch_s / 86_400) * 86_400.0)
        message += (
            f" The elements date from {readable(epoch_s)[:10]}, "
            f"{away_s / 86_400:,.0f} days from the clock."
        )
        offers.append(Offer(f"Move the clock to {day[:10]}", "set_clock", {"time": day}))
    if any(constellation.preset for constellation in scene.constellations):
        offers.append(Offer("Remove the starter fleet", "remove_preset", {"gateways": False}))
    counts = {"repaired": read.repaired, "superseded": read.superseded, "far_from_clock": far}
    data |= counts | {"unread": read.unread}
    return import_outcome(scene, read.rejected, message, data, lines, warnings, offers)


def _unusable_warnings(elements: ElementSets) -> list[str]:
    """Warn of the element sets that SGP4 cannot use even at their own epoch."""
    motion, eccentricity = elements.rows["mean_motion_rev_day"], elements.rows["eccentricity"]
    is_low = (_SKIMMING_REV_DAY / motion) ** (2 / 3) * (1 - eccentricity) < 1
    # Setting SGP4 up is slow, and only the lowest and the farthest orbits fail so soon.
    extreme = elements.take(is_low | (motion < 0.5))
    if not len(extreme):
        return []
    positions_km = motion_of(extreme).paired_positions_teme_km(extreme.epochs_s, None)
    failed = extreme.take(np.isnan(positions_km[:, 0]))
    names = [f"{name} ({number})" for name, number in zip(failed.names, failed.ids, strict=True)]
    warning = f"SGP4 fails at the epoch itself for {listed(names)}. Analyses leave such sets out."
    return [warning] if names else []


class RenumberSatellite(Frozen):
    satellite: SatelliteName
    number: int = argument(
        ge=1,
        lt=FIRST_DESIGNED_ID - 1,
        description="Its new catalogue number.",
        synonyms="number, to, as",
    )


@tool(GROUP, "Renumber satellite", edits=True, listed_under="import_elements")
async def renumber_satellite(context: Context, args: RenumberSatellite) -> Outcome:
    """Give a satellite the catalogue number that replaced its temporary one.

    Its settings and what-ifs follow.

    Synonyms: renumber, new catalogue number, NORAD id, NORAD number
    Examples: Renumber a satellite
    """
    old = find_satellite(context.scene, args.satellite)
    return Outcome(
        f"{satellite_name(context.scene, old)} now has the number {args.number}.",
        scene=renewal.renumber(context.scene, old, args.number),
    )
