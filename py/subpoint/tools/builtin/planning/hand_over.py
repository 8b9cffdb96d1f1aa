"""Hand the committed plan, or its changes, to a provider or a calendar."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from subpoint.bookings.archive import opened
from subpoint.bookings.commits import change_to, committed_plan
from subpoint.bookings.handing_over import Recipient
from subpoint.bookings.inputs import changes_since_commit
from subpoint.bookings.names import find_booked_provider, providers_of
from subpoint.bookings.owed import changes_text, held_in
from subpoint.bookings.record import Deed, FileFormat, HandOver, OperationsRecord, channel_of
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.times import readable
from subpoint.core.values import Frozen, Name, ProviderName
from subpoint.core.wording import counted, figure
from subpoint.scene.provider_limits import is_aws
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.booking_files import Written, written
from subpoint.tools.builtin.planning.commitment import GROUP, hand_over_offers
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool


class ExportBookings(Frozen):
    format: FileFormat = argument(
        "csv",
        choices={
            "csv": "CSV",
            "xlsx": "XLSX, excel, spreadsheet",
            "aws": "AWS requests, ReserveContact, reserve contact",
            "ccsds": "CCSDS Simple Schedule, ccsds, simple schedule",
            "ics": "Calendar, ics, ical",
        },
    )
    provider: ProviderName | None = argument(None, otherwise="all")
    changes_only: bool = argument(
        False,
        description="Only what this provider has not been handed yet.",
        synonyms="changes, changed, delta",
    )
    since: int | None = argument(
        None,
        "Since commit",
        ge=0,
        description="The changes since this commit, whatever has been handed over.",
        synonyms="since commit, since",
    )
    time_zone: Name | None = argument(
        None,
        description="Shown beside UTC in CSV and XLSX, like Europe/Oslo or +02:00.",
        synonyms="time zone, timezone",
        suggestions=("Europe/Oslo", "America/New_York", "Asia/Singapore", "+02:00"),
    )
    again: int | None = argument(
        None, "Hand-over", ge=1, description="The number of one to write again.", control="none"
    )


@tool(GROUP, "Hand over bookings", edits=True, verb="Export")
async def export_bookings(context: Context, args: ExportBookings) -> Outcome:
    """Write the contacts to come, or the changes not yet handed over, for one provider or all.

    It is a table with the bill, AWS requests, a CCSDS schedule or a calendar. The record notes it.

    Synonyms: hand over, handover, export booking, booking request, send provider, send booking,
        export committed, export reservation, booking file, booking CSV, booking calendar, booking
        spreadsheet, download booking, ReserveContact, simple schedule, hand booking, send change,
        AWS request, booking XLSX, booking Excel
    Examples: Hand over the bookings as a calendar | Export the changed bookings
    """
    scene, record = context.scene, context.record
    if args.again:
        earlier = _find(record, args.again)
        if "format" in context.given or earlier.format == "list" or earlier.format == "assumed":
            return await _repeat(context, earlier, args.format)
        return await _repeat(context, earlier, earlier.format)
    provider = find_booked_provider(scene, record, args.provider)
    if args.format == "aws" and provider is None:
        provider = next(filter(is_aws, providers_of(scene, record).values()), None)
    to = Recipient(scene, record, provider, args.format, _cut_off_s(context))
    if not to.owed and not to.last_changes():
        committed_plan(scene)
    is_whole = bool(scene.plan) and not args.changes_only and args.since is None
    chosen = (
        to.whole() if is_whole else to.changes() if args.since is None else to.since(args.since)
    )
    has_no_news = args.changes_only and args.since is None and not chosen.changes
    if has_no_news and (last := to.last_changes()):
        own = to.own(last.changes)
        same = {"provider": provider, "changes": own, "time_zone": args.time_zone}
        if args.format == "ccsds" != last.format:
            same["changes"] = to.restated(own)
        return await _repeat(context, last.replace(**same), args.format)
    hand_over = HandOver(
        number=record.last_hand_over + 1,
        provider=provider,
        format=args.format,
        is_whole=is_whole,
        commit=to.plan.number,
        commit_hash=to.plan.head,
        time_s=int(to.now_s),
        wall_s=context.host.wall_s(),
        author=context.workbench.settings.author,
        time_zone=args.time_zone,
        changes=tuple(to.restated(chosen.changes) if args.format == "ccsds" else chosen.changes),
    )
    file = await written(context, hand_over, args.format)
    warnings = [
        *doubts(scene, to.now_s),
        *file.warnings,
        *_left_out(to, file, is_whole, chosen.held_back),
    ]
    outcome = _outcome(hand_over, file, warnings, args.since)
    if not any(map(to.is_news, chosen.changes)):
        again = " All of them were handed over before, so do not send them again."
        message = outcome.message + (again if file.bookings and args.format == "aws" else "")
        return replace(
            outcome, message=message, data={**outcome.data, "hand_over": None}, offers=[]
        )
    text = f"Hand-over {hand_over.number} to {provider or 'all'}, as {args.format.upper()}: "
    text += f"{changes_text(_kinds(file))}."
    return replace(outcome, record=record.with_hand_over(hand_over), deed=Deed("hand-over", text))


def _cut_off_s(context: Context) -> float:
    """Return now, except for a study that was committed after its end: nothing in it is past."""
    plan = context.scene.plan
    if plan and plan.end_s and plan.commits and plan.commits[-1].time_s >= plan.end_s:
        return min((contact.start_s for contact in plan.contacts), default=context.now_s)
    return context.now_s


def _find(record: OperationsRecord, number: int) -> HandOver:
    """Find a hand-over by its number, in the archive too."""
    archived = (
        hand_over for volume in reversed(record.volumes) for hand_over in opened(volume).hand_overs
    )
    for hand_over in chain(record.hand_overs, archived if number <= record.last_hand_over else ()):
        if hand_over.number == number:
            return hand_over
    raise InputError(f"There is no hand-over {number}. The last is {record.last_hand_over}.")


async def _repeat(context: Context, hand_over: HandOver, format: FileFormat) -> Outcome:
    """Write an earlier hand-over's file again, with a warning not to send it twice."""
    file = await written(context, hand_over, format)
    outcome = _outcome(hand_over, file, file.warnings, None, format)
    repeats = (
        f" This repeats hand-over {hand_over.number} of {readable(hand_over.time_s)}. If that "
        "file was sent, do not send this one."
    )
    return replace(
        outcome, message=outcome.message + repeats, data={**outcome.data, "is_repeat": True}
    )


