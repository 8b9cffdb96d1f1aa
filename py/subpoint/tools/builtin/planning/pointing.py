"""The tool that writes pointing files, for the committed contacts or for any passes."""

import io
import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from subpoint.analysis.link.pointing import PassPointing, PointingOptions, Tuning, pointing_along
from subpoint.analysis.passes.usable import refuse_past_pass_limit, usable_passes
from subpoint.analysis.phrases import window_text
from subpoint.analysis.study import Study, Window
from subpoint.bookings.commits import changes_between, committed_plan
from subpoint.bookings.names import bookings_of, find_booked_provider
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError, LimitError, MissingInputError, Offer
from subpoint.core.progress import Progress
from subpoint.core.times import from_unix, iso, readable
from subpoint.core.values import (
    Frozen,
    GatewayNames,
    Hours,
    Moment,
    ProviderName,
    SatelliteNames,
    Seconds,
)
from subpoint.core.wording import counted
from subpoint.formats.tables.writing import Row, csv_lines
from subpoint.geometry.look import Looks
from subpoint.geometry.rotator import Commands, Rotator, commands_for
from subpoint.scene.links import pairings
from subpoint.scene.lookup import find_gateways, find_satellites, folded
from subpoint.scene.profile import band_key
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.builtin.planning.hand_over import doubts
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

_MOST_ROWS = 2_000_000
_MOST_PASSES = 50_000
_NOTABLE_ERROR_DEG = 0.5
_HEADER = ("time_utc", "azimuth_deg", "elevation_deg", "range_km", "range_rate_km_s", "doppler_khz")
_INDEX = ("file", "contact_id", "provider", "gateway", "antenna", "satellite_id", "satellite")
_INDEX_DETAILS = ("start", "end", "frequency_ghz", "flipped", "swings", "pointing_error_deg")


class _Choice(Frozen):
    provider: ProviderName | None = argument(None, otherwise="all")
    gateways: GatewayNames | None = argument(None, otherwise="all")
    satellites: SatelliteNames | None = argument(None, otherwise="all")
    start: Moment | None = argument(None, otherwise="the plan's first contact, or the clock")
    hours: Hours | None = argument(None, gt=0, otherwise="to the plan's end, or a day of passes")
    step_s: Seconds = argument(
        5, ge=1, le=600, description="Whole seconds.", synonyms="step, every"
    )
    passes: bool = argument(
        False,
        "Every pass",
        description="All passes, even though a plan is committed.",
        synonyms="every pass, all pass",
    )


class ExportPointing(PointingOptions, _Choice):
    pass


class _Track(NamedTuple):
    """A contact or a pass that gets a file. A pass has no contact id, antenna or band."""

    name: str
    contact_id: str
    provider: str
    gateway: str
    antenna: int | str
    satellite_id: int
    satellite: str
    gateway_id: str
    start_s: float
    end_s: float
    band: str = ""


@tool(GROUP, "Export pointing files", effect="exports", listed_under="export_bookings")
async def export_pointing(context: Context, args: ExportPointing) -> Outcome:
    """Write azimuth, elevation, range and tuning for each committed contact or, with no plan, pass.

    It is a zip of CSV files, within the limits of each gateway's rotator.

    Synonyms: export pointing, pointing file, pointing zip, tracking file, pointing booked, pointing
        committed, pointing every contact, pointing all contact, download pointing, az el file
    Examples: Export the pointing files for the committed contacts
    """
    scene, plan = context.scene, None if args.passes else context.scene.plan
    noun, tracks = (
        ("contact", _contacts(context, args)) if plan else ("pass", await _passes(context, args))
    )
    rows = math.ceil(sum(track.end_s - track.start_s for track in tracks) / args.step_s)
    if rows > _MOST_ROWS:
        raise LimitError(
            f"That would be {rows:,} rows, and the limit is {_MOST_ROWS:,}. Narrow the hours, "
            "satellites or gateways, or lengthen step_s."
        )
    span_s = tracks[0].start_s, max(track.end_s for track in tracks)
    study = Study(scene, *span_s, None, frozenset(track.satellite_id for track in tracks))
    archive, faults = await _archive(study, tracks, args, context.progress.part(0.1, 1))
    written, flipped = len(tracks) - len(faults["missing"]), len(faults["flipped"])
    if not written:
        raise InputError(_FAULTS["missing"].format(counted(len(tracks), noun)))
    warnings = [*(doubts(scene, context.now_s) if plan else ()), *study.age_warnings()]
    warnings += [
        text.format(_named(faults[key], noun)) for key, text in _FAULTS.items() if faults[key]
    ]
    name = f"commit {plan.number}" if plan else f"passes {iso(span_s[0])[:10]}"
    return Outcome(
        f"Exported the pointing of {counted(written, noun)}, with an index."
        + (f" {flipped:,} are flipped." if flipped else ""),
        {"contacts" if plan else "passes": written, "flipped": flipped},
        warnings=warnings,
        download=Download(f"pointing {name}", "zip", archive),
    )


