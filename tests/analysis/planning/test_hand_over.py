"""The committed plan as files for providers and calendars, and their lists read back."""

import base64
import csv
import io
import json
import random
import zipfile
from datetime import datetime
from xml.etree import ElementTree

import numpy as np
import pytest

from analysis.planning.test_replanning import drift
from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.core.errors import InputError
from subpoint.core.times import iso
from subpoint.formats.intake import unpack

pytestmark = pytest.mark.native

DAY_S, START_S = 86_400, seconds(START)
SITES = """name,provider,lat,lon,antennas
North,Polar Co,78.2,15.4,2
Cape,Polar Co,-33.9,18.5,1
Cape,AWS,-72.0,2.5,1
"""
FORMATS = ("csv", "xlsx", "aws", "ccsds", "ics")


async def unplanned():
    desk = await Desk.with_fleet(satellites=4, sites={})
    await desk.call("import_gateways", text=SITES)
    return desk


async def commit(desk, hours=24):
    await desk.call("commit_plan", result=(await desk.call("plan_contacts", hours=hours))["id"])


async def committed():
    desk = await unplanned()
    await commit(desk)
    return desk


async def second_morning(desk):
    """Shifts, cancels and adds contacts."""
    drift(desk, 100)
    for gateway in desk.scene.gateways[::2]:
        await desk.call("gateway_outage", gateway=gateway.id, start="+3h", hours=5)
    await commit(desk, 30)


def content(answer):
    return answer["text"].encode() if "text" in answer else base64.b64decode(answer["base64"])


def rows_of(answer):
    return list(csv.DictReader(io.StringIO(answer["text"])))


def slots(contacts, gateway=None):
    return sorted(
        (c.contact_id, c.satellite_id, c.gateway, c.antenna, c.start_s, c.end_s)
        for c in contacts
        if gateway in (None, c.gateway)
    )


class CalendarClient:
    """As RFC 5546 has it: an event is replaced only by one of a higher sequence."""

    def __init__(self):
        self.events = {}

    def receive(self, answer):
        from icalendar import Calendar

        for event in Calendar.from_ical(answer["text"]).walk("VEVENT"):
            held = self.events.get(event["uid"])
            if held is None or event["sequence"] > held["sequence"]:
                self.events[event["uid"]] = event

    def shown(self, after_s=0):
        spans = ((e.start.timestamp(), e.end.timestamp(), e) for e in self.events.values())
        return sorted(
            (start_s, end_s, str(event["location"]))
            for start_s, end_s, event in spans
            if event["status"] != "CANCELLED" and end_s > after_s
        )


def booked(desk, after_s=0):
    names = {each.id: each.name for each in desk.scene.gateways}
    held = desk.scene.plan.booked
    return sorted((c.start_s, c.end_s, names[c.gateway]) for c in held if c.end_s > after_s)


@pytest.mark.parametrize("format", FORMATS)
async def test_every_format_reads_back_to_the_same_bookings(format):
    desk, reader = await committed(), await unplanned()
    only = desk.scene.gateways[2].id if format == "aws" else None

    async def hand_over(**arguments):
        file = await desk.call("export_bookings", format=format, **arguments)
        [opened] = unpack(file["filename"], content(file))
        assert opened.kind == "windows"
        replace = format == "ccsds"
        answer = await reader.call("import_windows", text=opened.text, replace=replace)
        assert answer["rejected"] == []
        assert slots(reader.scene.windows) == slots(desk.scene.plan.contacts, only)
        return file

    await hand_over(time_zone="oslo")
    await second_morning(desk)
    changes = await hand_over(changes_only=format != "ccsds")
    assert format == "ccsds" or all(changes[kind] for kind in ("new", "shifted", "cancelled"))


