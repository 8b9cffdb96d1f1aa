"""The committed imaging schedule: how a plan becomes it, and how it is exported and discarded."""

from datetime import datetime

from subpoint.analysis.imaging.mission import open_to_change
from subpoint.analysis.phrases import counted_changes
from subpoint.analysis.study import Study
from subpoint.bookings.names import satellite_names
from subpoint.bookings.record import Deed
from subpoint.core.errors import InputError, Offer
from subpoint.core.intervals import meets
from subpoint.core.times import from_unix
from subpoint.core.wording import counted
from subpoint.formats.tables.writing import Row, csv_lines
from subpoint.library.result import Result
from subpoint.results.table import Table
from subpoint.scene.imaging import CommittedImage
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import NoArguments, tool


def _images_in(table: Table) -> list[CommittedImage]:
    """Read an imaging plan's table as images to commit."""
    columns = {
        name: table.column(name).cells()
        for name in ("satellite_id", "target", "lat_deg", "lon_deg", "slew_s")
    }
    columns |= {f"{edge}_s": table.column(edge).values.tolist() for edge in ("start", "end")}
    rows = zip(*columns.values(), strict=True)
    return [CommittedImage.model_validate(dict(zip(columns, row, strict=True))) for row in rows]


async def commit_images(
    context: Context, result: Result, study: Study, as_of: datetime | None, note: str
) -> Outcome:
    """Put an imaging plan in the place of the committed images that it decided."""
    scene, planned = context.scene, study.scene
    own = _images_in(await context.results.table(result, "images", context.progress))
    if scene.images != planned.images and not set(own) <= set(scene.images):
        raise InputError(
            "The committed images have changed since this plan was made, and the two may clash. "
            "Plan the imaging again, and commit that."
        )
    if gone := {image.satellite_id for image in own} - scene.system.fleet.index_of.keys():
        raise InputError(
            f"The scene no longer has {counted(len(gone), 'satellite')} of this plan. Plan again."
        )
    opens_s = open_to_change(study, as_of).start_s
    targets = {image.target for image in own}
    downtime = scene.system.satellite_downtime

    def stays(image: CommittedImage) -> bool:
        is_within = opens_s <= image.start_s and image.end_s <= study.end_s
        is_redone = image.target in targets and meets(
            downtime.get(image.satellite_id, ()), *image.span_s
        )
        return not (is_redone or (is_within and image.satellite_id in study.fleet.index_of))

    staying = [image for image in scene.images if stays(image)]
    images = sorted([*staying, *own], key=lambda image: (image.start_s, image.satellite_id))
    before, after = (
        {(i.satellite_id, i.target, i.start_s) for i in s} for s in (scene.images, images)
    )
    counts = {"added": len(after - before), "withdrawn": len(before - after)}
    changed = counted_changes(counts)
    sentences = [
        f"Committed {counted(len(own), 'image')}.",
        f"{len(staying):,} outside this plan stay committed." if staying else "",
        f"Against the last commit: {changed}." if scene.images else "",
    ]
    is_stale = scene.replace(images=()).hash != planned.replace(images=()).hash
    return Outcome(
        " ".join(filter(None, sentences)),
        {"committed": len(own), "total": len(images), **counts},
        warnings=["The scene has changed since this plan was made. Plan again to see what holds."]
        if is_stale
        else [],
        offers=[Offer("Export the schedule", "export_images")],
        scene=scene.replace(images=images),
        deed=Deed("change", f"Committed images: {changed}.", note),
    )


def _require_images(scene: Scene) -> None:
    if not scene.images:
        raise InputError("No images are committed. Run plan_imaging, and commit its result.")


def discard_images(context: Context) -> Outcome:
    _require_images(context.scene)
    text = f"Discarded {counted(len(context.scene.images), 'committed image')}."
    return Outcome(text, scene=context.scene.replace(images=()), deed=Deed("change", text))


@tool(
    "Committed plan", "Export the committed images", effect="exports", listed_under="plan_imaging"
)
async def export_images(context: Context, args: NoArguments) -> Outcome:
    """Export the committed imaging schedule as CSV, with its times in UTC.

    Synonyms: export image, export imaging schedule, download imaging schedule, export tasking,
        export committed image, list committed image
    Examples: Export the imaging schedule
    """
    scene, names = context.scene, satellite_names(context.scene)
    _require_images(scene)
    header = ("satellite_id", "satellite", "target", "lat_deg", "lon_deg", "start", "end", "slew_s")
    rows: list[Row] = [
        (
            image.satellite_id,
            names.get(image.satellite_id, ""),
            image.target,
            image.lat_deg,
            image.lon_deg,
            *(f"{from_unix(at_s):%Y-%m-%dT%H:%M:%S.%f}"[:-3] + "Z" for at_s in image.span_s),
            image.slew_s,
        )
        for image in scene.images
    ]
    return Outcome(
        f"Exported {counted(len(rows), 'committed image')}.",
        {"rows": len(rows)},
        download=Download("Imaging schedule", "csv", csv_lines([header, *rows])),
    )
