"""Calendars and lists of windows as providers write them. RFC 5545 gives the right times."""

import pytest

from formats.desk import case, rig_with
from subpoint.core.errors import InputError
from subpoint.core.times import iso


async def busy_after(*texts):
    rig = await rig_with(case("sites.csv"))
    for text in texts:
        await rig.call("import_windows", text=text, kind="busy")
    windows = rig.workbench.scene.windows
    return [f"{iso(each.start_s)[5:16]} {iso(each.end_s)[8:16]}" for each in windows]


MOVED, CANCEL, DURATION, ALL_DAY = (
    case(f"{name}.ics") for name in ("moved", "cancel", "duration", "all-day")
)
FIRST = CANCEL.replace("METHOD:CANCEL", "METHOD:REQUEST").replace("SEQUENCE:1", "SEQUENCE:0")
LATER = FIRST.replace("SEQUENCE:0", "SEQUENCE:1").replace("T10", "T15").replace("T11", "T16")
TEN_MINUTES = ["01-08T02:10 08T02:20"]


@pytest.mark.parametrize(
    ("texts", "windows"),
    [
        (
            [case("zone-1.ics"), case("zone-2.ics")],
            ["01-08T12:00 08T13:00", "01-08T20:00 08T21:00"],
        ),
        (
            [case("zone-1.ics") + case("zone-2.ics")],
            ["01-08T12:00 08T13:00", "01-08T20:00 08T21:00"],
        ),
        ([MOVED], ["01-08T15:00 08T16:00"]),
        ([MOVED.replace("SEQUENCE:0", "SEQUENCE:2")], ["01-08T10:00 08T11:00"]),
        ([FIRST, LATER], ["01-08T15:00 08T16:00"]),
        ([FIRST, CANCEL], []),
        ([FIRST, CANCEL.replace("DTSTART", "X-A").replace("DTEND", "X-B")], []),
        ([DURATION], ["03-28T00:00 28T04:00"]),
        ([DURATION.replace("PT4H", "P1D")], ["03-28T00:00 28T23:00"]),
        ([DURATION.replace("PT4H", "PT24H")], ["03-28T00:00 29T00:00"]),
        ([ALL_DAY], ["01-08T00:00 10T00:00"]),
        (
            [ALL_DAY.replace(":UTC", ":Asia/Tokyo").replace("DTEND", "X-B")],
            ["01-07T15:00 08T15:00"],
        ),
        ([case("date-and-time.csv")], TEN_MINUTES),
        ([case("day-of-year.csv")], TEN_MINUTES),
        (["site,start,end\nNorthcape,2027:008:02:10:00,2027-008/02:20:00"], TEN_MINUTES),
        (["site,Date,AOS,LOS\nNorthcape,8 Jan 2027,23:55,00:05"], ["01-08T23:55 09T00:05"]),
        (["site,Start date,End date\nNorthcape,2027-01-08 02:10,2027-01-08 02:20"], TEN_MINUTES),
        (["site,date,start,end\nNorthcape,2027-01-08T00:00:00,2:10 AM,02:20:00"], TEN_MINUTES),
    ],
    ids=lambda _: "",
)
async def test_a_window_has_the_times_that_its_maker_meant(texts, windows):
    assert await busy_after(*texts) == windows


@pytest.mark.parametrize(
    ("texts", "cause"),
    [
        ([CANCEL], "books nothing"),
        ([LATER, FIRST], "older than the revision"),
        ([ALL_DAY.replace("X-WR-TIMEZONE", "X-A")], "known time zone"),
        (
            [case("zone-1.ics"), DURATION.replace("Europe/Oslo", "Customized Time Zone")],
            "not define",
        ),
        (
            ["site,Start date (local),Start time,End time\nNorthcape,2027-01-08,02:10,02:20"],
            "local",
        ),
    ],
    ids=lambda _: "",
)
async def test_what_books_nothing_says_why(texts, cause):
    with pytest.raises(InputError, match=cause):
        await busy_after(*texts)