async def test_a_table_has_local_times_and_the_bill_of_rounded_minutes():
    desk = await committed()
    assert "estimated_price" not in (await desk.call("export_bookings"))["text"]
    gateways = [
        g.replace(price_per_min=10, round_up=True, minimum_min=11) if g.name == "North" else g
        for g in desk.scene.gateways
    ]
    desk.workbench.scene = desk.scene.replace(gateways=gateways)
    file = await desk.call("export_bookings", provider="polar co", time_zone="America/Toronto")
    rows = rows_of(file)
    assert {row["provider"] for row in rows} == {"Polar Co"}
    for row in rows:
        assert row["start_local"].endswith("-04:00")
        assert datetime.fromisoformat(row["start_local"]) == datetime.fromisoformat(row["start"])
    minutes = [-(-int(row["duration_s"]) // 60) for row in rows if row["gateway"] == "North"]
    assert min(minutes) < 11 < max(minutes)
    assert file["bill"] == sum(10 * max(11, each) for each in minutes)
    assert "without prices: Cape" in str(file["warnings"])


async def test_aws_requests_use_its_names_and_its_list_marks_the_plan():
    desk = await committed()
    number = desk.scene.plan.contacts[0].satellite_id
    assert "FILL IN" in str((await desk.call("export_bookings", format="aws"))["warnings"])
    names = [f"{n},,arn:aws:groundstation::1:satellite/{n}" for n in desk.scene.system.fleet.ids]
    table = "\n".join(["satellite,gateway,name", ",Cape,Cape Town 1", *names])
    await desk.call("set_provider_names", provider="aws", text=table)
    await desk.call("set_provider_names", provider="aws", mission_profile="arn:all")
    await desk.call("set_provider_names", provider="aws", satellite=number, mission_profile="arn:1")
    file = await desk.call("export_bookings", format="aws")
    requests = json.loads(file["text"])["ReserveContact"]
    assert file["warnings"] == []
    for each in requests:
        assert each["groundStation"] == "Cape Town 1"
        is_first = each["satelliteArn"].endswith(str(number))
        assert each["missionProfileArn"] == ("arn:1" if is_first else "arn:all")

    statuses = ["COMPLETED", "AWS_FAILED", "FAILED_TO_SCHEDULE", *["SCHEDULED"] * len(requests)]
    reply = [
        each
        | {
            "contactId": f"aws-{n}",
            "contactStatus": statuses[n],
            "tags": each["tags"] if n % 2 else {},
        }
        for n, each in enumerate(requests)
    ]
    answer = await desk.call("import_windows", text=json.dumps({"contactList": reply}))
    assert answer["marked"] == {"flown": 1, "failed": 1, "refused": 1}
    assert {each.kind for each in desk.scene.windows} == {"booked"}
    assert (await desk.call("check_plan"))["summary"]["at_risk"] == 0
    again = json.loads((await desk.call("export_bookings", format="aws"))["text"])
    assert again == {"ReserveContact": [], "CancelContact": []}

    gateway = desk.scene.gateways[2].id
    await desk.call("gateway_outage", gateway=gateway, start=requests[-1]["startTime"], hours=9)
    await commit(desk)
    changes = await desk.call("export_bookings", format="aws", changes_only=True)
    assert {"contactId": reply[-1]["contactId"]} in json.loads(changes["text"])["CancelContact"]
    stale = await desk.call("import_windows", text=json.dumps({"contactList": reply[-1:]}))
    assert "still booked" in stale["warnings"][0]


async def test_a_schedule_has_days_of_the_year_and_restates_its_span():
    desk = await committed()
    await desk.call("gateway_outage", gateway="North", start="+3h", hours=3)
    await commit(desk)
    file = await desk.call("export_bookings", format="ccsds", changes_only=True)
    header, *packages = ElementTree.fromstring(file["text"])

    def time_s(text):
        return datetime.strptime(text, "%Y-%jT%H:%M:%S.%f%z").timestamp()

    from_s, to_s = time_s(header.get("startTime")), time_s(header.get("endTime"))
    starts = sorted(time_s(each.get("beginningOfTrack")) for own in packages for each in own)
    assert starts == [c.start_s for c in desk.scene.plan.contacts if from_s <= c.start_s < to_s]
    assert "cannot cancel" in str(file["warnings"])


async def test_a_provider_whose_gateway_is_gone_still_gets_its_cancellations():
    desk = await committed()
    first = await desk.call("export_bookings", provider="AWS")
    await desk.call("remove_gateway", gateway=desk.scene.gateways[2].id)
    await commit(desk)
    rows = rows_of(await desk.call("export_bookings", provider="AWS", changes_only=True))
    assert [(r["contact_id"], r["gateway"], r["change"]) for r in rows] == [
        (r["contact_id"], "Cape", "cancelled") for r in rows_of(first)
    ]


async def test_the_changes_are_all_that_was_not_handed_over_and_a_repeat_is_the_same_file():
    desk = await committed()
    await desk.call("export_bookings")
    await second_morning(desk)
    await commit(desk, 30)
    both = await desk.call("export_bookings", changes_only=True)
    compared = await desk.call("compare_commits", first=1)
    assert [each["cancelled"] for each in compared["commits"]] == [0, both["cancelled"], 0]
    assert [r["contact_id"] for r in rows_of(both)][:100] == [
        r["contact_id"] for r in compared["changes"]
    ]
    desk.host.now_s += 60
    assert (await desk.call("export_bookings", changes_only=True))["text"] == both["text"]
    await commit(desk, 30)
    assert (await desk.call("export_bookings", changes_only=True))["contacts"] == 0
    assert (await desk.call("export_bookings", again=2))["text"] == both["text"]
    await desk.call("mark_hand_over", hand_over=2)
    assert (await desk.call("export_bookings", changes_only=True))["new"] == both["new"] > 0


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("export_bookings", {"provider": "Viasat"}, "no provider “Viasat”"),
        ("export_bookings", {"time_zone": "Mars/Olympus"}, "no time zone"),
        ("export_bookings", {"since": 7}, "no commit 7"),
        ("export_pointing", {"start": "2030-01-01"}, "No committed contact"),
        ("set_rotator", {"gateway": "North", "azimuth_max_deg": -5}, "above the least"),
        ("set_provider_names", {"provider": "AWS", "gateway": "North", "name": "x"}, "not one of"),
        ("import_windows", {"text": "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1"}, "cut off"),
        ("import_windows", {"text": "<simpleSchedule><scheduledPackage"}, "cut off"),
    ],
)
async def test_bad_input_is_refused_by_its_cause_and_changes_nothing(tool, arguments, cause):
    desk = await committed()
    before = desk.scene
    with pytest.raises(InputError, match=cause):
        await desk.call(tool, **arguments)
    assert desk.scene is before


