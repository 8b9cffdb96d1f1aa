"""Pointing files for the committed contacts, and the rotators that they must suit."""

import io
import math
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from subpoint.analysis.study import Study
from subpoint.bookings.commits import changes_between, committed_plan
from subpoint.bookings.names import bookings_of, find_booked_provider
from subpoint.core.arguments import argument
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.core.times import from_unix, iso
from subpoint.core.values import (
    Frozen,
    GatewayNames,
    Hours,
    Moment,
    ProviderName,
    SatelliteNames,
    Seconds,
    validated,
)
from subpoint.core.wording import counted, listed
from subpoint.formats.bookings.booking import Booking
from subpoint.formats.bookings.booking_table import guarded_csv
from subpoint.formats.tables.writing import Row
from subpoint.geometry.look import Looks, looks_from
from subpoint.geometry.rotator import Commands, Rotator, commands_for
from subpoint.radio.hardware import FrequencyGhz
from subpoint.radio.link import doppler_khz
from subpoint.scene.bookings import CommittedContact
from subpoint.scene.lookup import find_gateway, find_satellites, folded
from subpoint.scene.profile import band_key
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.builtin.planning.hand_over import doubts
from subpoint.tools.builtin.planning.terms import OfGateways
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.terms import in_a_phrase
from subpoint.tools.tool import tool

_MOST_ROWS = 2_000_000
_NOTABLE_ERROR_DEG = 0.5
_HEADER = "time_utc,azimuth_deg,elevation_deg,range_km,range_rate_km_s,doppler_khz\r\n"
_INDEX = ("file", "contact_id", "provider", "gateway", "antenna", "satellite_id", "satellite")
_INDEX_DETAILS = ("start", "end", "frequency_ghz", "flipped", "swings", "pointing_error_deg")


class RotatorLimits(Frozen):
    azimuth_min_deg: float | None = argument(None, "Least azimuth", "°", synonyms="from")
    azimuth_max_deg: float | None = argument(None, "Greatest azimuth", "°", synonyms="azimuth, to")
    elevation_min_deg: float | None = argument(None, "Least elevation", "°")
    elevation_max_deg: float | None = argument(
        None, "Greatest elevation", "°", description="180 lets it flip.", synonyms="elevation, tilt"
    )
    azimuth_rate_deg_s: float | None = argument(
        None, "Azimuth rate", "°/s", ge=0, description="0 for no limit.", emptied=0
    )
    elevation_rate_deg_s: float | None = argument(
        None, "Elevation rate", "°/s", ge=0, description="0 for no limit.", emptied=0
    )

    def applied_to(self, rotator: Rotator | None) -> Rotator | None:
        given = self.model_dump(include=set(Rotator.model_fields), exclude_none=True)
        given |= {name: None for name, value in given.items() if "rate" in name and not value}
        return validated(Rotator, {**dict(rotator or {}), **given}) if given else rotator


class SetRotator(RotatorLimits, OfGateways):
    pass


def _present(scene: Scene, reference: str) -> dict[str, Any]:
    gateway = find_gateway(scene, reference)
    return {"gateway": gateway.id} | (gateway.rotator or Rotator()).model_dump(exclude_none=True)


@tool(
    GROUP,
    "A gateway's rotator",
    edits=True,
    verb="Save",
    present=_present,
    listed_under="edit_gateway",
)
async def set_rotator(context: Context, args: SetRotator) -> Outcome:
    """Set the travel and the rates of a gateway's rotator, which pointing files then keep to.

    Synonyms: rotator limit, set rotator, rotator travel, azimuth limit, azimuth range, cable wrap,
        azimuth stop, rotator turns, pedestal limit, rotator azimuth from, rotator goes
    Examples: Set the rotator limits of Troll
    """
    scene = context.scene
    chosen = args.chosen(scene)
    changed = {g.id: g.replace(rotator=args.applied_to(g.rotator) or Rotator()) for g in chosen}
    given = in_a_phrase(SetRotator, args.model_dump(exclude={"gateway"}, exclude_none=True))
    return Outcome(
        f"Set the rotator of {listed([gateway.name for gateway in chosen]) or 'no gateway'}: "
        f"{given or 'what it had, or else 0° to 360° and 0° to 90°'}.",
        scene=scene.replace(
            gateways=[changed.get(gateway.id, gateway) for gateway in scene.gateways]
        ),
    )


