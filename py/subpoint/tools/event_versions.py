"""The UIDs and sequences that let a calendar move its events, in place of doubling them."""

from collections import Counter, defaultdict
from contextlib import suppress
from itertools import pairwise

from subpoint.bookings.commits import next_sequence
from subpoint.core.errors import SubpointError
from subpoint.core.intervals import Interval
from subpoint.documents.table_files import Version
from subpoint.formats.bookings.calendar import MOST_EVENTS
from subpoint.library.result import Result
from subpoint.results.table import Table
from subpoint.tools.context import Context

_EARLIER_RESULTS = 50
_PASS_COLUMNS = ("satellite_id", "gateway", "aos", "los")
# Passes of one satellite over one site are an orbit apart.
_NAMING_STEP_S = 1800
_DRIFT_S = 600


async def event_versions(context: Context, result: Result, table: Table) -> list[Version] | None:
    """Return the calendar version of each row of a table of contacts or of passes."""
    names = {column.name for column in table.columns}
    if len(table) > MOST_EVENTS:
        return None
    if names >= {"contact_id", "start", "end", "antenna"}:
        return await _of_contacts(context, result, table)
    return await _of_passes(context, result, table) if names >= {*_PASS_COLUMNS} else None


async def _of_contacts(context: Context, result: Result, table: Table) -> list[Version]:
    """Return the contacts' versions, as committing this plan would number them."""
    plan = (await context.results.scenes(result, context.scene))[-1].committed
    following = next_sequence(plan)
    standing = {(c.contact_id, c.start_s, c.end_s, c.antenna): c.sequence for c in plan.contacts}
    times_s = (table.column(edge).values.tolist() for edge in ("start", "end"))
    versions = []
    for row, start_s, end_s in zip(table.rows(), *times_s, strict=True):
        name = str(row["contact_id"])
        kept = standing.get((name, start_s, end_s, int(row["antenna"] or 0)))
        is_changed = kept is None or row.get("change") in ("cancelled", "shifted")
        versions.append((name, following.get(name, 0) if is_changed else kept or 0))
    return versions


def _passes(table: Table) -> list[tuple[str, Interval]]:
    """List each pass of a table as its satellite and gateway, and its span in whole seconds."""
    who = (table.column(name).cells() for name in _PASS_COLUMNS[:2])
    when = (table.column(name).values.tolist() for name in _PASS_COLUMNS[2:])
    rows = zip(*who, *when, strict=True)
    return [(f"{number} {gateway}", (aos // 1, los // 1)) for number, gateway, aos, los in rows]


async def _of_passes(context: Context, result: Result, table: Table) -> list[Version]:
    """Return the passes' versions, naming each for its time in the earliest stored result."""
    entries = (await context.library.listing("result")).entries
    ids = [entry.id for entry in entries if entry.topic == result.provenance.tool]
    earlier = ids[ids.index(result.id) + 1 :] if result.id in ids else ids
    history: list[dict[str, list[Interval]]] = []
    for result_id in reversed(earlier[:_EARLIER_RESULTS]):
        with suppress(SubpointError):
            old = await context.results.get(result_id)
            stored = old.table(table.name)
            is_near = old.inputs.start < result.inputs.end and old.inputs.end > result.inputs.start
            if is_near and stored.is_whole and stored.count <= 10 * MOST_EVENTS:
                history.append(defaultdict(list))
                rows = await context.results.table(old, table.name, context.progress.part(0, 0))
                for pair, span in _passes(rows):
                    history[-1][pair].append(span)
    versions, uses = [], Counter[str]()
    for pair, span in _passes(table):
        from_s, to_s = span[0] - _DRIFT_S, span[1] + _DRIFT_S
        found = ([s for s in old[pair] if s[0] < to_s and s[1] > from_s] for old in history)
        spans = [*(same[0] for same in found if same), span]
        name = f"{pair} {sum(spans[0]) / 2 // _NAMING_STEP_S:.0f}"
        uses[name] += 1
        moves = sum(before != after for before, after in pairwise(spans))
        versions.append((f"{name} {uses[name]}", moves))
    return versions
