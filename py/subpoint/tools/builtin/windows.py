"""Providers' windows, and the operator's locks and bars."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime

from pydantic import Field

from subpoint.analysis.passes_usable import geometric_passes
from subpoint.analysis.planning.openings import pose
from subpoint.analysis.planning.parameters import PlanParameters
from subpoint.analysis.planning.standing import Carrying, contact_id
from subpoint.analysis.study import Study
from subpoint.errors import InputError, LimitError
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.windows import ListedWindow, read_windows
from subpoint.limits import ANALYSIS_DAYS
from subpoint.pacing import Pace
from subpoint.scene.bookings import MOST_WINDOWS, AntennaWindow, WindowKind
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_gateway, find_satellite, satellite_name
from subpoint.scene.scene import Scene
from subpoint.scene.times import iso, readable
from subpoint.scene.values import Frozen, Moment, Reference, validated
from subpoint.scene.wording import counted, listed, shortened
from subpoint.tools.builtin.planning import GROUP
from subpoint.tools.builtin.source import Source
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_NEAR_S = 3 * 3600
_LISTED = 100


class ImportWindows(Source):
    kind: WindowKind | None = Field(None, description="For rows that state none.")
    gateway: Reference | None = Field(None, description="For rows that name none.")
    replace: bool = Field(
        False, description="Drop these gateways' offered, busy and booked windows first."
    )
    columns: dict[str, str] | None = Field(
        None, description="Where headers are ambiguous: the header for each field."
    )


@tool(GROUP, edits=True)
async def import_windows(context: Context, args: ImportWindows) -> Outcome:
    """Import offered, busy and booked antenna time from CSV: gateway, start, end, kind, and
    optionally antenna and satellite. Plans keep to it."""
    read, scene = read_windows(args.content(context), args.kind, args.columns), context.scene
    remarks, placed = Remarks(), []
    remarks.rejected += read.rejected
    gateways: dict[str, Gateway | InputError] = {}
    satellites: dict[str, int | InputError | None] = {"": None}
    for done, row in enumerate(read.windows):
        typed = row.gateway or args.gateway or ""
        if typed not in gateways:
            gateways[typed] = _gateway_or_error(scene, typed)
        if row.satellite not in satellites:
            satellites[row.satellite] = _satellite_or_error(scene, row.satellite)
        try:
            placed.append(
                (row, *_resolved(row, gateways[typed], satellites[row.satellite], remarks))
            )
        except InputError as error:
            remarks.reject(row.line, error)
        await context.pace.tick(0.5 * done / len(read.windows))

    replaced = {gateway.id for _, gateway, _ in placed if args.replace}
    diary = _Diary(
        scene,
        [w for w in scene.windows if w.gateway not in replaced or w.kind in ("locked", "barred")],
    )
    kinds: Counter[str] = Counter()
    for done, (row, gateway, number) in enumerate(sorted(placed, key=lambda each: each[0].start_s)):
        kind = "busy" if row.kind == "booked" and number is None else row.kind
        try:
            diary.enter(kind, gateway, row.antenna, number, row.start_s, row.end_s)
            kinds[kind] += 1
        except InputError as error:
            remarks.reject(row.line, error)
        await context.pace.tick(0.5 + 0.5 * done / len(placed))
    remarks.rejected.sort(key=lambda each: each.line)
    if not kinds:
        raise remarks.nothing_read("window")
    rejected = [{"line": each.line, "reason": each.reason} for each in remarks.rejected]
    offering = sorted({gateway.name for row, gateway, _ in placed if row.kind == "offered"})
    return Outcome(
        f"Imported {counted(kinds.total(), 'window')}: "
        f"{listed([f'{count:,} {kind}' for kind, count in sorted(kinds.items())])}."
        + (f" {len(rejected):,} rejected." if rejected else ""),
        {"imported": kinds.total(), "rejected": rejected},
        [f"At {listed(offering)}, only offered time can now be booked."] * bool(offering)
        + [f"Rejected, line {each.line}: {each.reason}" for each in remarks.rejected],
        [*read.warnings, *remarks.warnings],
        scene=diary.scene(),
    )


def _gateway_or_error(scene: Scene, typed: str) -> Gateway | InputError:
    try:
        return find_gateway(scene, typed) if typed else RecordError("It names no gateway.")
    except InputError as error:
        return error


def _satellite_or_error(scene: Scene, typed: str) -> int | InputError:
    try:
        return find_satellite(scene, typed)
    except InputError as error:
        return error


def _resolved(
    row: ListedWindow,
    gateway: Gateway | InputError,
    number: int | InputError | None,
    remarks: Remarks,
) -> tuple[Gateway, int | None]:
    if isinstance(gateway, InputError):
        raise RecordError(str(gateway))
    if isinstance(number, InputError) and row.kind == "booked":
        remarks.warn("are taken as busy", f"Line {row.line} is taken as busy. {number}")
    elif isinstance(number, InputError) and row.kind != "busy":
        raise RecordError(str(number))
    elif number is None and row.kind in ("locked", "barred"):
        raise RecordError(f"A {row.kind} contact must name its satellite.")
    return gateway, None if isinstance(number, InputError) or row.kind == "busy" else number


class _Diary:
    """Takes windows in, and gives each contact an antenna on which it meets no other."""

    def __init__(self, scene: Scene, windows: Iterable[AntennaWindow]) -> None:
        self._scene = scene
        self._windows: dict[AntennaWindow, None] = {}
        self._contacts: dict[str | int | None, list[AntennaWindow]] = defaultdict(list)
        self._committed = defaultdict(list)
        for each in scene.plan.contacts if scene.plan else ():
            self._committed[each.satellite_id, each.gateway].append(each)
        for window in windows:
            self._add(window)

    def _add(self, window: AntennaWindow) -> AntennaWindow:
        self._windows[window] = None
        if window.is_contact:
            for key in (window.gateway, window.satellite_id):
                self._contacts[key].append(window)
        return window

    def scene(self) -> Scene:
        if len(self._windows) > MOST_WINDOWS:
            raise LimitError(
                f"A scene holds at most {MOST_WINDOWS:,} windows. Remove old ones first."
            )
        return self._scene.but(windows=sorted(self._windows, key=lambda w: (w.start_s, w.gateway)))

    def enter(
        self,
        kind: WindowKind,
        gateway: Gateway,
        antenna: int | None,
        number: int | None,
        start_s: int,
        end_s: int,
    ) -> AntennaWindow:
        if antenna and antenna > gateway.antennas:
            raise InputError(
                f"{shortened(gateway.name)} has {counted(gateway.antennas, 'antenna')}, "
                f"so no antenna {antenna}."
            )
        fields = {
            "kind": kind,
            "gateway": gateway.id,
            "satellite_id": number,
            "start_s": start_s,
            "end_s": end_s,
        }
        if number is None or kind not in ("booked", "locked"):
            return self._add(validated(AntennaWindow, fields | {"antenna": antenna}))
        for other in self._contacts[number]:
            if (other.kind, other.gateway, other.start_s, other.end_s) == (
                kind,
                gateway.id,
                start_s,
                end_s,
            ):
                return other
            if other.start_s < end_s and other.end_s > start_s:
                raise InputError(
                    f"It clashes with {_described(self._scene, other)}: "
                    "a satellite talks to one antenna at a time."
                )
        planned = next(
            (
                c
                for c in self._committed[number, gateway.id]
                if c.start_s < end_s and c.end_s > start_s
            ),
            None,
        )
        # By antenna: the contact there that leaves this one least room.
        nearest: dict[int | None, tuple[int, AntennaWindow]] = {}
        for other in self._contacts[gateway.id]:
            room_s = max(other.start_s - end_s, start_s - other.end_s)
            if other.antenna not in nearest or room_s < nearest[other.antenna][0]:
                nearest[other.antenna] = room_s, other
        wanted_s = gateway.setup_s + gateway.teardown_s
        antenna = antenna or max(
            range(1, gateway.antennas + 1),
            key=lambda n: (
                min(nearest[n][0], wanted_s) if n in nearest else wanted_s,
                bool(planned and planned.antenna == n),
            ),
        )
        if antenna in nearest and nearest[antenna][0] < 0:
            raise InputError(
                f"It clashes with {_described(self._scene, nearest[antenna][1])}: "
                "an antenna serves one satellite at a time."
            )
        is_taken = planned and any(
            w.contact_id == planned.contact_id for w in self._contacts[number]
        )
        name = (
            planned.contact_id
            if planned and not is_taken
            else contact_id(number, gateway.id, start_s)
        )
        return self._add(
            validated(AntennaWindow, fields | {"antenna": antenna, "contact_id": name})
        )


def _described(scene: Scene, window: AntennaWindow) -> str:
    number, fleet = window.satellite_id, scene.system.fleet
    name = (
        satellite_name(scene, number) if number is not None and number in fleet.index_of else number
    )
    noun = "contact" if window.is_contact else "pass" if window.kind == "barred" else "window"
    return (
        f"the {window.kind} {noun}{f' of {name}' if name else ''} "
        f"at {scene.gateway_labels[window.gateway]}"
        f"{f', antenna {window.antenna}' if window.antenna else ''}, {window.when}"
    )


class OneContact(Frozen):
    satellite: Reference
    gateway: Reference
    start: Moment = Field(description="Without end: any time in the pass, or before it.")
    end: Moment | None = None


class LockContact(OneContact):
    antenna: int | None = Field(None, ge=1, description="Default: a free one.")


async def _span_s(
    scene: Scene, args: OneContact, number: int, gateway: Gateway, pace: Pace
) -> tuple[int, int]:
    time_s = args.start.timestamp()
    if args.end:
        return math.ceil(time_s), math.floor(args.end.timestamp())
    subjects = scene.evaluation.mask_deg, frozenset([number]), frozenset([gateway.id])
    passes = await geometric_passes(
        Study(scene, time_s - _NEAR_S, time_s + 86_400, *subjects), pace
    )
    later = [each for each in zip(passes.aos_s, passes.los_s, strict=True) if each[1] > time_s]
    if not later:
        raise InputError(
            f"{satellite_name(scene, number)} has no pass over {gateway.name} "
            f"in the day from {readable(time_s)}."
        )
    return math.ceil(min(later)[0]), math.floor(min(later)[1])


@tool(GROUP, edits=True)
async def lock_contact(context: Context, args: LockContact) -> Outcome:
    """Make every plan hold this contact."""
    scene = context.scene
    number, gateway = find_satellite(scene, args.satellite), find_gateway(scene, args.gateway)
    start_s, end_s = await _span_s(scene, args, number, gateway, context.pace)
    if end_s - start_s > ANALYSIS_DAYS * 86_400:
        raise LimitError(f"A locked contact lasts {ANALYSIS_DAYS} days at most.")
    diary = _Diary(scene, scene.windows)
    lock = diary.enter("locked", gateway, args.antenna, number, start_s, end_s)
    scene = diary.scene()

    # The planner's own rules decide, among the locks near this one.
    from_s, to_s = start_s - _NEAR_S, end_s + _NEAR_S
    near = {
        w.satellite_id or 0
        for w in scene.windows
        if w.is_contact and w.start_s < to_s and w.end_s > from_s
    }
    unplanned = scene.but(plan=scene.plan and scene.plan.but(contacts=()))
    study = Study(unplanned, from_s, to_s, scene.evaluation.mask_deg, frozenset(near))
    carrying = Carrying(await pose(study, PlanParameters(), context.pace))
    carrying.hold_locks()
    held = next((each for each in carrying.ledger.contacts if each.id == lock.contact_id), None)
    if not held:
        raise InputError(
            f"{satellite_name(scene, number)} cannot be reached from {gateway.name}, "
            f"{lock.when}. It is out of view, barred or down, shares no band with it, or the "
            "antenna is not free."
        )
    return Outcome(
        f"Added {_described(scene, lock)}.",
        {
            "contact_id": lock.contact_id,
            "start": iso(start_s),
            "end": iso(end_s),
            "antenna": lock.antenna,
        },
        warnings=[f"Only {held.end_s - held.start_s:,} s of it can be used."]
        * (held[:2] != (start_s, end_s)),
        scene=scene,
    )


@tool(GROUP, edits=True)
async def bar_contact(context: Context, args: OneContact) -> Outcome:
    """Keep a satellite's pass at a gateway, or all of them from start to end, out of plans."""
    scene = context.scene
    number, gateway = find_satellite(scene, args.satellite), find_gateway(scene, args.gateway)
    start_s, end_s = await _span_s(scene, args, number, gateway, context.pace)
    diary = _Diary(scene, scene.windows)
    bar = diary.enter("barred", gateway, None, number, start_s, end_s)
    for other in scene.windows:
        is_same = other.is_contact and (other.satellite_id, other.gateway) == (number, gateway.id)
        if is_same and other.start_s < end_s and other.end_s > start_s:
            raise InputError(f"It clashes with {_described(scene, other)}. Remove that first.")
    return Outcome(
        f"Added {_described(scene, bar)}.",
        {"start": iso(start_s), "end": iso(end_s)},
        scene=diary.scene(),
    )


