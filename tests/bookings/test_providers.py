"""What passes between a plan and its providers: their limits, their files and the bill."""

import base64
import io
import json
from xml.etree import ElementTree

import openpyxl
import pytest

from bookings.desks import HOUR_S, START_S, coming, commit, committed
from plan_desk import Desk

pytestmark = pytest.mark.native


async def test_a_statement_counts_the_committed_minutes():
    desk = await committed(6)
    await desk.call("set_provider_terms", provider="KSAT", committed_min_per_month=5000)
    statement = await desk.call("export_statement", format="xlsx")
    used_min = sum(c.end_s - c.start_s for c in desk.scene.plan.contacts) / 60
    assert statement["commitments"][0]["used_min"] == pytest.approx(used_min, abs=0.01)
    assert statement["total"] == pytest.approx(50_000, abs=0.02)


@pytest.mark.parametrize("outage", [{"gateway": "North"}, {"satellites": ["Fleet 1-01"]}])
async def test_the_plan_the_hand_over_and_the_statement_have_one_bill(outage):
    desk = await committed(24, objective="least_cost")
    await desk.call("export_bookings")
    before = (await desk.call("export_statement"))["total"]
    await desk.call(
        "gateway_outage" if "gateway" in outage else "satellite_outage",
        start="+1h",
        hours=12,
        **outage,
    )
    impact = await desk.call("outage_impact")
    await desk.call("commit_plan", result=impact["id"])
    await desk.call("reset_scenario")
    file = await desk.call("export_bookings", changes_only=True)
    after = await desk.call("export_statement")
    assert file["cancelled"] > 0 and bool(after["fees"]) == ("satellites" in outage)
    assert file["bill"] == pytest.approx(impact["summary"]["extra_cost"], abs=0.02)
    assert file["bill"] == pytest.approx(after["total"] - before, abs=0.02)


async def test_a_failed_contact_is_cancelled_once_in_a_calendar_and_with_aws_if_it_is_to_come():
    desk = await committed(12, "AWS")
    for format in ("aws", "ics"):
        await desk.call("export_bookings", format=format)
    past, future = coming(desk)[0], coming(desk, 6 * HOUR_S)[0]
    desk.host.now_s += 4 * HOUR_S
    for contact in (past, future):
        await desk.call("mark_contact", contact=contact.contact_id, status="failed")
    requests = json.loads(
        (await desk.call("export_bookings", format="aws", changes_only=True))["text"]
    )
    [cancellation] = requests["CancelContact"]
    assert cancellation["contactId"].endswith(future.contact_id)
    assert (await desk.call("export_bookings", format="ics", changes_only=True))["cancelled"] == 2
    await commit(desk, hours=8)
    assert (
        "CANCELLED"
        not in (await desk.call("export_bookings", format="ics", changes_only=True))["text"]
    )


@pytest.mark.parametrize("objective", ["contact_time", "least_cost", "worst_gap", "data_volume"])
@pytest.mark.parametrize("partial", [False, True])
async def test_a_plan_obeys_a_providers_limits(objective, partial):
    desk = await Desk.with_fleet(satellites=4, altitude_km=3000)
    for name in ("North", "Near"):
        await desk.call("edit_gateway", gateway=name, provider="AWS")
    await desk.call(
        "set_provider_terms",
        provider="AWS",
        price_per_min=1,
        max_ahead_s="30h",
        max_contacts=7,
        max_booked_min=100,
    )
    plan = await desk.plan(hours=48, objective=objective, partial=partial, daily_need_min=600)
    own = [row for row in plan["contacts"] if row["gateway"] != "South"]
    assert 4 < len(own) <= 7 and sum(row["duration_s"] for row in own) <= 6000
    assert (
        max(row["duration_s"] for row in own)
        <= 1200
        < max(r["duration_s"] for r in plan["contacts"])
    )
    assert max(row["to"] for row in own) <= START_S + 30 * HOUR_S
    assert "AWS books at most 7 contacts and 100 minutes" in str(plan["warnings"])
    if objective in ("contact_time", "data_volume"):
        assert plan["summary"]["objective_value"] <= plan["summary"]["bound"]


async def test_a_schedule_has_the_standards_bands_and_the_providers_names_for_antennas():
    desk = await Desk.with_fleet(satellites=2, antennas=2, sites={"MLG": (-35.8, -69.4)})
    activity = (
        '<scheduledPackage user="{}"><scheduledActivity scheduledActivityId="{}" siteRef="MLG" '
        'activityStatus="{}" apertureRef="{}" beginningOfTrack="2026-205T00:00:00.000Z" '
        'endOfTrack="2026-206T00:00:00.000Z"/></scheduledPackage>'
    )
    packages = activity.format("UNALLOCATED", "a", "AVAILABLE", "DSS-24")
    packages += activity.format("GAIA", "b", "COMMITTED", "MLG")
    answer = await desk.call("import_windows", text=f"<simpleSchedule>{packages}</simpleSchedule>")
    assert answer["rejected"] == []
    assert {(w.kind, w.antenna) for w in desk.scene.windows} == {("offered", 1), ("busy", 2)}
    await commit(desk, hours=24)
    root = ElementTree.fromstring((await desk.call("export_bookings", format="ccsds"))["text"])
    names = {(node.get("apertureRef"), node.get("frequencyBand")) for node in root.iter()}
    assert names == {(None, None), ("DSS-24", None), (None, "X-NE")}


async def test_changes_that_went_in_another_kind_of_file_are_not_sent_twice_unwarned():
    desk = await committed(hours=12, provider="AWS")
    first = await desk.call("export_bookings", format="aws", changes_only=True)
    second = await desk.call("export_bookings", format="csv", changes_only=True)
    assert "another kind" not in str(first.get("warnings"))
    assert f"another kind already had {second['new']} of these" in str(second["warnings"])


async def test_a_workbook_estimates_the_bill_for_each_gateway():
    desk = await committed(3)
    file = await desk.call("export_bookings", format="xlsx")
    book = openpyxl.load_workbook(io.BytesIO(base64.b64decode(file["base64"])))
    header, *rows, total = book["Estimate"].values
    assert header == ("provider", "gateway", "contacts", "minutes", "estimate")
    assert [row[:2] for row in rows] == [("KSAT", name) for name in ("Near", "North", "South")]
    booked = desk.scene.plan.booked
    assert sum(row[2] for row in rows) == len(booked) == book["Bookings"].max_row - 1
    minutes = sum(contact.end_s - contact.start_s for contact in booked) / 60
    assert sum(row[3] for row in rows) == pytest.approx(minutes, abs=0.15)
    assert sum(row[4] for row in rows) == pytest.approx(10 * minutes, abs=0.1)
    assert total == ("Total", None, None, None, file["bill"])
    assert file["bill"] == pytest.approx(10 * minutes, abs=0.1)
