"""Spans and lengths of time in plain words."""

import pytest

from language.grading import proposals_for
from subpoint.core.times import parse_time
from subpoint.language.mentions import Scanner
from subpoint.language.spans import span_of
from subpoint.language.times import scan_times


@pytest.mark.parametrize(
    ("clock", "text", "expected"),
    [
        ("12:00", "tonight from 9 to 11", "24 21:00, 24 23:00"),
        ("12:00", "tonight from 10 to 12", "24 22:00, 25 00:00"),
        ("12:00", "tonight from 6 to 8", "24 18:00, 24 20:00"),
        ("12:00", "tonight from 9pm to 11:00", "24 21:00, 24 23:00"),
        ("12:00", "tonight from 10:00 to 2:00", "24 22:00, 25 02:00"),
        ("12:00", "tonight from 22:00 until 7:00", "24 22:00, 25 07:00"),
        ("12:00", "tonight until 7:00", "24 18:00, 25 07:00"),
        ("12:00", "tonight until 11:30", "24 18:00, 24 23:30"),
        ("12:00", "tonight at 12:30", "25 00:30"),
        ("12:00", "tonight at 3:00", "25 03:00"),
        ("12:00", "tonight at 07:00", "25 07:00"),
        ("12:00", "this evening from 8 to 10", "24 20:00, 24 22:00"),
        ("12:00", "tomorrow afternoon from 12:00 to 4:00", "25 12:00, 25 16:00"),
        ("12:00", "tomorrow morning from 8 to 10", "25 08:00, 25 10:00"),
        ("12:00", "tomorrow from 9 to 11", "25 09:00, 25 11:00"),
        ("12:00", "tomorrow before 10:00", "25 00:00, 25 10:00"),
        ("12:00", "today until 15:00", "24 12:00, 24 15:00"),
        ("12:00", "by tomorrow 06:00", "25 06:00"),
        ("12:00", "tonight 9:00-5:00", "24 21:00, 25 05:00"),
        ("12:00", "tomorrow 09:00-05:00", "25 09:00, 26 05:00"),
        ("12:00", "Monday 9:00 to Tuesday 5:00", "27 09:00, 28 05:00"),
        ("12:00", "10-2pm tomorrow", "25 10:00, 25 14:00"),
        ("12:00", "2-4pm tomorrow", "25 14:00, 25 16:00"),
        ("12:00", "10-2am tonight", "24 22:00, 25 02:00"),
        ("12:00", "from 14h30 to 16h00", "24 14:30, 24 16:00"),
        ("12:00", "since 06:00", "24 06:00"),
        ("12:00", "since 22:00", "23 22:00"),
        ("12:00", "since Monday", "20 00:00"),
        ("12:00", "next week", "27 00:00, 03 00:00"),
        ("12:00", "July 26-28", "26 00:00, 29 00:00"),
        ("12:00", "from 26 to 28 July", "26 00:00, 29 00:00"),
        ("12:00", "today and tomorrow", "24 12:00, 26 00:00"),
        ("12:00", "between Monday and Wednesday", "27 00:00, 30 00:00"),
        ("12:00", "next month", "01 00:00, 01 00:00"),
        ("12:00", "last week", "13 00:00, 20 00:00"),
        ("12:00", "last Monday", "20 00:00, 21 00:00"),
        ("12:00", "last Friday", "17 00:00, 18 00:00"),
        ("12:00", "next Friday", "31 00:00, 01 00:00"),
        ("12:00", "the day after tomorrow", "26 00:00, 27 00:00"),
        ("12:00", "all week", "24 12:00, 27 00:00"),
        ("12:00", "from 14:00 until the end of the day", "24 14:00, 25 00:00"),
        ("12:00", "until the end of the month", "01 00:00"),
        ("12:00", "in half an hour", "24 12:30"),
        ("12:00", "in 2 hours 30 minutes", "24 14:30"),
        ("12:00", "in 2 days at 10:00", "26 10:00"),
        ("01:00", "tonight", "24 01:00, 24 06:00"),
        ("01:00", "tonight until 02:00", "24 01:00, 24 02:00"),
        ("01:00", "tonight from midnight to 04:00", "24 00:00, 24 04:00"),
        ("01:00", "tonight from 20:00 to 02:00", "24 20:00, 25 02:00"),
        ("01:00", "tonight until midnight", "24 18:00, 25 00:00"),
        ("01:00", "22:00 tonight", "24 22:00"),
        ("05:00", "tonight at 02:00", "25 02:00"),
        ("01:00", "last night at 22:00", "23 22:00"),
    ],
)
def test_a_span_is_read_as_people_mean_it(clock, text, expected):
    now, scanner = parse_time(f"2026-07-24T{clock}Z"), Scanner(text)
    scan_times(scanner, now, now.tzinfo)
    mentions = sorted(scanner.mentions, key=lambda mention: mention.start)
    span = span_of(text, mentions, now, now.tzinfo)
    assert ", ".join(f"{edge:%d %H:%M}" for edge in span if edge) == expected


@pytest.mark.parametrize(
    ("length", "end"),
    [
        ("1h30", "24T13:30"),
        ("2d12h", "27T00:00"),
        ("an hour and a half", "24T13:30"),
        ("two and a half hours", "24T14:30"),
    ],
)
async def test_no_part_of_a_length_is_dropped(rig, length, end):
    [best, *_] = await proposals_for(rig, f"Troll is down for {length}")
    assert best["calls"][0]["arguments"]["end"] == f"2026-07-{end}:00Z"


@pytest.mark.parametrize(
    "text",
    [
        "Troll is down on Monday and Wednesday",
        "Troll is down daily from 14:00 to 15:00",
        "Troll is down until the next pass",
        "Troll is down during the day",
        "Troll is down briefly",
        "Troll is down tomorrow 9:00-5:00",
        "passes over Troll from 12:30 to 1:30",
        "passes over Troll after sunset",
    ],
)
async def test_a_time_that_cannot_be_read_is_asked_about(rig, text):
    answer = await rig.call("interpret", text=text)
    assert answer["proposals"] == [] and answer["incomplete"][0]["problems"]


async def test_a_date_at_the_end_of_the_calendar_is_not_read_in_any_zone(rig):
    await rig.workbench.configure({"time_zone": "UTC+2"})
    assert await proposals_for(rig, "Troll is down on 0001-01-01") == []


async def test_a_leap_day_needs_no_year(rig):
    await rig.call("set_clock", time="2028-02-20")
    [best, *_] = await proposals_for(rig, "Troll is down on 29 February")
    assert best["calls"][0]["arguments"]["start"] == "2028-02-29T00:00:00Z"


async def test_an_outage_until_further_notice_has_no_end(rig):
    [best, *_] = await proposals_for(rig, "Troll is down until further notice")
    assert best["calls"] == [{"tool": "gateway_outage", "arguments": {"gateway": "Troll"}}]


async def test_an_outage_that_is_over_is_refused_as_such_and_taken_as_an_order(rig):
    answer = await rig.call("interpret", text="Troll is down today from 9 to 11")
    assert answer["proposals"] == []
    assert answer["message"].startswith("That time is over (09:00 to 11:00 UTC, from 2026-07-24)")
    [best, *_] = await proposals_for(rig, "Take Troll down today from 9 to 11")
    assert best["calls"][0]["arguments"]["end"] == "2026-07-24T11:00:00Z"