def doubts(scene: Scene, now_s: float) -> Iterator[str]:
    """Yield a warning if the scene has changed since its plan was committed."""
    if changes := changes_since_commit(scene, now_s):
        yield (
            "The scene has changed since the commit, so some of these contacts may no longer "
            f"work. Check the committed plan. {' '.join(changes[:3])}"
        )


def _left_out(to: Recipient, file: Written, is_whole: bool, held_back: int) -> Iterator[str]:
    """Say what the sender might expect in this file and will not find, or will find twice."""
    if held_back:
        yield (
            f"Left out: {counted(held_back, 'change')} that the provider's limits do not allow "
            "now. Plan again, or raise the limits in its terms."
        )
    if to.format == "ics":
        return
    last_s = max(
        (h.time_s for h in to.record.hand_overs if h.reaches(channel_of(to.format))),
        default=-math.inf,
    )
    begun = [change_to(c, None) for c in to.plan.booked if last_s <= c.start_s < to.now_s]
    if missed := sum(not held_in(to.book, change.contact.contact_id) for change in to.own(begun)):
        yield f"Left out: {counted(missed, 'contact')} that began before being handed over."
    if (
        is_whole
        and to.format in ("csv", "xlsx")
        and (count := sum(c.kind == "cancelled" for c in to.owed))
    ):
        owed = counted(count, "cancellation")
        yield f"A whole plan cancels nothing. Hand over the changes too, for {owed}."
    other = replace(to, format="csv" if to.format == "aws" else "aws")
    new = [booking.contact for booking in file.bookings if booking.change == "new"]
    if not is_whole and (sent := sum(bool(held_in(other.book, c.contact_id)) for c in new)):
        yield (
            f"A file of another kind already had {sent:,} of these new contacts. Send the "
            "provider only one of the two."
        )
    had = [held_in(to.book, b.contact.contact_id) for b in file.bookings if b.change == "new"]
    if to.format == "aws" and 0 < (twice := sum(map(bool, had))) < len(had):
        yield (
            f"An earlier file had {twice:,} of these requests. If it was sent, hand over the "
            "changes alone: AWS books a second request a second time."
        )