async def test_a_pass_keeps_its_uid_as_fresh_elements_move_it():
    desk, client = await unplanned(), CalendarClient()
    for _ in range(3):
        passes = await desk.call("find_passes", hours=48)
        client.receive(await desk.call("export_table", result=passes["id"], format="ics"))
        rises = sorted(int(seconds(row["aos"])) for row in await desk.rows(passes, "passes"))
        shown = [start_s for start_s, _, _ in client.shown()]
        # A pass that only grazed the mask may be gone, and a calendar of passes cancels none.
        assert set(rises) <= set(shown) and len(shown) <= len(rises) + 2
        drift(desk, 25)


async def test_the_check_names_what_changed_and_what_is_at_risk():
    desk = await unplanned()
    first = await desk.call("plan_contacts", hours=72, objective="least_cost")
    await desk.call("commit_plan", result=first["id"])
    await desk.call("set_clock", time="2026-07-25 06:00")
    quiet = (await desk.call("check_plan"))["summary"]
    assert (quiet["at_risk"], quiet["needs_at_risk"], quiet["changes_since_commit"]) == (0, 0, [])
    busiest = max(desk.scene.gateways, key=lambda g: len(slots(desk.scene.plan.contacts, g.id)))
    await desk.call("gateway_outage", gateway=busiest.id, start="2026-07-26", hours=24)
    check, impact = await desk.call("check_plan"), await desk.call("outage_impact")
    assert check["summary"]["lost_min"] == impact["summary"]["lost_min"] > 0
    assert "is down" in check["summary"]["changes_since_commit"][0]
    left_s = dict.fromkeys(desk.scene.system.fleet.index_of, 0)
    for each in desk.scene.plan.contacts:
        if each.start_s >= START_S + 2 * DAY_S and each.gateway != busiest.id:
            left_s[each.satellite_id] += each.end_s - each.start_s
    short = {n: round((1200 - s) / 60, 2) for n, s in left_s.items() if s < 1200}
    assert {r["satellite_id"]: r["shortfall_min"] for r in await desk.rows(check, "needs")} == short


async def pointing(desk, **arguments):
    answer = await desk.call("export_pointing", **arguments)
    with zipfile.ZipFile(io.BytesIO(content(answer))) as archive:
        files = {n: rows_of({"text": archive.read(n).decode()}) for n in archive.namelist()}
    return answer, files.pop("index.csv"), files


async def test_a_provider_may_stand_for_its_gateways_in_pointing():
    desk = await committed()
    provider = next(gateway.provider for gateway in desk.scene.gateways if gateway.provider)
    _, by_provider, _ = await pointing(desk, provider=provider)
    assert (await pointing(desk, gateways=[provider]))[1] == by_provider != []


def column(rows, name):
    return np.array([float(row[name]) for row in rows])


async def test_pointing_agrees_with_skyfield():
    from skyfield.api import EarthSatellite, load, wgs84

    desk, scale = await committed(), load.timescale()
    _, index, files = await pointing(desk, frequency_ghz=2.2, step_s=30)
    assert sorted(row["contact_id"] for row in index) == [
        s[0] for s in slots(desk.scene.plan.contacts)
    ]
    for entry in index[::12]:
        rows = files[entry["file"]]
        assert (rows[0]["time_utc"], rows[-1]["time_utc"]) == (entry["start"], entry["end"])
        omm = await desk.call("export_elements", satellites=[entry["satellite_id"]])
        satellite = EarthSatellite.from_omm(scale, json.loads(omm["text"])[0])
        [site] = [
            g
            for g in desk.scene.gateways
            if (g.name, g.provider) == (entry["gateway"], entry["provider"])
        ]
        place = wgs84.latlon(site.lat_deg, site.lon_deg)
        times = scale.from_datetimes([datetime.fromisoformat(row["time_utc"]) for row in rows])
        up, around, far, _, _, rate = (satellite - place).at(times).frame_latlon_and_rates(place)
        assert column(rows, "elevation_deg") == pytest.approx(up.degrees, abs=0.01)
        assert (column(rows, "azimuth_deg") - around.degrees + 180) % 360 == pytest.approx(
            180, abs=0.05
        )
        assert column(rows, "range_km") == pytest.approx(far.km, abs=0.1)
        assert column(rows, "doppler_khz") == pytest.approx(
            -2.2e6 * rate.km_per_s / 299_792.458, abs=0.01
        )


