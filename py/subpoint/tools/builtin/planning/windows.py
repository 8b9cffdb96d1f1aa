"""Import, list and remove providers' windows."""

import math
from collections import Counter
from dataclasses import replace

from pydantic import Field

from subpoint.bookings.owed import with_list
from subpoint.bookings.record import Deed
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.values import (
    Frozen,
    GatewayName,
    Moment,
    SatelliteName,
    read_as_span,
)
from subpoint.core.wording import counted, listed
from subpoint.formats.bookings.calendar import is_calendar
from subpoint.formats.bookings.windows import ListedWindow, WindowImport, read_windows
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.scene.bookings import AntennaWindow, WindowKind
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_gateway, find_satellite
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.listed_names import OWN_ID, ListedNames
from subpoint.tools.builtin.planning.reconciling import Reconciliation
from subpoint.tools.builtin.planning.terms import GROUP
from subpoint.tools.builtin.planning.window_editor import WindowEditor, described
from subpoint.tools.builtin.source import COLUMNS, Source, import_outcome
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_LISTED = 100


class ImportWindows(Source):
    kind: WindowKind | None = Field(None, description="For rows that state none.")
    gateway: GatewayName | None = Field(None, description="For rows that name none.")
    replace: bool = Field(
        False, description="Drop these gateways' offered, busy and booked windows first."
    )
    columns: dict[str, str] | None = COLUMNS


@tool(GROUP, "Import antenna windows", edits=True, listed_under="lock_contact")
async def import_windows(context: Context, args: ImportWindows) -> Outcome:
    """Import offered, busy and booked antenna time from CSV.

    Its columns are gateway, start, end, kind, and optionally antenna and satellite. Plans keep to
    it. A provider's list also marks committed contacts as flown, failed or refused.

    Synonyms: import window, import booking, import availability, load booking, upload availability
    Examples: Import the provider's availability
    """
    text, scene = args.content(context), context.scene
    if is_calendar(text):
        await context.host.require("icalendar", "tzdata")
    read, remarks = read_windows(text, args.kind, args.columns), Remarks()
    remarks.rejected += read.rejected
    read = _without_outdated_events(scene, read, remarks)
    blocks = {row.access_block for row in read.windows} - {""}
    names, known = ListedNames(scene, args.gateway or "", remarks, blocks), Reconciliation(scene)
    placed = await _placed(read, names, known, remarks, context.progress.part(0, 0.5))
    replaced = {gateway.id for _, gateway, _ in placed if args.replace}
    kept = [w for w in scene.windows if w.gateway not in replaced or w.kind in ("locked", "barred")]
    # What the provider has confirmed takes the place of the operator's lock on it.
    confirmed = {row.contact_id for row, _, _ in placed if row.kind == "booked" and row.contact_id}
    kept = [w for w in kept if w not in known.released and w.contact_id not in confirmed]
    revised = {row.event_uid for row, _, _ in placed if row.event_uid}
    withdrawn = {w for w in scene.windows if w.event_uid in read.cancelled_events} - known.released
    kept = [w for w in kept if w.event_uid not in revised and w not in withdrawn]
    editor = WindowEditor(
        scene.replace(plan=scene.plan and known.plan, aliases=names.aliases), kept
    )
    kinds: Counter[str] = Counter()
    for done, (row, gateway, number) in enumerate(
        sorted(placed, key=lambda entry: entry[0].start_s)
    ):
        kind = "busy" if row.kind == "booked" and number is None else row.kind
        name = row.contact_id if OWN_ID.fullmatch(row.contact_id) else ""
        with remarks.rejecting(row.line):
            event = row.event_uid, row.event_sequence
            editor.enter(kind, gateway, row.antenna, number, row.start_s, row.end_s, name, event)
            kinds[kind] += 1
        await context.progress.advance(0.5 + 0.5 * done / len(placed))
    new_scene, marks = editor.scene(), +known.marks
    held = {window.contact_id for window in new_scene.windows}
    released = sum(window.contact_id not in held for window in known.released) + len(withdrawn)
    if not (kinds or marks or released or known.not_cancelled):
        if remarks.rejected:
            raise remarks.nothing_read("window")
        if remarks.warnings:
            raise InputError(f"The list changes nothing. {remarks.warnings[0]}")
        raise InputError("Every row of the list is cancelled or failed, so it books nothing.")
    offering = sorted({gateway.name for row, gateway, _ in placed if row.kind == "offered"})
    message = (
        f"Imported {counted(kinds.total(), 'window')}{': ' + _tally(kinds) if kinds else ''}."
        + (f" Committed contacts marked: {_tally(marks)}." if marks else "")
        + (f" Released {counted(released, 'booking')}." if released else "")
    )
    data = {
        "imported": kinds.total(),
        "unread": read.unread,
        "marked": dict(marks),
        "released": released,
    }
    lines = [f"At {listed(offering)}, only offered time can now be booked."] if offering else []
    warnings = [*remarks.warnings, *read.warnings]
    outcome = import_outcome(new_scene, remarks.rejected, message, data, lines, warnings)
    record = with_list(context.record, scene, new_scene, context.now_s, context.host.wall_s())
    if not (scene.plan and (marks or record != context.record)):
        return outcome
    return replace(
        outcome, record=record, deed=Deed("mark", f"A provider's list. {outcome.message}")
    )


