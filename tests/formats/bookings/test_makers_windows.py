"""Bookings as providers and STK write them: never in the wrong clock, and never once cancelled."""

import pytest

from formats.desk import drop, rig_with, sample
from subpoint.core.errors import InputError
from subpoint.core.times import iso
from subpoint.formats.bookings.windows import read_windows

TIMES = "24 Jul 2026 19:11:27.000,24 Jul 2026 19:19:08.000"
LOCAL = TIMES.replace(" 19", " 15")


def spans(text):
    return [
        (iso(w.start_s)[11:19], iso(w.end_s)[11:19]) for w in read_windows(text, "busy").windows
    ]


def test_a_printed_access_report_gives_its_accesses_and_not_its_statistics():
    expected = [("19:11:27", "19:19:08"), ("20:51:05", "20:58:15")]
    assert spans(sample("bookings-stk-report.txt")) == expected


@pytest.mark.parametrize(
    "text",
    [
        f"Access,Start Time (UTCG),Stop Time (UTCG)\n1,{TIMES}\n\nMin Duration,{TIMES}",
        f"Start Time (LCLG),Stop Time (LCLG),Start Time (UTCG),Stop Time (UTCG)\n{LOCAL},{TIMES}",
        "start_local,end_local\n2026-07-24T15:11:27-04:00,2026-07-24T15:19:08-04:00",
        '[{"startTime": 1784920287.0, "endTime": 1784920748}]',
    ],
    ids=lambda _: "",
)
def test_utc_is_taken_where_the_file_has_it(text):
    assert spans(text) == [("19:11:27", "19:19:08")]


@pytest.mark.parametrize(
    "header",
    [
        "Start Time (LCLG),Stop Time (LCLG)",
        "Start Time (GPSG),Stop Time (GPSG)",
        "start_edt,end_edt",
        "startLocal,endLocal",
        "Start (UTC),End (local)",
        "Start (UTC-4),End",
        "Start (America/Toronto),End",
        "All times are local\nStart,End",
    ],
)
def test_another_clock_is_refused_even_once_its_columns_are_chosen(header):
    chosen = dict(zip(("start", "end"), header.split("\n")[-1].split(","), strict=True))
    for columns in (None, chosen):
        with pytest.raises(InputError, match="local time"):
            read_windows(f"{header}\n{LOCAL}", "busy", columns)


@pytest.mark.parametrize(
    ("header", "gone", "kept"),
    [("change", "cancelled", "new"), ("Cancelled", "yes", "no"), ("Note", "Canceled", "")],
)
def test_a_cancellation_counts_in_any_column(header, gone, kept):
    found = read_windows(f"start,end,kind,{header}\n{TIMES},booked,{gone}\n{TIMES},booked,{kept}")
    assert [each.line for each in found.windows] == [3]
    assert "passed over" in found.warnings[0]


async def test_aws_contacts_take_time_only_while_they_stand():
    rig = await rig_with(sample("sites.csv"))
    answer = await drop(rig, sample("bookings-aws.json").replace("{", '{"nextToken": "x",', 1))
    assert [(w.kind, w.gateway, iso(w.start_s)) for w in rig.workbench.scene.windows] == [
        ("busy", "stockholm-1", "2026-07-24T16:11:14Z"),
        ("busy", "ohio-1", "2026-07-24T19:11:27Z"),
    ]
    assert "one page" in answer["warnings"][0]


async def test_our_own_changes_book_only_what_stands():
    rig = await rig_with(sample("fleet.tle"), sample("sites.csv"))
    text = sample("bookings-plan-changes.csv")
    assert (await rig.call("import_windows", text=text, kind="booked"))["imported"] == 10


@pytest.mark.native
async def test_a_calendar_of_changes_cancels_the_events_of_the_first_plan():
    from icalendar import Calendar

    async def events(table):
        result = (await rig.call("plan_contacts", hours=12))["id"]
        text = (await rig.call("export_table", result=result, table=table, format="ics"))["text"]
        return result, {each["uid"]: each for each in Calendar.from_ical(text).walk("VEVENT")}

    rig = await rig_with(sample("fleet.tle"), sample("sites.csv"))
    plan, first = await events("contacts")
    await rig.call("commit_plan", result=plan)
    await rig.call("gateway_outage", gateway="Ohio 1", start="19:00", end="2026-07-25")
    _, second = await events("changes")
    gone = [uid for uid, event in second.items() if event.get("status") == "CANCELLED"]
    assert (len(gone), set(second)) == (3, set(first))
    assert all(second[uid]["sequence"] > first[uid]["sequence"] for uid in gone)


async def test_each_block_of_an_access_report_goes_to_the_gateway_in_its_title():
    rig, report = await rig_with(sample("sites.csv")), sample("bookings-stk-report.txt")
    blocks = [report.replace("Ohio_1-To-DEMO-C", t) for t in ("DEMO-C-To-Stockholm_1", "Mars-To-C")]
    answer = await rig.call("import_windows", text="".join([report, *blocks]), kind="offered")
    sites = sorted(each.gateway for each in rig.workbench.scene.windows)
    assert sites == ["ohio-1", "ohio-1", "stockholm-1", "stockholm-1"]
    assert ["Mars-To-C" in each["reason"] for each in answer["rejected"]] == [True, True]