@pytest.mark.parametrize(
    "limits",
    [
        {"azimuth_min_deg": -180, "azimuth_max_deg": 540},
        {"elevation_max_deg": 180},
        {"azimuth_min_deg": -180, "azimuth_max_deg": 180, "azimuth_rate_deg_s": 1.5},
    ],
)
async def test_pointing_keeps_within_the_rotator_and_says_where_that_costs(limits):
    def directions(rows):
        around, up = (np.radians(column(rows, f"{n}_deg")) for n in ("azimuth", "elevation"))
        return np.array([np.cos(up) * np.sin(around), np.cos(up) * np.cos(around), np.sin(up)])

    desk = await committed()
    plain, _, truth = await pointing(desk)
    assert "jumps between 360° and 0°" in str(plain["warnings"])
    await desk.call("set_rotator", gateway="all", **limits)
    answer, index, files = await pointing(desk)
    for entry in index:
        rows = files[entry["file"]]
        azimuth = column(rows, "azimuth_deg")
        assert limits.get("azimuth_min_deg", 0) <= azimuth.min()
        assert azimuth.max() <= limits.get("azimuth_max_deg", 360)
        assert column(rows, "elevation_deg").max() <= limits.get("elevation_max_deg", 90)
        assert np.abs(np.diff(azimuth)).max() <= 5 * limits.get("azimuth_rate_deg_s", 99) + 0.002
        cosines = (directions(rows) * directions(truth[entry["file"]])).sum(axis=0)
        error_deg = np.degrees(np.arccos(min(1, cosines.min())))
        # The stated error is the greatest of every second, and the rows are five apart.
        assert -0.01 <= float(entry["pointing_error_deg"]) - error_deg <= 0.01 + 0.1 * error_deg
        assert error_deg < 0.01 or "azimuth_rate_deg_s" in limits
    assert bool(answer["flipped"]) == ("elevation_max_deg" in limits)
    assert ("swings round" in str(answer["warnings"])) == ("azimuth_rate_deg_s" in limits)


async def test_two_weeks_of_mornings_keep_the_rules_the_needs_and_the_calendar():
    dice, desk, client = random.Random(16), await unplanned(), CalendarClient()
    await desk.call("commit_plan", result=(await desk.plan(hours=72, objective="least_cost"))["id"])
    client.receive(await desk.call("export_bookings", format="ics"))
    for day in range(1, 15):
        await desk.call("set_clock", time=iso(START_S + day * DAY_S + 6 * 3600))
        drift(desk, dice.randint(-40, 40))
        if dice.random() < 0.3:
            await desk.call("reset_scenario")
        if dice.random() < 0.6:
            down = {"start": f"+{dice.randint(1, 40)}h", "hours": dice.randint(1, 12)}
            await desk.call("gateway_outage", gateway=dice.choice(desk.scene.gateways).id, **down)
        late = dice.choice(desk.scene.plan.contacts[-5:]).contact_id
        await desk.call("mark_contact", contact=late, status="refused")
        await desk.call("commit_plan", result=(await desk.plan(hours=66, tolerance_s=30))["id"])
        client.receive(await desk.call("export_bookings", format="ics", changes_only=True))
        week_ago_s = START_S + (day - 6) * DAY_S
        assert client.shown(week_ago_s) == booked(desk, week_ago_s)
        check = (await desk.call("check_plan"))["summary"]
        assert (check["at_risk"], check["needs_at_risk"]) == (0, 0)
        again = (await desk.call("plan_contacts", hours=66))["summary"]
        assert [again[kind] for kind in ("shifted", "cancelled", "new")] == [0, 0, 0]


async def test_the_morning_template_runs_the_cycle():
    desk = await unplanned()
    parameters = {"hours": 12, "provider": "AWS"}
    first = await desk.call("run_workflow", workflow="morning-re-plan", parameters=parameters)
    assert "no file was given" in first["steps"][0]
    await desk.call("set_clock", time="+7h")
    second = await desk.call("run_workflow", workflow="morning-re-plan", parameters=parameters)
    rows = rows_of(second["files"][0])
    assert {(row["change"], row["provider"]) for row in rows} == {("new", "AWS")}
    assert min(row["end"] for row in rows) > "2026-07-24T12"
    assert second["files"][1]["filename"].endswith(".scenario.json")
