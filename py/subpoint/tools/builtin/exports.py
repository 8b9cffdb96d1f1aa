"""The scene's assets as files for other tools."""

import json
from typing import Literal

import numpy as np
from pydantic import Field

from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError
from subpoint.core.times import iso
from subpoint.core.values import (
    Frozen,
    Hours,
    Moment,
    SatelliteNames,
    Seconds,
)
from subpoint.core.wording import counted, listed
from subpoint.formats.elements.writing import write_omm, write_tle
from subpoint.formats.orbits.tracks import track_feature
from subpoint.formats.sites.gateways_out import write_gateways_csv, write_gateways_geojson
from subpoint.motion.frames import ecef_to_geodetic, teme_to_ecef
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

GROUP = "Export"

_TRACK_POINTS = 2_000_000


class SomeSatellites(Frozen):
    satellites: SatelliteNames | None = argument(None, otherwise="all that are on")


class ExportElements(SomeSatellites):
    format: Literal["tle", "json", "csv"] = argument(
        "json",
        description="JSON and CSV are OMM.",
        choices={"tle": "TLE", "json": "JSON, omm", "csv": "CSV"},
    )


@tool(GROUP, "Export elements", effect="exports", listed_under="export_table")
async def export_elements(context: Context, args: ExportElements) -> Outcome:
    """Write element sets as TLE or OMM.

    Synonyms: export TLE, export element, export OMM, save TLE, write TLE, download OMM, download
        TLE, OMM, TLE, download element, element set, dump TLE
    Examples: Export the TLEs of Imager
    """
    study = Study.of(context.scene, Window(start=context.clock, satellites=args.satellites))
    study.require_satellites()
    fleet, warnings = study.fleet.take(study.fleet.is_element_set), []
    if own := study.fleet.take(~study.fleet.is_element_set).names:
        warnings.append(
            f"No element set describes the orbit of {listed(own)}. Use export_ephemeris."
        )
    if not len(fleet):
        raise InputError(warnings[0])
    if burnt := [name for name, orbit in zip(fleet.names, fleet.own, strict=False) if orbit]:
        warnings.append(f"The elements of {listed(burnt)} hold no burn. export_ephemeris does.")
    if args.format == "tle":
        text = await write_tle(fleet, context.progress)
    else:
        text = await write_omm(fleet, args.format, context.progress)
    return Outcome(
        f"Exported {counted(len(fleet), 'element set')}.",
        warnings=warnings,
        download=Download("elements", args.format, text),
    )


class ExportGateways(Frozen):
    format: Literal["csv", "geojson"] = argument(
        "csv", choices={"csv": "CSV", "geojson": "GeoJSON"}
    )


@tool(GROUP, "Export gateways", effect="exports", listed_under="export_table")
async def export_gateways(context: Context, args: ExportGateways) -> Outcome:
    """Write the gateways as CSV or GeoJSON.

    Synonyms: export gateway, download gateway, gateway GeoJSON, gateway CSV
    Examples: Export the ground stations as GeoJSON
    """
    gateways = context.scene.gateways
    write = write_gateways_csv if args.format == "csv" else write_gateways_geojson
    return Outcome(
        f"Exported {counted(len(gateways), 'gateway')}.",
        download=Download("gateways", args.format, write(gateways)),
    )


class ExportGroundTracks(SomeSatellites):
    start: Moment | None = argument(None, otherwise="the clock")
    hours: Hours = Field(3, gt=0)
    step_s: Seconds = argument(30, ge=1, synonyms="step, every, sample")


@tool(GROUP, "Export ground tracks", effect="exports", listed_under="export_table")
async def export_ground_tracks(context: Context, args: ExportGroundTracks) -> Outcome:
    """Write satellites' ground tracks as GeoJSON.

    Synonyms: ground track, groundtrack, export ground track
    Examples: Export ground tracks for the next 2 hours
    """
    window = Window(start=args.start or context.clock, hours=args.hours, satellites=args.satellites)
    study = Study.of(context.scene, window)
    study.require_satellites()
    times_s = np.append(np.arange(study.start_s, study.end_s, args.step_s), study.end_s)
    if len(times_s) * len(study.fleet) > _TRACK_POINTS:
        raise LimitError(
            f"That would be {len(times_s) * len(study.fleet):,} points, and the limit is "
            f"{_TRACK_POINTS:,}. Narrow the satellites or hours, or lengthen step_s."
        )
    features = []
    for index, name in enumerate(study.fleet.names):
        positions_km = study.motion.positions_teme_km(times_s, np.array([index]))[0]
        lat_deg, lon_deg, _ = ecef_to_geodetic(teme_to_ecef(positions_km, times_s))
        properties = {"satellite_id": int(study.fleet.ids[index]), "name": name}
        properties |= {"start": iso(study.start_s), "end": iso(study.end_s)}
        features.append(json.dumps(track_feature(lat_deg.tolist(), lon_deg.tolist(), properties)))
        await context.progress.advance(index / len(study.fleet))
    text = f'{{"type": "FeatureCollection", "features": [{", ".join(features)}]}}'
    return Outcome(
        f"Exported {counted(len(features), 'ground track')}.",
        warnings=study.age_warnings(),
        download=Download("ground tracks", "geojson", text),
    )
