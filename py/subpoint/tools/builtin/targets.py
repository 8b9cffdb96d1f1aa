"""The tools that import, add, remove and export imaging targets."""

import re
from collections.abc import Sequence

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError, Offer
from subpoint.core.limits import TARGETS
from subpoint.core.times import iso
from subpoint.core.values import (
    Frozen,
    HeightM,
    LatitudeDeg,
    LongitudeDeg,
    Moment,
    Name,
    References,
    Seconds,
    read_as_span,
)
from subpoint.core.wording import counted, position_text, shortened
from subpoint.core.zones import PACKAGE
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.targets import read_targets
from subpoint.formats.tables.writing import csv_lines
from subpoint.scene.imaging import ImagingTarget, Targets
from subpoint.scene.lookup import folded, unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.source import COLUMNS, Source, import_outcome
from subpoint.tools.builtin.spacecraft import GROUP
from subpoint.tools.cities import find_city, loaded_gazetteer
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import NoArguments, tool

_PLAN = Offer("Plan imaging", "plan_imaging")
_LISTED = 20


def _held(scene: Scene) -> list[ImagingTarget]:
    return list(scene.targets.rows()) if scene.targets else []


def _with_targets(
    scene: Scene, kept: Sequence[ImagingTarget], new: Sequence[ImagingTarget]
) -> Scene:
    """Return the scene with these targets. A new one takes the place of an old one of its name."""
    by_name = {target.name: target for target in (*kept, *new)}
    if len(by_name) > TARGETS:
        raise LimitError(
            f"That would make {len(by_name):,} targets, and the limit is {TARGETS:,}. Remove some, "
            "or let the list replace them."
        )
    return scene.replace(targets=Targets.of(by_name.values()))


class ImportTargets(Source):
    replace: bool = argument(False, "Replace all targets", synonyms="replace, instead")
    columns: dict[str, str] | None = COLUMNS


@tool(GROUP, "Import targets", edits=True, listed_under="plan_imaging")
async def import_targets(context: Context, args: ImportTargets) -> Outcome:
    """Import imaging targets (CSV, GeoJSON or KML), each with a name, a latitude and a longitude.

    A target may have a weight, a duration, an earliest and a latest time, and a sensor. One of the
    same name is replaced, and the starter's targets go.

    Synonyms: import target, upload target, target file, import list target
    Examples: Import a list of targets
    """
    text, remarks, held = args.content(context), Remarks(), _held(context.scene)
    if re.search(r"[A-Z][a-z]+/[A-Z]", text[:65_536]):
        await context.host.require(PACKAGE)
    read = await read_targets(text, args.columns, remarks, context.progress)
    kept = [] if args.replace else [target for target in held if not target.preset]
    scene = _with_targets(context.scene, kept, read)
    replaced = len({target.name for target in kept} & {target.name for target in read})
    lines = [f"Already there, and replaced: {counted(replaced, 'target')}."] if replaced else []
    if gone := len(held) - len(kept):
        lines.append(
            f"Removed {counted(gone, 'former target' if args.replace else 'starter target')}."
        )
    message = f"Imported {counted(len(read), 'target')}."
    counts = {"imported": len(read), "replaced": replaced, "total": len(scene.targets or ())}
    data, warnings = {**counts, "unread": [*remarks.unread]}, remarks.all_warnings
    return import_outcome(scene, remarks.rejected, message, data, lines, warnings, [_PLAN])


class AddTarget(Frozen):
    name: Name | None = argument(None, otherwise="the city's", synonyms="name")
    place: Name | None = argument(
        None, "City", description="A city, in place of coordinates.", names="city"
    )
    lat_deg: LatitudeDeg | None = None
    lon_deg: LongitudeDeg | None = Field(None, description="East is positive.")
    weight: float | None = argument(
        None,
        description="A heavier target displaces a lighter.",
        otherwise="1",
        synonyms="weight, worth",
    )
    urgent: bool = argument(
        False,
        description="It outweighs all the others together.",
        synonyms="urgent, urgently, emergency, top priority, asap",
    )
    duration_s: Seconds | None = argument(
        None, "Image duration", otherwise="the payload's", synonyms="duration"
    )
    earliest: Moment | None = argument(None, synonyms="from, after, earliest")
    latest: Moment | None = argument(
        None, synonyms="by, before, until, latest, deadline", ends="earliest"
    )
    sensor: Name | None = argument(None, otherwise="any", synonyms="sensor")
    height_m: HeightM | None = None

    _as_span = read_as_span("earliest", "latest")