class ExportPointing(Frozen):
    provider: ProviderName | None = argument(None, otherwise="all")
    gateways: GatewayNames | None = argument(None, otherwise="all")
    satellites: SatelliteNames | None = argument(None, otherwise="all")
    start: Moment | None = argument(None, otherwise="the plan's first contact")
    hours: Hours | None = argument(None, gt=0, otherwise="to the plan's end")
    step_s: Seconds = argument(
        5, "Step", ge=1, le=600, description="Whole seconds.", synonyms="step, every"
    )
    frequency_ghz: FrequencyGhz | None = argument(
        None,
        "Frequency",
        "GHz",
        description="For the Doppler shift.",
        otherwise="each radio's",
        synonyms="frequency, downlink",
    )


@tool(GROUP, "Export pointing files", effect="exports", listed_under="export_bookings")
async def export_pointing(context: Context, args: ExportPointing) -> Outcome:
    """Write azimuth, elevation, range and Doppler for every committed contact.

    It is a zip of CSV files, within the limits of each gateway's rotator.

    Synonyms: export pointing, pointing file, pointing zip, tracking file, pointing booked, pointing
        committed, pointing every contact, pointing all contact, download pointing, az el file
    Examples: Export the pointing files for the committed contacts
    """
    scene, bookings = context.scene, _chosen(context, args)
    span_s = bookings[0].contact.start_s, max(booking.contact.end_s for booking in bookings)
    study = Study(
        scene, *span_s, None, frozenset(booking.contact.satellite_id for booking in bookings)
    )
    site_of = {gateway.id: site for site, gateway in enumerate(study.gateways)}
    index: list[Row] = [(*_INDEX, *_INDEX_DETAILS)]
    faults, out = defaultdict(list), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for done, booking in enumerate(bookings):
            await context.progress.advance(done / len(bookings))
            contact = booking.contact
            steps_s = np.arange(
                contact.start_s, contact.end_s, round(args.step_s), dtype=np.float64
            )
            times_s = np.append(steps_s, contact.end_s)
            site = site_of.get(contact.gateway)
            satellite = study.fleet.index_of.get(contact.satellite_id)
            if site is None or satellite is None or not _can_propagate(study, satellite, times_s):
                faults["missing"].append(booking)
                continue
            looks = looks_from(study.sites, site, study.motion, satellite, times_s)
            rotator = study.gateways[site].rotator
            commands = commands_for(rotator or _UNLIMITED, times_s, *looks[:2])
            frequency_ghz = args.frequency_ghz or _stated_ghz(scene, contact)
            if not frequency_ghz:
                faults["untuned"].append(booking)
            name = re.sub(r"[^\w-]", "_", contact.contact_id) + ".csv"
            archive.writestr(name, _pointing_csv(times_s, looks, commands, frequency_ghz))
            who = contact.contact_id, booking.provider, booking.gateway, contact.antenna
            when = iso(contact.start_s), iso(contact.end_s), frequency_ghz or ""
            flags = str(commands.is_flipped).lower(), str(commands.swings).lower()
            what = contact.satellite_id, booking.satellite
            index.append((name, *who, *what, *when, *flags, round(commands.error_deg, 2)))
            for fault in _faults(looks, commands, rotator):
                faults[fault].append(booking)
        archive.writestr("index.csv", guarded_csv(index))
    if len(index) == 1:
        raise InputError(_FAULTS["missing"].format(counted(len(bookings), "contact")))
    warnings = [*doubts(scene, context.now_s), *study.age_warnings()]
    warnings += [text.format(_named(faults[key])) for key, text in _FAULTS.items() if faults[key]]
    flipped = f" {len(faults['flipped']):,} are flipped." if faults["flipped"] else ""
    return Outcome(
        f"Exported the pointing of {counted(len(index) - 1, 'contact')}, with an index.{flipped}",
        {"contacts": len(index) - 1, "flipped": len(faults["flipped"])},
        warnings=warnings,
        download=Download(f"pointing commit {committed_plan(scene).number}", "zip", out.getvalue()),
    )


