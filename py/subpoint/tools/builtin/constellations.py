"""Add, change and remove constellations and their satellites."""

from copy import copy
from typing import Any

from pydantic import create_model

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, Moment, Name, SatelliteName, validated
from subpoint.core.wording import counted, shortened
from subpoint.scene import edits
from subpoint.scene.design import Orbit, Walker, orbit_detail
from subpoint.scene.lookup import find_constellation, find_satellite, satellite_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.assets import BASELINE, GROUP, added_as
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool


class _Named(Frozen):
    name: Name = argument(synonyms="name", stand_in="New design")


class _Designed(Frozen):
    epoch: Moment | None = orbit_detail(None, otherwise="the clock")
    baseline: bool = BASELINE


class AddWalker(_Designed, Walker, _Named):
    crosslinks: bool | None = argument(
        None,
        otherwise="asked for when it matters",
        choices={"true": "Yes, with crosslinks", "false": "No, without crosslinks, bent pipe"},
    )


class AddSatellite(_Designed, Orbit, _Named):
    pass


@tool(GROUP, "Add a Walker constellation", edits=True)
async def add_walker(context: Context, args: AddWalker) -> Outcome:
    """Design a synthetic Walker constellation, or add a further shell.

    Synonyms: Walker, add constellation, design constellation, new constellation, shell, create
        constellation, satellites planes, sun synchronous, SSO
    Examples: Add a Walker of 24 satellites in 6 planes at 550 km, 53 degrees
    """
    return _add_design(context, args)


@tool(GROUP, "Add a satellite", edits=True, listed_under="add_walker")
async def add_satellite(context: Context, args: AddSatellite) -> Outcome:
    """Design a single synthetic satellite.

    Synonyms: SSO satellite,
        add satellite, new satellite, create satellite, design satellite, launch, add cubesat,
        put satellite, sun synchronous satellite, one satellite, single satellite
    Examples: Add a sun-synchronous satellite at 600 km
    """
    return _add_design(context, args)


def _add_design(context: Context, args: AddWalker | AddSatellite) -> Outcome:
    """Add a Walker constellation or one satellite, as a what-if unless `baseline` is set."""
    shape = args.model_dump(include=set(Walker.model_fields))
    design = validated(Walker, {"satellites": 1, "planes": 1} | shape)
    epoch = args.epoch or context.clock
    crosslinks = args.crosslinks if isinstance(args, AddWalker) else None
    scene = edits.add_design(
        context.scene, args.name, design, epoch, injected=not args.baseline, crosslinks=crosslinks
    )
    ids = scene.constellations[-1].elements.ids
    return Outcome(
        f"Added {args.name} ({design.describe()}) {added_as(args.baseline)}.",
        {
            "name": args.name,
            "satellites": len(ids),
            "first_id": int(ids[0]),
            "inclination_deg": round(design.resolved_inclination_deg(), 4),
            "raan_deg": round(design.resolved_raan_deg(epoch), 4),
        },
        scene=scene,
    )


class OneConstellation(Frozen):
    constellation: Name = argument(names="constellation")


class ToggleConstellation(OneConstellation):
    enabled: bool | None = argument(
        None,
        otherwise="the opposite of now",
        choices={
            "true": "On, enable, show, back, unhide, activate",
            "false": "Off, disable, hide, deactivate, exclude",
        },
    )


@tool(GROUP, "Toggle constellation", edits=True, verb="Switch")
async def toggle_constellation(context: Context, args: ToggleConstellation) -> Outcome:
    """Switch a constellation on or off. One that is off is hidden and left out of analyses.

    Synonyms: switch on, switch off, turn on, turn off, hide, enable, disable, toggle, unhide,
        exclude, leave out, ignore, show again, activate, deactivate, include
    Examples: Hide Polar
    """
    found = find_constellation(context.scene, args.constellation)
    enabled = not found.enabled if args.enabled is None else args.enabled
    return Outcome(
        f"{found.name} is {'on' if enabled else 'off'}.",
        {"enabled": enabled},
        scene=edits.put_constellation(context.scene, found.replace(enabled=enabled)),
    )


@tool(GROUP, "Remove constellation", edits=True, effect="destroys", listed_under="remove_gateway")
async def remove_constellation(context: Context, args: OneConstellation) -> Outcome:
    """Remove a constellation from the scene.

    Synonyms: remove, delete, drop, get rid
    Examples: Delete the Polar constellation
    """
    found = find_constellation(context.scene, args.constellation)
    return Outcome(
        f"Removed {found.name} ({counted(len(found.elements), 'satellite')}).",
        scene=edits.remove_constellation(context.scene, found),
    )


class _Renamed(OneConstellation):
    name: Name | None = argument(None, "New name", synonyms="rename to, rename as, name to")


def _optional_design() -> dict[str, Any]:
    """Return the fields of a design, each of which may be left out."""
    fields = {name: copy(field) for name, field in Walker.model_fields.items()}
    for field in fields.values():
        field.default = None
    return {
        name: (field.annotation | None, field) for name, field in fields.items() if field.annotation
    }


EditConstellation = create_model("EditConstellation", __base__=_Renamed, **_optional_design())

_ONE_OR_THE_OTHER = ("raan_deg", "ltan_hours", "ltdn_hours")


def _design_of(scene: Scene, reference: str) -> dict[str, Any]:
    group = find_constellation(scene, reference)
    return {"name": group.name} | (group.design.model_dump() if group.design else {})


@tool(GROUP, "Rename or redesign a constellation", present=_design_of, listed_under="add_walker")
async def edit_constellation(context: Context, args: EditConstellation) -> Outcome:
    """Rename a constellation, or change a designed one's orbits. What is left out stays.

    Synonyms: rename constellation, redesign, edit constellation, change constellation, rename
    Examples: Rename the constellation Polar to Relay | Redesign Polar for 900 km
    """
    given = dict(args)
    scene = context.scene
    group, name = find_constellation(scene, given.pop("constellation")), given.pop("name")
    said = []
    if changes := {field: value for field, value in given.items() if value is not None}:
        if not group.design:
            raise InputError(
                f"{shortened(group.name)} was imported, so it has no design to change."
            )
        if changes.keys() & set(_ONE_OR_THE_OTHER):
            changes = {"ltan_hours": None, "ltdn_hours": None} | changes
        if "pattern" in changes:
            changes = {"node_spacing_deg": None} | changes
        design = group.design.replace(**changes)
        scene = edits.redesign(scene, group, design)
        said.append(f"{group.name} is now {design.describe()}.")
        if gone := len(context.scene.mutations) - len(scene.mutations):
            said.append(f"Its satellites are new, so {counted(gone, 'what-if')} went with the old.")
    if name and name != group.name:
        scene = edits.rename_constellation(scene, find_constellation(scene, group.name), name)
        said.append(f"{group.name} is now called {name}.")
    return Outcome(" ".join(said) or f"Nothing changed in {group.name}.", scene=scene)


class OneSatellite(Frozen):
    satellite: SatelliteName


@tool(GROUP, "Remove satellite", edits=True, effect="destroys", listed_under="remove_gateway")
async def remove_satellite(context: Context, args: OneSatellite) -> Outcome:
    """Remove one satellite from the scene for good. To see what it is worth, use satellite_outage.

    Synonyms: remove, delete, get rid, remove for good, permanently remove
    Examples: Delete the satellite Polar 1-01
    """
    number = find_satellite(context.scene, args.satellite)
    return Outcome(
        f"Removed {satellite_name(context.scene, number)}.",
        scene=edits.remove_satellite(context.scene, number),
    )