async def _archive(
    study: Study, tracks: list[_Track], args: ExportPointing, progress: Progress
) -> tuple[bytes, dict[str, list[_Track]]]:
    """Return the zip, and the tracks that have each fault."""
    site_of = {gateway.id: site for site, gateway in enumerate(study.gateways)}
    index: list[Row] = [(*_INDEX, *_INDEX_DETAILS)]
    faults, out = defaultdict(list), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for done, track in enumerate(tracks):
            await progress.advance(done / len(tracks))
            steps_s = np.arange(track.start_s, track.end_s, round(args.step_s), dtype=np.float64)
            times_s = np.append(steps_s, track.end_s)
            site = site_of.get(track.gateway_id)
            satellite = study.fleet.index_of.get(track.satellite_id)
            if site is None or satellite is None or not _can_propagate(study, satellite, times_s):
                faults["missing"].append(track)
                continue
            tuning = args.tuning(study.scene, track.satellite_id, _of_the_radio(study, site, track))
            along = pointing_along(
                study, site, satellite, times_s, tuning, refraction=args.refraction
            )
            commands = along.commands or commands_for(_UNLIMITED, times_s, *along.looks[:2])
            name = re.sub(r"[^\w-]", "_", track.name) + ".csv"
            archive.writestr(name, _pointing_csv(times_s, along, commands))
            when = iso(track.start_s), iso(track.end_s), tuning.down_ghz or ""
            flags = str(commands.is_flipped).lower(), str(commands.swings).lower()
            index.append((name, *track[1:7], *when, *flags, round(commands.error_deg, 2)))
            for fault in _faults(along.looks, commands, study.gateways[site].rotator):
                faults[fault].append(track)
            faults["untuned"] += [] if tuning.is_known else [track]
        archive.writestr("index.csv", csv_lines(index))
    return out.getvalue(), faults


_UNLIMITED = Rotator(elevation_min_deg=-10)
_FAULTS = {
    "missing": "No file was written for {}: the satellite or gateway is gone or switched off, or "
    "the orbit cannot be propagated that far.",
    "untuned": "No frequency is stated for {}, so the Doppler cells are empty. Give frequency_ghz "
    "or transmitter.",
    "hidden": "With today's elements, the satellite is below the horizon for part of {}.",
    "swings": "The rotator meets its azimuth stop and swings round, losing the satellite, in {}.",
    "lags": f"The rotator's limits leave it over {_NOTABLE_ERROR_DEG}° off the satellite in {{}}. "
    "The index has each error.",
    "wraps": "The azimuth jumps between 360° and 0° in {}. Give the rotator's travel with "
    "set_rotator, to have such passes unwrapped or flipped.",
}


def _contacts(context: Context, args: ExportPointing) -> list[_Track]:
    """Return a track for each committed contact that the arguments select."""
    scene, plan = context.scene, committed_plan(context.scene)
    provider = find_booked_provider(scene, context.record, args.provider)
    gateways = {gateway.id for gateway in find_gateways(scene, args.gateways or ())}
    satellites = set(find_satellites(scene, args.satellites or ()))
    start = args.start or (from_unix(context.now_s) if args.hours else None)
    from_s = start.timestamp() if start else -np.inf
    to_s = from_s + args.hours * 3600 if args.hours else np.inf
    tracks = [
        _Track(
            *(contact.contact_id, contact.contact_id, booking.provider, booking.gateway),
            *(contact.antenna, contact.satellite_id, booking.satellite, contact.gateway),
            *(contact.start_s, contact.end_s, contact.band),
        )
        for booking in bookings_of(scene, None, changes_between(plan, 0, plan.number))
        for contact in [booking.contact]
        if not booking.is_withdrawn
        and (provider is None or folded(booking.provider) == folded(provider))
        and (not gateways or contact.gateway in gateways)
        and (not satellites or contact.satellite_id in satellites)
        and contact.end_s > from_s
        and contact.start_s < to_s
    ]
    if not tracks:
        offer = Offer("Export the passes", "export_pointing", {"passes": True})
        raise MissingInputError("No committed contact matches.", [offer])
    return tracks


