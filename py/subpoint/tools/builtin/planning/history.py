"""Earlier commits, and what differs between two."""

from collections import Counter

from subpoint.bookings.archive import commit_events, plan_since
from subpoint.bookings.commits import changes_between, committed_plan
from subpoint.bookings.names import bookings_of
from subpoint.bookings.record import Event
from subpoint.core.arguments import argument
from subpoint.core.times import iso, readable
from subpoint.core.values import Frozen
from subpoint.core.wording import listed
from subpoint.formats.bookings.booking import Booking
from subpoint.tools.builtin.planning.commitment import GROUP
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

_LISTED = 100
_EVENTS_LISTED = 30


class CompareCommits(Frozen):
    first: int | None = argument(
        None,
        "From commit",
        ge=0,
        description="0 lists a whole commit.",
        otherwise="the one before",
        synonyms="commit, from, since",
    )
    second: int | None = argument(
        None, "To commit", ge=1, otherwise="the latest", synonyms="to, with, and"
    )


@tool(GROUP, "Compare commits", effect="reads", listed_under="commit_plan")
async def compare_commits(context: Context, args: CompareCommits) -> Outcome:
    """List the plan's commits, and the contacts shifted, cancelled and added between two of them.

    Synonyms: compare commit, list commit, earlier commit, commit history, plan history, previous
        commit, diff commit, between commit
    Examples: Compare the last two commits | List the earlier commits
    """
    plan = committed_plan(context.scene)
    second = args.second or plan.number
    first = second - 1 if args.first is None else args.first
    record = context.record
    changes = changes_between(plan_since(plan, record, min(first, second)), first, second)
    events = commit_events(record, plan.commits)
    counts = Counter(change.kind for change in changes)
    shown = bookings_of(
        context.scene, record, [change for change in changes if change.kind != "kept"][:_LISTED]
    )
    kinds = {kind: counts[kind] for kind in ("kept", "shifted", "cancelled", "new")}
    tally = listed([f"{count:,} {kind}" for kind, count in kinds.items()])
    more = len(changes) - counts["kept"] > _LISTED
    return Outcome(
        f"From commit {first} to {second}: {tally}."
        + (f" The first {_LISTED} changes are listed." if more else ""),
        {
            **kinds,
            "changes": [_row(booking) for booking in shown],
            "commits": [
                commit.model_dump(exclude={"time_s"})
                | {"time": iso(commit.time_s)}
                | _signed(events.get(commit.hash))
                for commit in plan.commits
            ],
            "log": [*map(event_row, record.log[-_EVENTS_LISTED:])],
            "hand_overs": [
                hand_over.model_dump(
                    include={"number", "provider", "format", "commit", "is_sent", "author"}
                )
                | {"time": iso(hand_over.time_s), "contacts": len(hand_over.changes)}
                for hand_over in record.hand_overs
            ],
        },
        [
            *(
                f"Commit {commit.number}, {readable(commit.time_s)}: {commit.contacts:,} contacts"
                + "".join(f", {text}" for text in _signed(events.get(commit.hash)).values() if text)
                for commit in plan.commits[::-1]
            ),
            *(
                f"{b.change.capitalize()}: {b.satellite} at {b.gateway}, {b.contact.when}"
                for b in shown
            ),
        ],
    )


def _signed(event: Event | None) -> dict[str, str]:
    return {"author": event.author if event else "", "note": event.note if event else ""}


def event_row(event: Event) -> dict[str, str]:
    return {"time": iso(event.time_s), "kind": event.kind, "text": event.text} | _signed(event)


def _row(booking: Booking) -> dict[str, str | int]:
    """Return a change to a booking as a row of plain data."""
    contact = booking.contact
    return {
        "change": booking.change,
        "contact_id": contact.contact_id,
        "satellite": booking.satellite,
        "gateway": booking.gateway,
        "start": iso(contact.start_s),
        "end": iso(contact.end_s),
    }