def _without_outdated_events(scene: Scene, read: WindowImport, remarks: Remarks) -> WindowImport:
    """Leave out calendar events of which the scene already has a later revision."""
    held = {window.event_uid: window.event_sequence for window in scene.windows if window.event_uid}
    current = []
    for row in read.windows:
        if row.event_sequence < held.get(row.event_uid, 0):
            warning = f"Line {row.line} is older than the revision that the scene has of its event."
            remarks.warn("are older revisions", warning)
        else:
            current.append(row)
    cancelled = {uid: n for uid, n in read.cancelled_events.items() if n >= held.get(uid, 0)}
    return replace(read, windows=current, cancelled_events=cancelled)


def _tally(counts: Counter[str]) -> str:
    return listed([f"{count:,} {kind}" for kind, count in sorted(counts.items())])


async def _placed(
    read: WindowImport,
    names: ListedNames,
    known: Reconciliation,
    remarks: Remarks,
    progress: Progress,
) -> list[tuple[ListedWindow, Gateway, int | None]]:
    """Return the rows that become windows, each with its gateway and its satellite's number."""
    placed: list[tuple[ListedWindow, Gateway, int | None]] = []
    for done, listed_row in enumerate(read.windows):
        await progress.advance(done / len(read.windows))
        try:
            subjects = names.gateway(listed_row), names.satellite(listed_row)
            gateway, number = _resolved(listed_row, *subjects, remarks)
            row = replace(listed_row, antenna=names.antenna(listed_row, gateway))
        except InputError as error:
            remarks.reject(listed_row.line, error)
            continue
        contact = known.stands(row, gateway.id, number) if row.kind == "booked" else None
        if contact:
            ours = replace(
                row, contact_id=contact.contact_id, antenna=row.antenna or contact.antenna
            )
            placed.append((ours, gateway, contact.satellite_id))
        elif known.not_cancelled[-1:] == [row]:
            warning = f"Line {row.line} is still booked, but a commit has shifted or cancelled it."
            remarks.warn("are booked as an earlier commit had them", warning)
        else:
            placed.append((row, gateway, number))
    for row in read.gone:
        site, satellite = names.gateway(row), names.satellite(row)
        if isinstance(site, Gateway) and not isinstance(satellite, InputError):
            known.release(row, site.id, satellite)
    known.cancel(read.cancelled_ids)
    return placed


def _resolved(
    row: ListedWindow,
    gateway: Gateway | InputError,
    number: int | InputError | None,
    remarks: Remarks,
) -> tuple[Gateway, int | None]:
    """Return a row's gateway and satellite, or refuse the row if its kind needs an unknown one."""
    if isinstance(gateway, InputError):
        raise RecordError(str(gateway))
    if isinstance(number, InputError) and row.kind == "booked":
        remarks.warn("are taken as busy", f"Line {row.line} is taken as busy. {number}")
    elif isinstance(number, InputError) and row.kind != "busy":
        raise RecordError(str(number))
    elif number is None and row.kind in ("locked", "barred"):
        raise RecordError(f"A {row.kind} contact must name its satellite.")
    return gateway, None if isinstance(number, InputError) or row.kind == "busy" else number


class WhichWindows(Frozen):
    kind: WindowKind | None = argument(None, otherwise="all")
    gateway: GatewayName | None = None
    satellite: SatelliteName | None = None
    start: Moment | None = Field(None, description="Only those that end after it.")
    end: Moment | None = argument(
        None, ends="start", description="Only those that start before it."
    )

    _span = read_as_span("start", "end")


def _matching(scene: Scene, args: WhichWindows) -> list[AntennaWindow]:
    """List the scene's windows that the arguments select."""
    gateway = args.gateway and find_gateway(scene, args.gateway).id
    number = args.satellite and find_satellite(scene, args.satellite)
    from_s = args.start.timestamp() if args.start else -math.inf
    to_s = args.end.timestamp() if args.end else math.inf
    return [
        window
        for window in scene.windows
        if args.kind in (None, window.kind)
        and gateway in (None, window.gateway)
        and number in (None, window.satellite_id)
        and window.overlaps(from_s, to_s)
    ]


@tool(GROUP, "List antenna windows", effect="reads", listed_under="lock_contact")
async def list_windows(context: Context, args: WhichWindows) -> Outcome:
    """List offered, busy and booked windows, locks and bars.

    Synonyms: list window, list lock, which locked, locked contact, barred, busy window, show lock,
        offered
    Examples: List the locked contacts
    """
    found = _matching(context.scene, args)
    lines = [described(context.scene, window).removeprefix("the ") for window in found[:_LISTED]]
    return Outcome(
        counted(len(found), "window")
        + (f", of which the first {_LISTED}." if found[_LISTED:] else "."),
        {"count": len(found), "windows": lines},
        [line[0].upper() + line[1:] for line in lines],
    )


@tool(GROUP, "Remove antenna windows", edits=True, effect="destroys", listed_under="lock_contact")
async def remove_windows(context: Context, args: WhichWindows) -> Outcome:
    """Remove windows, locks or bars: all that match.

    Synonyms: remove window, unlock, unbar, clear lock, remove lock, remove bar, clear window
    Examples: Unlock everything at Svalbard
    """
    found = set(_matching(context.scene, args))
    if not found:
        raise InputError("No window, lock or bar matches.")
    kept = [window for window in context.scene.windows if window not in found]
    what = counted(len(found), "window") if len(found) > 1 else described(context.scene, *found)
    return Outcome(
        f"Removed {what}.",
        {"removed": len(found)},
        scene=context.scene.replace(windows=kept),
    )