class WhichWindows(Frozen):
    kind: WindowKind | None = Field(None, description="Default: all.")
    gateway: Reference | None = None
    satellite: Reference | None = None
    start: Moment | None = Field(None, description="Only those that end after it.")
    end: Moment | None = Field(None, description="Only those that start before it.")


def _matching(scene: Scene, args: WhichWindows) -> list[AntennaWindow]:
    def seconds(time: datetime | None, default: float) -> float:
        return time.timestamp() if time else default

    gateway = args.gateway and find_gateway(scene, args.gateway).id
    number = args.satellite and find_satellite(scene, args.satellite)
    from_s, to_s = seconds(args.start, -math.inf), seconds(args.end, math.inf)
    return [
        each
        for each in scene.windows
        if args.kind in (None, each.kind)
        and gateway in (None, each.gateway)
        and number in (None, each.satellite_id)
        and each.end_s > from_s
        and each.start_s < to_s
    ]


@tool(GROUP)
async def list_windows(context: Context, args: WhichWindows) -> Outcome:
    """List offered, busy and booked windows, locks and bars."""
    found = _matching(context.scene, args)
    lines = [_described(context.scene, each).removeprefix("the ") for each in found[:_LISTED]]
    return Outcome(
        counted(len(found), "window")
        + (f", of which the first {_LISTED}." if found[_LISTED:] else "."),
        {"count": len(found), "windows": lines},
        [line[0].upper() + line[1:] for line in lines],
    )


@tool(GROUP, edits=True)
async def remove_windows(context: Context, args: WhichWindows) -> Outcome:
    """Remove windows, locks or bars: all that match."""
    found = set(_matching(context.scene, args))
    if not found:
        raise InputError("No window, lock or bar matches.")
    kept = [each for each in context.scene.windows if each not in found]
    return Outcome(
        f"Removed {counted(len(found), 'window')}.",
        {"removed": len(found)},
        scene=context.scene.but(windows=kept),
    )
