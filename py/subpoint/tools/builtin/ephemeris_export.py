"""Satellites' orbits as OEM files."""

from typing import Literal

from pydantic import Field

from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_BYTES
from subpoint.core.values import Hours, Moment, Seconds
from subpoint.core.wording import counted
from subpoint.formats.archives import zipped
from subpoint.scene.lookup import find_satellites
from subpoint.scene.mutations import Burn, LaunchSlip
from subpoint.scene.orbit_sources import start_in_span
from subpoint.tools.builtin.exports import GROUP, SomeSatellites
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

_MOST_ROWS = FILE_BYTES // 125


class ExportEphemeris(SomeSatellites):
    start: Moment | None = argument(
        None, otherwise="the clock, or the start of an ephemeris that it misses"
    )
    hours: Hours = Field(24, gt=0)
    step_s: Seconds = argument(60, ge=1, synonyms="step, every, sample")
    frame: Literal["EME2000", "GCRF", "ITRF2020", "TEME"] = argument(
        "EME2000",
        choices={
            "EME2000": "EME2000, J2000",
            "GCRF": "GCRF",
            "ITRF2020": "ITRF, Earth-fixed",
            "TEME": "TEME",
        },
    )


@tool(GROUP, "Export an ephemeris", effect="exports", listed_under="export_table")
async def export_ephemeris(context: Context, args: ExportEphemeris) -> Outcome:
    """Write a satellite's orbit, with its burns, as a CCSDS OEM. Several give a zip of them.

    Synonyms: export ephemeris, export OEM, write OEM, download ephemeris, download OEM, save OEM
    Examples: Export the ephemeris of Imager
    """
    scene = context.scene
    ids = find_satellites(scene, args.satellites or ())
    start = args.start or start_in_span(scene, ids, context.clock)
    study = Study.of(scene, Window(start=start, hours=args.hours, satellites=args.satellites))
    study.require_satellites()
    fleet = study.fleet
    if (rows := study.step_count(args.step_s) * len(fleet)) > _MOST_ROWS:
        raise LimitError(
            f"That would be {rows:,} rows, and the limit is {_MOST_ROWS:,}. Narrow the satellites "
            "or hours, or lengthen step_s."
        )
    await context.host.require("skyfield")
    # Imported late: the page starts without it.
    from subpoint.formats.orbits.oem_out import write_oem

    files, now_s = [], context.wall_time.timestamp()
    for number, index in fleet.index_of.items():
        comments = ["From mean elements, by SGP4: good to kilometres only."] * bool(
            fleet.is_element_set[index]
        )
        comments += [
            f"What-if: {mutation.describe({})}"
            for mutation in scene.mutations
            if isinstance(mutation, Burn | LaunchSlip) and number in mutation.satellite_ids
        ]
        part = context.progress.part(index / len(fleet), (index + 1) / len(fleet))
        text = await write_oem(
            fleet.take([index]), study.window_s, args.step_s, args.frame, now_s, comments, part
        )
        if text:
            files.append((number, Download(fleet.names[index], "oem", text)))
    warnings = [*dict.fromkeys([*study.age_warnings(), *study.failure_warnings()])]
    if not files:
        raise InputError(" ".join(["There is nothing to export in this window.", *warnings]))
    download = files[0][1]
    if files[1:]:
        archive = zipped({f"{number}-{file.filename}": file.content for number, file in files})
        download = Download("ephemerides", "zip", archive)
    message = f"Exported {counted(len(files), 'ephemeris', 'ephemerides')} in {args.frame} and UTC."
    return Outcome(message, warnings=warnings, download=download)
