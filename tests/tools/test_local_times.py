"""Times typed and exported in the operator's zone, while all that is stored stays in UTC."""

import io

import pytest

from rig import Rig
from subpoint.core.errors import InputError, MissingInputError
from subpoint.library.settings import Settings
from subpoint.tools.caller import Caller

pytestmark = pytest.mark.native


@pytest.fixture
def oslo(rig):
    """At noon UTC on 24 July, which is 14:00 CEST."""
    rig.workbench.settings = Settings(time_zone="Europe/Oslo")
    return rig


async def test_the_zone_is_kept_under_its_full_name_and_a_wrong_one_changes_nothing(rig):
    await rig.workbench.configure({"time_zone": "oslo"})
    for wrong in ("Europe/Olso", "IST", "../etc"):
        with pytest.raises(InputError, match="time zone"):
            await rig.workbench.configure({"time_zone": wrong})
    later = rig.next_visit().workbench
    await later.read_settings()
    assert later.settings.time_zone == "Europe/Oslo"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("18:00", "07-24T16:00"),
        ("13:00", "07-25T11:00"),
        ("tomorrow 6am", "07-25T04:00"),
        ("2026-12-24 18:00", "12-24T17:00"),
        ("2026-12-24T18:00:00Z", "12-24T18:00"),
        ("2026-12-24T18:00-05:00", "12-24T23:00"),
        ("18:00 UTC", "07-24T18:00"),
        ("18:00z", "07-24T18:00"),
        ("18:00 EDT", "07-24T22:00"),
        ("18:00 UTC+5:30", "07-24T12:30"),
        ("2026-07-25 09:00 Asia/Tokyo", "07-25T00:00"),
        ("09:00 Tokyo time", "07-25T00:00"),
        ("tomorrow 6am PT", "07-25T13:00"),
        ("+6h", "07-24T18:00"),
        ("2026-10-25 02:30 CET", "10-25T01:30"),
    ],
)
async def test_a_time_is_local_unless_it_names_its_zone(oslo, typed, meant):
    assert (await oslo.call("set_clock", time=typed))["time"] == f"2026-{meant}:00Z"


@pytest.mark.parametrize(
    ("typed", "fault", "choices"),
    [
        ("2026-10-25 02:30", "comes twice", {"02:30 CEST": "00:30", "02:30 CET": "01:30"}),
        ("2026-03-29 02:30", "does not exist", {"01:30 CET": "00:30", "03:30 CEST": "01:30"}),
    ],
)
async def test_a_doubled_or_skipped_hour_is_asked_about(oslo, typed, fault, choices):
    with pytest.raises(MissingInputError, match=fault) as question:
        await oslo.call("gateway_outage", gateway="Troll", start=typed, hours=2)
    assert {o.label: o.arguments["start"][11:16] for o in question.value.offers} == choices
    assert question.value.offers[0].arguments["gateway"] == "Troll"
    reading = await oslo.call("interpret", text=f"Troll is down at {typed} for 2 hours")
    assert reading["proposals"] == []
    assert fault in reading["incomplete"][0]["problems"][0]


@pytest.mark.parametrize(
    ("said", "start", "end"),
    [
        ("tonight", "07-24T16:00", "07-25T04:00"),
        ("from 02:00 to 08:00", "07-25T00:00", "07-25T06:00"),
        ("from 02:00 to 08:00 UTC", "07-25T02:00", "07-25T08:00"),
        ("03:00-05:00 UTC-4 tomorrow", "07-25T07:00", "07-25T09:00"),
        ("at 8am local time for 2 hours", "07-25T06:00", "07-25T08:00"),
        ("tomorrow from 9am to 11am Asia/Tokyo", "07-25T00:00", "07-25T02:00"),
        ("at 20:00 New York time for 1 hour", "07-25T00:00", "07-25T01:00"),
        ("on 25 October", "10-24T22:00", "10-25T23:00"),
        ("on 25 October at 01:00 for 3 hours", "10-24T23:00", "10-25T02:00"),
    ],
)
async def test_plain_words_are_local_too(oslo, said, start, end):
    reading = await oslo.call("interpret", text=f"Troll is down {said}")
    [call] = reading["proposals"][0]["calls"]
    assert [call["arguments"][edge] for edge in ("start", "end")] == [
        f"2026-{start}:00Z",
        f"2026-{end}:00Z",
    ]


async def test_the_zone_reaches_neither_a_result_nor_a_call_that_is_run_again(oslo):
    in_utc = Rig(oslo.store)
    first = await in_utc.call("find_passes", start="2026-07-24 16:00", hours=1)
    local = await oslo.call("find_passes", start="2026-07-24 18:00", hours=1)
    assert (local["digest"], local["summary"]) == (first["digest"], first["summary"])
    stored = await oslo.workbench.results.get(local["id"])
    assert stored.provenance.arguments["start"] == "2026-07-24T16:00:00Z"
    await oslo.call("create_report", title="Brief", results=[first["id"]])
    updated = await oslo.call("update_report", report="Brief")
    assert updated["changes"] == ["No key figure or verdict changed."]


async def test_a_models_dates_stay_in_utc_as_its_schema_says(oslo):
    given = {"time": "2026-07-25T02:00:00"}
    outcome = await oslo.workbench.call("set_clock", given, Caller(model="any"))
    assert outcome.data["time"] == "2026-07-25T02:00:00Z"


async def test_a_table_is_filtered_in_local_time_and_exported_in_the_zone_asked_for(oslo):
    import openpyxl

    found = await oslo.call("find_passes", hours=2)
    rows = {"result": found["id"], "where": {"aos": "15:00..16:00"}}
    assert "2026-07-24T13:" in (await oslo.call("export_table", **rows))["text"].splitlines()[1]
    text = (await oslo.call("export_table", **rows, time_zone="Asia/Tokyo"))["text"]
    assert "2026-07-24T22:" in text
    assert text.splitlines()[1].count("+09:00") >= 2
    for said, zone in (("in local time", "Europe/Oslo"), ("in Asia/Tokyo", "Asia/Tokyo")):
        reading = await oslo.call("interpret", text=f"export that to Excel {said}")
        assert reading["proposals"][0]["calls"][0]["arguments"]["time_zone"] == zone
    given = rows | {"time_zone": "Asia/Tokyo", "format": "xlsx"}
    file = (await oslo.workbench.call("export_table", given)).download
    header, first, *_ = openpyxl.load_workbook(io.BytesIO(file.content)).active.values
    assert first[header.index("aos (Asia/Tokyo)")].hour == 22


async def test_a_report_is_in_its_authors_zone_and_verifies_in_any(oslo):
    await oslo.call("set_clock", time="2026-10-25 01:00")
    await oslo.call("gateway_outage", gateway="Troll", start="01:30", end="04:00")
    found = await oslo.call("find_passes", hours=5, satellites=["Imager 1-01"])
    text = "Agreed for 2026-10-25 09:00 UTC."
    await oslo.call("create_report", title="Night", results=[found["id"]], text=text)
    html = (await oslo.call("export_report", report="Night"))["text"]
    assert "from 2026-10-25 01:30 CEST to 04:00 CET" in html
    assert html.count(":00 UTC") == html.count(text) == 1
    assert (await Rig().call("verify_report", text=html))["status"] == "identical"
    edited = html.replace(" CET</td>", " CEST</td>", 1)
    assert "table passes, row" in (await Rig().call("verify_report", text=edited))["differences"][0]
