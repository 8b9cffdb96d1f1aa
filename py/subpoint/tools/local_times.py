"""Reads a call's times in the operator's zone, so that the call then means the same anywhere."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any

from subpoint.core import zones
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.times import is_dated, is_time_of_day, iso, parse_time, split_zone
from subpoint.tools.caller import Caller
from subpoint.tools.registry import TOOLS
from subpoint.tools.schema import Field
from subpoint.tools.state import WorkbenchState
from subpoint.tools.tool import Tool, time_in_words

_INNER = "arguments"


async def with_times_read(
    workbench: WorkbenchState, tool: Tool, given: Mapping[str, Any], caller: Caller
) -> Mapping[str, Any]:
    """Return the arguments with each local date in UTC, and each time of day with its zone.

    A skipped or doubled time is asked about.
    """
    meant = dict(given)
    for field, typed in _typed_times(tool, given):
        named = split_zone(typed)[1]
        await load_zones_named(workbench, [typed])
        # A model is told that a date without a zone is in UTC.
        zone = UTC if caller.model and is_dated(typed) else workbench.zone_of(caller)
        if zone is UTC and not named:
            continue
        begins = meant.get(field.ends)
        try:
            meant[field.name] = _read(field, typed, begins, workbench.clock, zone)
        except zones.UnclearTimeError as unclear:
            offers = [
                Offer(label, tool.name, {field.name: iso(time)})
                for label, time in unclear.readings.items()
            ]
            raise MissingInputError(str(unclear), offers) from None
    if inner := _inner_tool(tool, given):
        meant[_INNER] = await with_times_read(workbench, inner, given[_INNER], caller)
    return meant


async def load_zones_named(workbench: WorkbenchState, texts: Iterable[str]) -> None:
    """Load the zones' rules if a text ends in the name of a zone that needs them."""
    if any(zones.needs_rules(split_zone(text)[1]) for text in texts):
        await workbench.host.require(zones.PACKAGE)


async def check_arguments(workbench: WorkbenchState, tool: Tool, given: Mapping[str, Any]) -> None:
    """Refuse what the operator's call would be refused for. Questions are left to the call."""
    with suppress(MissingInputError):
        tool.parse(await with_times_read(workbench, tool, given, Caller()), clock=workbench.clock)


def with_utc_marked(
    workbench: WorkbenchState, name: str, stored: Mapping[str, Any]
) -> dict[str, Any]:
    """Return a stored call with UTC after each time that has no zone, as it was then read."""
    marked = dict(stored)
    if workbench.zone is UTC:
        return marked
    tool = workbench.tool(name)
    for field, typed in _typed_times(tool, stored):
        if not split_zone(typed)[1] and not _counts_from_the_clock(typed):
            marked[field.name] = f"{typed} UTC"
    if inner := _inner_tool(tool, stored):
        marked[_INNER] = with_utc_marked(workbench, inner.name, stored[_INNER])
    return marked


def _typed_times(tool: Tool, given: Mapping[str, Any]) -> Iterator[tuple[Field, str]]:
    """Yield each of a tool's time fields that was given as text, with that text."""
    # Most calls have no text at all, and are spared the building of the tool's schema.
    if any(isinstance(value, str) for value in given.values()):
        for field in tool.fields:
            if field.kind == "time" and isinstance(typed := given.get(field.name), str) and typed:
                yield field, typed.strip()


def _inner_tool(tool: Tool, given: Mapping[str, Any]) -> Tool | None:
    """Return the analysis whose arguments a sweep or a comparison was given."""
    if not isinstance(given.get(_INNER), Mapping):
        return None
    fields = (field for field in tool.fields if field.names == "analysis")
    return next((TOOLS.get(str(given.get(f.name) or f.default)) for f in fields), None)


def _counts_from_the_clock(typed: str) -> bool:
    return typed.lower().startswith(("+", "-", "now", "in "))


def _read(field: Field, typed: str, begins: Any, clock: datetime, own: tzinfo) -> str:
    """Return a time as ISO 8601, or with its zone's name if its date depends on the clock."""
    text, named = split_zone(typed)
    if _counts_from_the_clock(typed) or named in ("Z", "UTC"):
        return typed
    try:
        zone = zones.zone_named(named, own) if named else own
    except InputError as error:
        if is_time_of_day(text) or is_dated(text):
            raise InputError(f"{field.name}: {error}") from None
        text, zone = typed, own
    after = clock
    if is_time_of_day(text) and isinstance(begins, str):
        with suppress(InputError):
            after = parse_time(begins, clock)
    try:
        moment = parse_time(text, after, zone=zone)
    except zones.UnclearTimeError:
        raise
    except InputError:
        if not time_in_words(field, text, clock, zone):
            # The tool's own validation says what is wrong with it.
            return typed
    else:
        if is_dated(text):
            return moment.isoformat().replace("+00:00", "Z")
    return f"{text} {_name_of(zone, clock)}"


def _name_of(zone: tzinfo, clock: datetime) -> str:
    """Return a name for the zone that reads the same whatever the reader's own zone is."""
    offset = clock.astimezone(zone).strftime("%z")
    return getattr(zone, "key", "") or f"UTC{offset[:3]}:{offset[3:5]}"