def _kinds(file: Written) -> Counter[str]:
    """Count a file's bookings by their kind of change."""
    return Counter(
        "cancelled" if booking.is_withdrawn else booking.change for booking in file.bookings
    )


def _outcome(
    hand_over: HandOver, file: Written, warnings: list[str], since: int | None, format: str = ""
) -> Outcome:
    """Report what a hand-over's file holds, and give the file for download."""
    counts, whose = _kinds(file), f" for {hand_over.provider}" if hand_over.provider else ""
    if hand_over.is_whole:
        gone = f", and {counted(counts['cancelled'], 'cancellation')}" * bool(counts["cancelled"])
        contacts = counted(counts["new"] + counts["shifted"], "contact")
        message = f"Exported {contacts} of commit {hand_over.commit}{whose}{gone}."
    else:
        span = "up to" if since is None else f"from commit {since} to"
        message = (
            f"Exported the changes {span} commit {hand_over.commit}{whose}: {changes_text(counts)}."
        )
    if file.bill is not None:
        change = f"They change the bill by {file.bill:+,.2f}"
        total = f"The bill is {figure(file.bill, 2)}" if hand_over.is_whole else change
        message += f" {total}, as an estimate."
    again = {"again": hand_over.number, "format": format or hand_over.format}
    return Outcome(
        message,
        {"commit": hand_over.commit, "since": since, "hand_over": hand_over.number}
        | {"contacts": len(file.bookings), "bill": file.bill}
        | {kind: counts[kind] for kind in ("new", "shifted", "cancelled")},
        warnings=warnings,
        offers=[]
        if format
        else [
            Offer(file.download.label, "export_bookings", again),
            Offer("It was not sent", "mark_hand_over", {"hand_over": hand_over.number}),
        ],
        download=file.download,
    )


class MarkHandOver(Frozen):
    hand_over: int | None = argument(None, "Hand-over", ge=1, otherwise="the last")
    sent: bool = argument(False, choices={"true": "Sent after all", "false": "Not sent, unsent"})


@tool(
    GROUP, "Mark a hand-over as not sent", edits=True, verb="Mark", listed_under="export_bookings"
)
async def mark_hand_over(context: Context, args: MarkHandOver) -> Outcome:
    """Say that a hand-over never reached its provider, so that its changes are owed again.

    Synonyms: not sent, never sent, unsent, mark handover, handover not sent
    Examples: Mark the last handover as not sent
    """
    record = context.record
    files = [hand_over for hand_over in record.hand_overs if hand_over.format != "list"]
    if not files:
        raise InputError("Nothing has been handed over that could still be changed.")
    found = _find(record, args.hand_over) if args.hand_over else files[-1]
    if found not in record.hand_overs:
        raise InputError(f"Hand-over {found.number} is long over. Mark its contacts instead.")
    marked = [
        hand_over.replace(is_sent=args.sent) if hand_over is found else hand_over
        for hand_over in record.hand_overs
    ]
    record = record.replace(hand_overs=marked)
    text = f"Hand-over {found.number} was {'sent' if args.sent else 'not sent'}."
    return Outcome(
        text,
        {"hand_over": found.number, "sent": args.sent},
        offers=hand_over_offers(context.scene, record, context.now_s),
        record=record,
        deed=Deed("hand-over", text),
    )