_UNLIMITED = Rotator(elevation_min_deg=-10)
_FAULTS = {
    "missing": "No file was written for {}: the satellite or gateway is gone or switched off, or "
    "the orbit cannot be propagated that far.",
    "untuned": "No frequency is stated for {}, so the Doppler cells are empty. Give frequency_ghz.",
    "hidden": "With today's elements, the satellite is below the horizon for part of {}.",
    "swings": "The rotator meets its azimuth stop and swings round, losing the satellite, in {}.",
    "lags": f"The rotator's limits leave it over {_NOTABLE_ERROR_DEG}° off the satellite in {{}}. "
    "The index has each error.",
    "wraps": "The azimuth jumps between 360° and 0° in {}. Give the rotator's travel with "
    "set_rotator, to have such passes unwrapped or flipped.",
}


def _chosen(context: Context, args: ExportPointing) -> list[Booking]:
    scene, plan = context.scene, committed_plan(context.scene)
    provider = find_booked_provider(scene, context.record, args.provider)
    gateways = {find_gateway(scene, gateway).id for gateway in args.gateways or ()}
    satellites = set(find_satellites(scene, args.satellites or ()))
    start = args.start or (from_unix(context.now_s) if args.hours else None)
    from_s = start.timestamp() if start else -np.inf
    to_s = from_s + args.hours * 3600 if args.hours else np.inf
    bookings = [
        booking
        for booking in bookings_of(scene, None, changes_between(plan, 0, plan.number))
        if not booking.is_withdrawn
        and (provider is None or folded(booking.provider) == folded(provider))
        and (not gateways or booking.contact.gateway in gateways)
        and (not satellites or booking.contact.satellite_id in satellites)
        and booking.contact.end_s > from_s
        and booking.contact.start_s < to_s
    ]
    if not bookings:
        raise InputError("No committed contact matches.")
    seconds = sum(booking.contact.end_s - booking.contact.start_s for booking in bookings)
    rows = math.ceil(seconds / args.step_s)
    if rows > _MOST_ROWS:
        raise LimitError(
            f"That would be {rows:,} rows, and the limit is {_MOST_ROWS:,}. Narrow the hours, "
            "satellites or gateways, or lengthen step_s."
        )
    return bookings


def _stated_ghz(scene: Scene, contact: CommittedContact) -> float | None:
    radios = scene.profile_of(contact.satellite_id).radios
    own = (r.hardware for r in radios if r.hardware and band_key(r.band) == band_key(contact.band))
    return next((transceiver.frequency_ghz for transceiver in own), None)


def _can_propagate(study: Study, satellite: int, times_s: Floats) -> bool:
    first_s, last_s = study.motion.usable_span_s(study.start_s, study.end_s, np.array([satellite]))
    has_gap = study.motion.is_in_gap(np.array([satellite]), times_s[None]).any()
    return bool(first_s[0] <= times_s[0] and times_s[-1] <= last_s[0] and not has_gap)


def _faults(looks: Looks, commands: Commands, rotator: Rotator | None) -> Iterator[str]:
    # A booking may overrun its pass by the tolerance, in which a low satellite sinks 2°.
    if looks.elevation_deg.min() < -2:
        yield "hidden"
    if commands.is_flipped:
        yield "flipped"
    if commands.swings:
        yield "swings" if rotator else "wraps"
    elif rotator and commands.error_deg > _NOTABLE_ERROR_DEG:
        yield "lags"


def _named(bookings: list[Booking]) -> str:
    first = bookings[0]
    example = f"{first.satellite} at {first.gateway}, {first.contact.when}"
    return f"{counted(len(bookings), 'contact')} ({'first ' if bookings[1:] else ''}{example})"


def _pointing_csv(
    times_s: Floats, looks: Looks, commands: Commands, frequency_ghz: float | None
) -> str:
    stamps = np.datetime_as_string(times_s.astype(np.int64).astype("datetime64[s]"))
    shift_khz = doppler_khz(looks.range_rate_km_s, frequency_ghz or 0)
    columns = stamps, *commands[:2], looks.range_km, looks.range_rate_km_s, shift_khz
    line = (
        "{}Z,{:.3f},{:.3f},{:.3f},{:.4f}," + ("{:.3f}" if frequency_ghz else "") + "\r\n"
    ).format
    return _HEADER + "".join(map(line, *(column.tolist() for column in columns)))
