"""Times in the reader's zone. Engines write UTC alone, and it is converted as it is shown."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any

from subpoint.core.times import from_unix, readable
from subpoint.core.zones import SHOWN_ZONE, label_of
from subpoint.results.chart import Plot, Series

_DATE, _TIME = r"\d{4}-\d\d-\d\d", r"\d\d:\d\d(?::\d\d)?(?:\.\d+)?"
# These are the forms in which the engines write a time, a span, and a pass's rise and set.
_STATED = re.compile(
    rf"(?P<day>{_DATE}) (?P<time>{_TIME})(?: to (?:(?P<end_day>{_DATE}) )?(?P<end>{_TIME}))?"
    rf" UTC(?![+−-]?\d)(?:, LOS (?P<los>{_TIME}))?"
)
# After its semicolon, a result's name gives what-ifs without the zone or the window's date.
_NAME = re.compile(rf"(?P<window>.* from (?P<day>{_DATE}) {_TIME} UTC[^;]*; )(?P<what_ifs>.*)")
_ABRIDGED = re.compile(
    rf"\b(from|until|at) (?:({_DATE}) )?({_TIME})(?: to (?:({_DATE}) )?({_TIME}))?"
    r"(?![:\d]| to | UTC)"
)


@contextmanager
def shown_in(zone: tzinfo) -> Iterator[None]:
    """Show times in this zone for as long as the context lasts."""
    token = SHOWN_ZONE.set(zone)
    try:
        yield
    finally:
        SHOWN_ZONE.reset(token)


def local(time: datetime | float | str) -> datetime:
    """Return a time in the shown zone. It may be given in Unix seconds or in ISO 8601."""
    if isinstance(time, str):
        time = datetime.fromisoformat(time)
    moment = time if isinstance(time, datetime) else from_unix(round(time))
    return moment.astimezone(SHOWN_ZONE.get())


def local_text(text: str) -> str:
    """Rewrite the UTC times in an engine's sentence in the shown zone, each with its label."""
    if SHOWN_ZONE.get() is UTC or " UTC" not in text:
        return text
    if name := _NAME.fullmatch(text[:1000]):

        def in_full(found: re.Match[str]) -> str:
            end = f" to {found[4] or found[2] or name['day']} {found[5]}" if found[5] else ""
            return f"{found[1]} {found[2] or name['day']} {found[3]}{end} UTC"

        text = name["window"] + _ABRIDGED.sub(in_full, text[name.start("what_ifs") :])
    return _STATED.sub(_rewritten, text)


def _rewritten(found: re.Match[str]) -> str:
    """Rewrite one matched time or span in the shown zone, unless it is no real time."""
    try:
        start = datetime.fromisoformat(f"{found['day']}T{found['time']}Z")
        last = found["end"] or found["los"] or found["time"]
        end = datetime.fromisoformat(f"{found['end_day'] or found['day']}T{last}Z")
        if end < start and not found["end_day"]:
            end += timedelta(days=1)
        start, end = local(start), local(end)
    except (ValueError, OverflowError):
        return found[0]
    since, until, label = readable(start, start.tzinfo), readable(end, end.tzinfo), label_of(start)
    if found["end"]:
        since = since.removesuffix(f" {label_of(end)}")
        return f"{since} to {until.removeprefix(since[:11])}"
    if found["los"]:
        return f"{since}, LOS {end:%H:%M:%S} {label_of(end)}".removesuffix(f" {label}")
    return since


def in_shown_zone(plot: Plot) -> tuple[Plot, float]:
    """Return a plot whose times, drawn as UTC, read as local ones, and their shift in seconds.

    An axis must run evenly, so it keeps the offset of its first time, which its label names.
    """
    series = {name: value for name, value in plot if isinstance(value, Series)}
    times = {name: axis for name, axis in series.items() if axis.kind == "time"}
    known_s = [float(v) for axis in times.values() for v in axis.domain or axis.values if v]
    first = local(min(known_s, default=0.0))
    shift_s = (first.utcoffset() or timedelta()).total_seconds()

    def shifted(values: Sequence[float | str | None] | None) -> list[float | None] | None:
        return None if values is None else [v if v is None else float(v) + shift_s for v in values]

    changes: dict[str, Any] = {}
    for name, axis in times.items():
        moved = {"values": shifted(axis.values), "domain": shifted(axis.domain)}
        changes[name] = axis.model_copy(update=moved | {"unit": label_of(first)})
    changes["outages"] = [(lane, a_s + shift_s, b_s + shift_s) for lane, a_s, b_s in plot.outages]
    return plot.model_copy(update=changes), shift_s