@tool(GROUP, "Add a target", edits=True, listed_under="plan_imaging")
async def add_target(context: Context, args: AddTarget) -> Outcome:
    """Add an imaging target, at coordinates or at a city, or change the one of that name.

    Synonyms: add target, new target, urgent target, urgent image, create target, request image,
        need image, change target, target weight
    Examples: Add an urgent target at Nairobi
    """
    held, warnings = _held(context.scene), []
    name = args.name or (args.place or "").partition(",")[0]
    old = next((target for target in held if folded(target.name) == folded(name)), None)
    fields = args.model_dump(include={*ImagingTarget._fields}, exclude_none=True)
    fields |= {
        f"{edge}_s": at.timestamp()
        for edge in ("earliest", "latest")
        if (at := getattr(args, edge))
    }
    if (args.lat_deg is None) != (args.lon_deg is None) or (args.place and "lat_deg" in fields):
        raise InputError("Give a latitude and a longitude, or else a city.")
    if args.lat_deg is None and (not old or (args.place and args.name)):
        if not name:
            raise InputError("Where is the target? Give a latitude and a longitude, or a city.")
        gazetteer = await loaded_gazetteer(context.host)
        found = find_city(gazetteer, args.place or name)
        fields |= {"lat_deg": found[0].lat_deg, "lon_deg": found[0].lon_deg}
        warnings.append(
            f"“{shortened(args.place or name)}” is the centre of {gazetteer.settled(found)}."
        )
    if args.urgent and args.weight is None:
        fields["weight"] = min(1 + sum(target.weight for target in held if target is not old), 1e9)
    fields["name"] = (
        old.name if old else name or position_text(fields["lat_deg"], fields["lon_deg"])
    )
    new = (old._replace(**fields, preset=False) if old else ImagingTarget(**fields)).checked()
    return Outcome(
        f"{'Changed' if old else 'Added'} the target {shortened(new.name)}, at "
        f"{position_text(new.lat_deg, new.lon_deg)}, with a weight of {new.weight:,.10g}.",
        {"name": new.name, "lat_deg": new.lat_deg, "lon_deg": new.lon_deg, "weight": new.weight},
        warnings=warnings,
        offers=[_PLAN],
        scene=_with_targets(context.scene, held, [new]),
    )


class RemoveTargets(Frozen):
    targets: References = argument(min_length=1, description='Names, or "all".', names="target")


@tool(GROUP, "Remove targets", edits=True, effect="destroys", listed_under="plan_imaging")
async def remove_targets(context: Context, args: RemoveTargets) -> Outcome:
    """Remove imaging targets. The next plan cancels their committed images.

    Synonyms: remove target, delete target, drop target, clear target, cancel target
    Examples: Remove all targets
    """
    held, gone = _held(context.scene), set[str]()
    names = {target.name for target in held}
    by_key = {folded(name): name for name in sorted(names)}
    for typed in args.targets:
        if name := typed if typed in names else by_key.get(folded(typed)):
            gone.add(name)
        elif typed.lower() == "all":
            gone |= names
        else:
            raise unknown_name("target", typed, sorted(names))
    kept = [target for target in held if target.name not in gone]
    return Outcome(
        f"Removed {counted(len(gone), 'target')}.", scene=_with_targets(context.scene, kept, [])
    )


@tool(GROUP, "List the targets", effect="reads", listed_under="plan_imaging")
async def list_targets(context: Context, args: NoArguments) -> Outcome:
    """List the heaviest imaging targets, and give them all as a CSV file that imports again.

    Synonyms: list target, show target, export target, download target, what are target
    Examples: List the targets
    """
    if not (held := _held(context.scene)):
        return Outcome(
            "There are no targets.",
            {"count": 0},
            offers=[Offer("Import targets…", "import_targets", {}, True)],
        )
    heaviest = sorted(held, key=lambda target: -target.weight)[:_LISTED]
    rows = [
        (*target[:6], *(None if at_s is None else iso(at_s) for at_s in target[6:8]), target.sensor)
        for target in held
    ]
    header = [*ImagingTarget._fields[:6], "earliest", "latest", "sensor"]
    return Outcome(
        f"The scene has {counted(len(held), 'target')}."
        + (f" These are the {_LISTED} heaviest." if held[_LISTED:] else ""),
        {"count": len(held), "targets": [{"name": t.name, "weight": t.weight} for t in heaviest]},
        [
            f"{shortened(t.name)}: {position_text(t.lat_deg, t.lon_deg)}, weight {t.weight:,.10g}"
            for t in heaviest
        ],
        download=Download("Targets", "csv", csv_lines([header, *rows])),
    )