async def _passes(context: Context, args: ExportPointing) -> list[_Track]:
    """Return the passes in order of rise, each within whole seconds."""
    scene = context.scene
    window = Window(
        start=args.start or context.clock,
        hours=args.hours or scene.evaluation.hours,
        mask_deg=scene.evaluation.mask_deg,
        satellites=args.satellites,
        gateways=args.gateways or ((args.provider,) if args.provider else None),
    )
    study = Study.of(scene, window)
    study.require_satellites()
    study.require_gateways()
    refuse_past_pass_limit(study, _MOST_PASSES, "An export of pointing")
    passes = await usable_passes(study, context.progress.part(0, 0.1))
    tracks, labels = [], study.gateway_labels
    for at in np.lexsort((passes.site, passes.satellite, passes.aos_s.round(1))).tolist():
        site, satellite = int(passes.site[at]), int(passes.satellite[at])
        gateway, number = study.gateways[site], int(study.fleet.ids[satellite])
        start_s, end_s = math.ceil(passes.aos_s[at]), math.floor(passes.los_s[at])
        name = f"{re.sub('[-:]', '', iso(start_s))}-{number}-{gateway.id}"
        who = gateway.provider, labels[site], "", number, study.fleet.names[satellite]
        tracks += [_Track(name, "", *who, gateway.id, start_s, end_s)] if end_s > start_s else []
    if not tracks:
        raise InputError(f"There is no pass in {window_text(study)}.")
    return tracks


def _of_the_radio(study: Study, site: int, track: _Track) -> Tuning:
    """Return the tuning in a contact's band or, for a pass, that of the one radio that can work."""
    radios = [
        radio for radio in study.scene.profile_of(track.satellite_id).radios if radio.hardware
    ]
    if track.contact_id:
        radios = [radio for radio in radios if band_key(radio.band) == band_key(track.band)][:1]
    elif len(radios) > 1:
        radios = [pair.radio for pair in pairings(radios, study.gateways[site], 1) if pair.radio]
    return Tuning.of(radios[0].band, radios[0].hardware) if len(radios) == 1 else Tuning()


def _can_propagate(study: Study, satellite: int, times_s: Floats) -> bool:
    first_s, last_s = study.motion.usable_span_s(study.start_s, study.end_s, np.array([satellite]))
    has_gap = study.motion.is_in_gap(np.array([satellite]), times_s[None]).any()
    return bool(first_s[0] <= times_s[0] and times_s[-1] <= last_s[0] and not has_gap)


def _faults(looks: Looks, commands: Commands, rotator: Rotator | None) -> Iterator[str]:
    """Yield a word for each thing that may keep a rotator from following a track."""
    # A booking may overrun its pass by the tolerance, in which a low satellite sinks 2°.
    if looks.elevation_deg.min() < -2:
        yield "hidden"
    if commands.is_flipped:
        yield "flipped"
    if commands.swings:
        yield "swings" if rotator else "wraps"
    elif rotator and commands.error_deg > _NOTABLE_ERROR_DEG:
        yield "lags"


def _named(tracks: list[_Track], noun: str) -> str:
    """Count some tracks in a phrase, and name the first of them."""
    first = tracks[0]
    example = f"{first.satellite} at {first.gateway}, {readable(first.start_s)}"
    return f"{counted(len(tracks), noun)} ({'first ' if tracks[1:] else ''}{example})"


def _pointing_csv(times_s: Floats, along: PassPointing, commands: Commands) -> str:
    """Write one track. The tuned frequencies follow the other columns, where they are known."""
    stamps = np.datetime_as_string(times_s.astype(np.int64).astype("datetime64[s]"))
    doppler = along.doppler_columns()
    columns = [stamps, *commands[:2], along.looks.range_km, along.looks.range_rate_km_s]
    columns += [column.values for column in doppler]
    cells = [
        "{}Z",
        "{:.3f}",
        "{:.3f}",
        "{:.3f}",
        "{:.4f}",
        *([] if along.tuning.down_ghz else [""]),
    ]
    cells += [f"{{:.{column.decimals}f}}" for column in doppler]
    header = [*_HEADER, *(column.name for column in doppler if column.name not in _HEADER)]
    lines = map((",".join(cells) + "\r\n").format, *(column.tolist() for column in columns))
    return ",".join(header) + "\r\n" + "".join(lines)
