"""What the engines write in UTC, as a reader in another zone is shown it."""

from zoneinfo import ZoneInfo

import pytest

from subpoint.core.times import parse_time
from subpoint.core.zones import offset_changes
from subpoint.documents.local_time import local_text, shown_in
from subpoint.documents.vega import vega_lite
from subpoint.results.chart import Plot, Series

OSLO = ZoneInfo("Europe/Oslo")


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("at 2026-01-05 23:30:15 UTC.", "at 2026-01-06 00:30:15 CET."),
        ("2026-07-24 20:00 to 23:00 UTC", "2026-07-24 22:00 to 2026-07-25 01:00 CEST"),
        ("2026-07-24 23:00 to 2026-07-25 01:00 UTC", "2026-07-25 01:00 to 03:00 CEST"),
        ("AOS 2026-07-24 23:58 UTC, LOS 00:07:10,", "AOS 2026-07-25 01:58 CEST, LOS 02:07:10,"),
        (
            "6 h from 2026-07-24 00:00 UTC; Troll down from 02:00 to 03:00",
            "6 h from 2026-07-24 02:00 CEST; Troll down from 2026-07-24 04:00 to 05:00 CEST",
        ),
        ("2026-07-24 02:00 UTC+3", "2026-07-24 02:00 UTC+3"),
        ("Site 2026-13-45 02:00 UTC", "Site 2026-13-45 02:00 UTC"),
    ],
)
def test_each_time_in_a_sentence_is_converted_and_labelled(written, shown):
    assert local_text(written) == written
    with shown_in(OSLO):
        assert local_text(written) == shown


def test_a_chart_is_drawn_in_local_time_and_still_points_at_the_true_moment():
    time_s = parse_time("2026-07-24 12:00").timestamp()
    x, y = Series.times("Time", [time_s]), Series(title="Count", values=[1])
    with shown_in(ZoneInfo("Asia/Kathmandu")):
        [layer] = vega_lite(Plot(kind="line", title="In view", x=x, y=y))["layer"]
    [row] = layer["data"]["values"]
    assert layer["encoding"]["x"]["title"] == "Time (UTC+5:45)"
    assert (row["x"] / 1000 - time_s, row["time_s"]) == (5.75 * 3600, time_s)
    assert row["x_text"] == "2026-07-24 17:45 UTC+5:45"


def test_the_clock_is_told_the_second_at_which_the_offset_changes():
    start_s, change_s = (parse_time(t).timestamp() for t in ("2026-07-01", "2026-10-25 01:00"))
    changes = offset_changes(OSLO, start_s, start_s + 200 * 86_400)
    assert changes == [(start_s, 7200, "CEST"), (change_s, 3600, "CET")]
