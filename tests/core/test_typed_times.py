from datetime import UTC, datetime

import pytest

from subpoint.core.errors import InputError
from subpoint.core.times import parse_duration_s, parse_time

CLOCK = datetime(2026, 7, 23, 20, tzinfo=UTC)


@pytest.mark.parametrize(
    "typed",
    [
        "2026-07-24 02:00",
        "2026-07-24T02:00:00Z",
        "2026-07-24t02:00:00.000z",
        " 2026/7/24  2:00 UTC",
        "2026-07-24 04:00+02:00",
        "2026-07-23T21:00:00-0500",
        "2026-07-24 04:00 +02:00",
        "2026-205T02:00:00Z",
        "2026-07-23 24:00-02:00",
        "24 July 2026 2:00 am",
        "+6h",
        "now + 360 minutes",
        "02:00",
    ],
)
def test_a_time_reads_the_same_however_it_is_typed(typed):
    assert parse_time(typed, CLOCK) == datetime(2026, 7, 24, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("03/04/2026", "ambiguous"),
        ("tomorrow", "not a time"),
        ("2026-02-30", "not a time"),
        ("2026-07-24 14.30", "not a time"),
        ("2026-07-24 14:30,5", "not a time"),
        ("2026-07-24+02:00", "not a time"),
        ("2026-366T00:00", "not a time"),
        ("2026-07-24 24:00:30", "not a time"),
        ("0026-07-24", "out of range"),
        ("+6 parsecs", "not a duration"),
        ("+99999999999d", "not a duration"),
        ("+99999999d", "not a time"),
        ("+02:00", "not a duration"),
        ("2026/13/4 02:00", "not a time"),
        ("2026/7", "not a time"),
        ("2026/7/24 02:00 XYZ", "not a time"),
        ("24/07/2026 02:00", "ambiguous"),
        ("03/04/2026T02:00", "ambiguous"),
    ],
)
def test_what_is_no_time_is_refused_with_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        parse_time(typed, CLOCK)


@pytest.mark.parametrize(
    ("typed", "seconds"), [("90m", 5400), ("2 Days", 172_800), ("1h 30m", 5400)]
)
def test_durations(typed, seconds):
    assert parse_duration_s(typed) == seconds


@pytest.mark.parametrize("typed", ["03/04/2026 24:00", "4.4.2026, 12:00 a.m.", "04-04-2026T00:00Z"])
def test_a_date_that_ends_with_its_year_is_read_in_the_order_given(typed):
    assert parse_time(typed, day_first=True) == datetime(2026, 4, 4, tzinfo=UTC)
