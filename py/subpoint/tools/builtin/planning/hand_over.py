"""The committed plan, or its changes, as a file for a provider or a calendar."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta, timezone, tzinfo
from typing import Literal

from subpoint.core.arguments import argument
from subpoint.core.errors import Offer
from subpoint.core.times import from_unix, readable
from subpoint.core.values import Frozen, Name, ProviderName
from subpoint.core.wording import counted, figure, listed
from subpoint.formats.aws_requests import is_moved_in_time, write_aws_requests
from subpoint.formats.booking_table import booking_rows, guarded_csv
from subpoint.formats.calendar import CalendarEvent, write_calendar
from subpoint.formats.ccsds_schedule import write_simple_schedule
from subpoint.formats.tables_out import Workbook
from subpoint.scene.bookings import CommittedPlan
from subpoint.scene.commits import booked_gateways, changes_between, committed_plan, ever_cancelled
from subpoint.scene.estimate import Estimate
from subpoint.scene.hand_over import Booking, bookings_of
from subpoint.scene.lookup import folded, unknown_name
from subpoint.scene.plan_inputs import changes_since_commit
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.context import Context
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

_EXTENSIONS = {"aws": "json", "ccsds": "xml"}
_SAME_SHIFT_S = 6 * 3600
_OFFSET = re.compile(r"(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")


class ExportBookings(Frozen):
    format: Literal["csv", "xlsx", "aws", "ccsds", "ics"] = argument(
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
        description="Only what the last commit shifted, cancelled or added.",
        synonyms="changes, changed, delta",
    )
    since: int | None = argument(
        None,
        "Since commit",
        ge=0,
        description="The last commit that was handed over. It implies changes only.",
        otherwise="the one before the last",
        synonyms="since commit, since",
    )
    time_zone: Name | None = argument(
        None,
        description="Shown beside UTC in CSV and XLSX, like Europe/Oslo or +02:00.",
        synonyms="time zone, timezone",
        suggestions=("Europe/Oslo", "America/New_York", "Asia/Singapore", "+02:00"),
    )


@tool(GROUP, "Hand over bookings", verb="Export")
async def export_bookings(context: Context, args: ExportBookings) -> Outcome:
    """Write the committed plan, or its changes since the last commit, as a file for one provider
    or for all: a table with an estimate of the bill, AWS requests, a CCSDS schedule or a calendar.

    Synonyms: hand over, handover, export booking, booking request, send provider, send booking,
        export committed, export reservation, booking file, booking CSV, booking calendar, booking
        spreadsheet, download booking, ReserveContact, simple schedule, hand booking, send change,
        AWS request, booking XLSX, booking Excel
    Examples: Hand over the bookings as a calendar | Export the changed bookings
    """
    scene, plan = context.scene, committed_plan(context.scene)
    since = plan.number - 1 if args.since is None and args.changes_only else args.since
    provider = provider_of_plan(scene, args.provider)
    if args.format == "aws" and provider is None:
        provider = _providers(scene).get("aws")
    is_calendar = args.format == "ics"
    zone = await _zone(context, args.time_zone) if args.time_zone else None
    bookings = _calendar_bookings(scene, since) if is_calendar else _bookings(scene, since)
    bookings = _of(provider, bookings)
    estimate = Estimate(scene, [] if is_calendar else bookings)
    warnings, offers = list(doubts(scene)), []
    content: str | bytes
    if is_calendar:
        await context.host.require("icalendar", "tzdata")
        events = [_event(each) for each in bookings]
        content = await write_calendar(events, context.wall_time, context.progress)
    elif args.format == "aws":
        bookings, content = _aws(context, bookings, warnings)
    elif args.format == "ccsds":
        bookings, content = _ccsds(context, bookings, provider, since, warnings)
    else:
        content = await _table(context, args.format, bookings, estimate, zone, since is not None)
        warnings += estimate.remarks
    if zone and args.format not in ("csv", "xlsx"):
        warnings.append("This format is in UTC alone, so the time zone was not used.")
    if args.since is None and since and (skipped := _unsent_changes(plan)):
        warnings.append(skipped)
        again = args.model_dump(exclude_none=True) | {"since": since - 1}
        offers.append(Offer(f"Changes since commit {since - 1}", "export_bookings", again))
    counts = Counter[str]("cancelled" if each.is_withdrawn else each.change for each in bookings)
    bill = estimate.total if args.format in ("csv", "xlsx") else None
    title = f"{'bookings' if since is None else 'changes'} {provider or ''} commit {plan.number}"
    return Outcome(
        _message(plan, provider, since, counts, bill),
        {"commit": plan.number, "since": since, "contacts": len(bookings), "bill": bill}
        | {kind: counts[kind] for kind in ("new", "shifted", "cancelled")},
        warnings=warnings,
        offers=offers,
        download=Download(title, _EXTENSIONS.get(args.format, args.format), content),
    )


def _providers(scene: Scene) -> dict[str, str]:
    return {folded(g.provider): g.provider for g in booked_gateways(scene).values() if g.provider}


def provider_of_plan(scene: Scene, typed: str | None) -> str | None:
    """None for all. One whose last gateway has left the scene still has cancellations to get."""
    providers = _providers(scene)
    if typed and folded(typed) not in ("all", *providers):
        raise unknown_name("provider", typed, providers.values())
    return providers.get(folded(typed or ""))


def doubts(scene: Scene) -> Iterator[str]:
    if changes := changes_since_commit(scene):
        yield (
            "The scene has changed since the commit, so some of these contacts may no longer "
            f"work. Check the committed plan. {' '.join(changes[:3])}"
        )


def _of(provider: str | None, bookings: list[Booking]) -> list[Booking]:
    return [b for b in bookings if provider is None or folded(b.provider) == folded(provider)]


def _bookings(scene: Scene, since: int | None) -> list[Booking]:
    """A provider need not hear of what it has refused or failed itself."""
    plan = committed_plan(scene)
    changes = changes_between(plan, since or 0, plan.number)
    return bookings_of(scene, [c for c in changes if c.kind != "kept" and not c.contact.is_lost])


def _calendar_bookings(scene: Scene, since: int | None) -> list[Booking]:
    """A calendar drops no event unless it is told to, and a mark belongs to no commit."""
    plan = committed_plan(scene)
    standing = [
        each
        for each in changes_between(plan, since or 0, plan.number)
        if each.kind != "cancelled"
        and (each.contact.commit > (since or 0) or each.contact.was_lost)
    ]
    return bookings_of(scene, [*standing, *ever_cancelled(plan, since or 0)])


def _event(booking: Booking) -> CalendarEvent:
    contact = booking.contact
    columns = {
        "contact_id": contact.contact_id,
        "satellite_id": contact.satellite_id,
        "antenna": contact.antenna,
        "provider": booking.provider,
        "kind": "booked" if contact.status == "planned" else contact.status,
    }
    facts = {
        "Provider": booking.provider,
        "Antenna": contact.antenna,
        "Band": contact.band,
        "Status": "cancelled" if booking.change == "cancelled" else contact.status,
        "Contact": contact.contact_id,
    }
    return CalendarEvent(
        contact.contact_id,
        from_unix(contact.start_s),
        from_unix(contact.end_s),
        f"{booking.satellite} at {booking.gateway}",
        "\n".join(f"{name}: {fact}" for name, fact in facts.items() if fact),
        booking.gateway,
        booking.sequence,
        booking.is_withdrawn,
        {name: value for name, value in columns.items() if value},
    )


async def _zone(context: Context, typed: str) -> tzinfo:
    if offset := _OFFSET.fullmatch(folded(typed).replace("−", "-")):
        length = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-length if offset[1] == "-" else length)
    await context.host.require("tzdata")
    from zoneinfo import ZoneInfo, available_timezones

    known, wanted = sorted(available_timezones()), folded(typed).replace(" ", "_")
    found = [name for name in known if wanted == name.casefold()]
    found = found or [name for name in known if name.casefold().endswith(f"/{wanted}")]
    if not found:
        raise unknown_name("time zone", typed, known)
    return ZoneInfo(found[0])


async def _table(
    context: Context,
    format: str,
    bookings: Sequence[Booking],
    estimate: Estimate,
    zone: tzinfo | None,
    with_changes: bool,
) -> str | bytes:
    header, *rows = booking_rows(
        bookings, estimate.prices, zone, with_changes=with_changes, for_sheet=format == "xlsx"
    )
    if format == "csv":
        return guarded_csv([header, *rows])
    await context.host.require("openpyxl")
    book = Workbook("Bookings", [str(each) for each in header])
    for first in range(0, len(rows), 50):
        book.append(rows[first : first + 50])
        await context.progress.advance(first / len(rows))
    if estimate.total is not None:
        book.begin_sheet("Estimate", ["provider", "gateway", "contacts", "minutes", "estimate"])
        book.append([*estimate.by_gateway(), ["Total", None, None, None, estimate.total]])
        book.append([remark] for remark in estimate.remarks)
    return book.to_bytes()


def _aws(
    context: Context, bookings: Sequence[Booking], warnings: list[str]
) -> tuple[list[Booking], str]:
    now_s = context.clock.timestamp()
    coming = [b for b in bookings if b.contact.end_s > now_s]
    asked = [b for b in coming if b.change == "cancelled" or is_moved_in_time(b)]
    # A request has no retry token, so a second one would be a second contact.
    reserved = [b for b in asked if b.change != "cancelled" and not b.contact.provider_id]
    cancelled = [b.before for b in asked if b.before]
    unnamed = sorted({each.gateway for each in reserved if not each.gateway_alias})
    lacking = sum(not (each.satellite_alias and each.mission_profile) for each in reserved)
    unknown = sum(not each.provider_id for each in cancelled)
    held = sum(each.change != "cancelled" for each in asked) - len(reserved)
    remarks = {
        f"Left out, as they have ended: {len(bookings) - len(coming):,}.": len(coming)
        < len(bookings),
        f"Left out, as AWS already lists them: {held:,}.": held,
        f"{counted(lacking, 'request')} cannot be sent yet: “FILL IN” stands for an ARN. Give the "
        "satellites' and the mission profiles' ARNs with set_provider_names.": lacking,
        f"AWS numbers its stations, as in “Ohio 1”. Check {listed(unnamed)}, or give AWS's names "
        "with set_provider_names.": any(not name[-1].isdigit() for name in unnamed),
        f"AWS's id is not known for {counted(unknown, 'cancellation')}. Import its list of "
        "contacts, and export again.": unknown,
        "Send the cancellations first, and no request twice.": cancelled and reserved,
        "AWS limits the contacts and minutes that an account may have booked. Check your quotas "
        f"against these {len(reserved):,} requests.": len(reserved) > 100,
    }
    warnings += [text for text, applies in remarks.items() if applies]
    sent = [b for b in asked if b.before or not b.contact.provider_id]
    return sent, write_aws_requests(reserved, cancelled)


def _ccsds(
    context: Context,
    changed: Sequence[Booking],
    provider: str | None,
    since: int | None,
    warnings: list[str],
) -> tuple[list[Booking], str]:
    scene, plan = context.scene, committed_plan(context.scene)
    touched = [c for each in changed for c in (each.contact, each.before) if c]
    now_s = int(context.clock.timestamp())
    start_s = min((each.start_s for each in touched), default=now_s)
    end_s = max((each.end_s for each in touched), default=now_s)
    within = [
        b for b in _of(provider, _bookings(scene, None)) if start_s <= b.contact.start_s < end_s
    ]
    if since and changed:
        warnings.append(
            "A Simple Schedule cannot cancel a contact. This one replaces the earlier one from "
            f"{readable(start_s)} to {readable(end_s)}, and has all {len(within):,} contacts that "
            "start then."
        )
    return list(changed), write_simple_schedule(
        within, (start_s, end_s), plan.number, context.wall_time
    )


def _unsent_changes(plan: CommittedPlan) -> str:
    """Exports are not recorded, so two commits in one shift may have had one hand-over."""
    if len(plan.commits) < 2:
        return ""
    earlier, last = plan.commits[-2:]
    changes = earlier.new + earlier.shifted + earlier.cancelled
    if not changes or abs(last.time_s - earlier.time_s) >= _SAME_SHIFT_S:
        return ""
    return (
        f"Commit {earlier.number} was made shortly before this one. If you did not hand over its "
        f"{counted(changes, 'change')}, export the changes since commit {earlier.number - 1}."
    )


def _message(
    plan: CommittedPlan,
    provider: str | None,
    since: int | None,
    counts: Counter[str],
    bill: float | None,
) -> str:
    whose = f" for {provider}" if provider else ""
    if since:
        kinds = [f"{counts[k]:,} {k}" for k in ("new", "shifted", "cancelled") if counts[k]]
        what = f"the changes from commit {since} to {plan.number}{whose}: {listed(kinds) or 'none'}"
    else:
        gone = (
            f", and {counted(counts['cancelled'], 'cancellation')}" if counts["cancelled"] else ""
        )
        what = f"{counted(counts['new'], 'contact')} of commit {plan.number}{whose}{gone}"
    if bill is None:
        return f"Exported {what}."
    estimate = (
        f"They change the bill by {bill:+,.2f}" if since else f"The bill is {figure(bill, 2)}"
    )
    return f"Exported {what}. {estimate}, as an estimate."
