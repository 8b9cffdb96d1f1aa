"""The operations record: it lasts, knows the time, and is not overwritten by a second person."""

import json

import pytest

from bookings.desks import DAY_S, HOUR_S, START_S, coming, commit, committed, rows_of, tab
from library.release import with_the_released_store
from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.bookings import archive
from subpoint.core.errors import DivergedError, InputError, StorageFullError
from subpoint.core.times import iso
from subpoint.library.store import MemoryStore

pytestmark = pytest.mark.native


async def test_every_change_is_saved_and_a_new_visit_takes_it_up_only_when_asked():
    desk = await committed()
    await desk.call(
        "mark_contact", contact=coming(desk)[0].contact_id, status="refused", reason="Busy"
    )
    await desk.call("export_bookings")
    await desk.call("gateway_outage", gateway="South", start="+30h", hours=2, baseline=True)
    desk.host.now_s += 5 * HOUR_S
    visit = await tab(desk)
    assert visit.scene.plan is None
    resumed = await visit.call("resume_operations")
    assert (resumed["name"], resumed["time"]) == ("Operations", iso(desk.host.now_s))
    assert visit.scene == desk.scene
    assert [e["kind"] for e in resumed["since_your_last_shift"]] == [
        "commit",
        "mark",
        "hand-over",
        "outage",
    ]
    assert (await visit.call("load_scenario", name="Operations"))["time"] == START
    await visit.call("new_scene", preset="starter")
    assert (await commit(visit, hours=1))["scenario"] == "Operations (2)"


async def test_a_commit_that_cannot_be_saved_is_not_made(monkeypatch):
    desk = await committed()
    plan, before = await desk.call("plan_contacts", hours=60), (desk.scene, desk.workbench.record)

    async def full(*_):
        raise StorageFullError("The storage is full.")

    monkeypatch.setattr(desk.store, "commit", full)
    for tool, arguments in (("commit_plan", {"result": plan["id"]}), ("export_bookings", {})):
        with pytest.raises(StorageFullError, match="Nothing was changed"):
            await desk.call(tool, **arguments)
    assert (desk.scene, desk.workbench.record) == before


async def test_undoing_a_commit_is_saved_and_takes_back_no_hand_over():
    desk = await committed(24)
    first = desk.scene
    await commit(desk, hours=48)
    handed = await desk.call("export_bookings")
    await desk.call("undo")
    visit = await tab(desk)
    owed = (await visit.call("resume_operations"))["owed"]
    assert visit.scene == first
    assert owed == {"KSAT": {"cancelled": handed["contacts"] - len(first.plan.contacts)}}


async def test_on_a_stale_clock_nothing_is_booked_moved_or_cancelled_before_the_present():
    desk = await committed()
    await desk.call("export_bookings")
    await desk.call("gateway_outage", gateway="North")
    proposal = await desk.call("plan_contacts", hours=48)
    desk.host.now_s += 10 * HOUR_S
    past = [c for c in desk.scene.plan.contacts if c.start_s < desk.host.now_s]
    answer = await desk.call("commit_plan", result=proposal["id"])
    assert answer["left_out"] > 0 < answer["cancelled"] and "Left out" in answer["message"]
    assert [c for c in desk.scene.plan.contacts if c.start_s < desk.host.now_s] == past
    for changes_only in (True, False):
        rows = rows_of(await desk.call("export_bookings", changes_only=changes_only))
        assert min(seconds(row["start"]) for row in rows) >= desk.host.now_s
    again = await desk.call("plan_contacts", hours=12)
    assert again["provenance"]["resolved"]["start"] == iso(desk.host.now_s)
    morning = await desk.call("run_workflow", workflow="morning-re-plan", parameters={"hours": 48})
    assert min(seconds(row["start"]) for row in rows_of(morning["files"][0])) >= desk.host.now_s
    assert desk.scene.plan.end_s == desk.host.now_s + 48 * HOUR_S
    assert (await (await tab(desk)).call("resume_operations"))["commit"] == 3


async def test_a_change_that_has_entered_the_notice_period_is_left_out():
    desk = await committed(24)
    await desk.call("set_provider_terms", provider="KSAT", notice_s="23h")
    proposal = await desk.call("plan_contacts", hours=48)
    desk.host.now_s += 6 * HOUR_S
    await desk.call("commit_plan", result=proposal["id"])
    new_s = [c.start_s for c in desk.scene.plan.contacts if c.commit == 2]
    assert desk.host.now_s + 23 * HOUR_S <= min(new_s) < desk.host.now_s + 25 * HOUR_S


async def test_a_plan_wholly_in_the_past_follows_the_clock():
    desk = await Desk.with_fleet(satellites=4)
    desk.host.now_s += 100 * DAY_S
    answer = await commit(desk, hours=24)
    assert (await desk.call("export_bookings"))["contacts"] == answer["committed"] > 0
    visit = await tab(desk)
    assert (await visit.call("resume_operations"))["time"] == START
    assert (await visit.call("plan_contacts", hours=24))["summary"]["kept"] == answer["committed"]


async def test_a_real_outage_survives_a_reset_and_falls_silent_once_it_is_past():
    desk = await committed()
    await desk.call("gateway_outage", gateway="North", start="+2h", hours=6, baseline=True)
    await desk.call("reset_scenario")
    assert (await desk.call("outage_impact"))["summary"]["lost_min"] > 0
    passes = await desk.call("find_passes", hours=12)
    assert (passes["inputs"]["what_ifs"], len(passes["inputs"]["real_outages"])) == ([], 1)
    report = await desk.call("create_report", title="Down", results=[passes["id"]])
    html = (await desk.call("export_report", report=report["id"]))["text"]
    assert "North is down" in html
    assert (await desk.call("verify_report", text=html))["status"] == "identical"
    desk.host.now_s += 9 * HOUR_S
    await desk.call("resume_operations")
    for tool in ("find_passes", "check_plan", "list_scenario", "describe_scene", "export_bookings"):
        assert "is down" not in json.dumps(await desk.call(tool))


async def test_a_second_tab_is_stopped_and_can_plan_on_top_of_the_first():
    desk = await committed(24)
    ada, bo = await tab(desk, "Days"), await tab(desk, "Nights")
    for operator in (ada, bo):
        await operator.call("resume_operations")
    second = await commit(ada, "Added a day.", hours=48)
    await bo.call("gateway_outage", gateway="South")
    with pytest.raises(DivergedError, match=r"by Days: Commit 2.*Added a day") as stop:
        await commit(bo, hours=24)
    with pytest.raises(DivergedError):
        await bo.call("save_scenario", name="Operations")
    offer = stop.value.offers[0]
    third = await bo.call(
        "commit_plan", result=(await bo.call(offer.tool, **offer.arguments))["id"]
    )
    assert (third["commit"], third["parent"]) == (3, second["hash"])
    assert {c.gateway for c in bo.scene.plan.contacts} == {"north", "near"}
    assert bo.scene.plan.end_s == START_S + 2 * DAY_S
    desk.host.now_s += HOUR_S
    shift = (await (await tab(desk, "Days")).call("resume_operations"))["since_your_last_shift"]
    assert [(event["author"], event["kind"]) for event in shift] == [("Nights", "commit")]


async def test_a_file_that_went_another_way_is_stopped_and_both_sides_hand_overs_are_kept():
    ada = await committed(24)
    await ada.call("export_bookings")
    older = (await ada.call("export_scenario"))["text"]
    bo = await tab(ada, "Nights", MemoryStore())
    await bo.call("import_scenario", text=older, load=True)
    await commit(bo, hours=30)
    await commit(ada, hours=48)
    sent = await ada.call("export_bookings", changes_only=True)
    failed = coming(ada)[0].contact_id
    await ada.call("mark_contact", contact=failed, status="refused")
    text = (await bo.call("export_scenario"))["text"]
    for file in (text, older):
        with pytest.raises(DivergedError, match="Hand-over 2"):
            await ada.call("import_scenario", text=file)
    await ada.call("import_scenario", text=text, if_diverged="replan")
    assert [c.contact_id for c in ada.scene.plan.contacts if c.is_lost] == [failed]
    await commit(ada, hours=48)
    assert (await ada.call("export_bookings", changes_only=True))["new"] < sent["new"] / 4
    taken = await bo.call("import_scenario", text=(await ada.call("export_scenario"))["text"])
    assert (taken["name"], (await bo.call("list_scenarios"))["count"]) == ("Operations", 1)


class SharedFolder:
    def __init__(self, text):
        self.text = text

    async def read(self, record_id):
        return self.text

    async def write(self, record_id, text):
        self.text = text


async def test_a_shared_file_is_read_on_resume_and_written_on_commit():
    ada = await committed(24)
    ada.host.shared_files = SharedFolder((await ada.call("export_scenario"))["text"])
    bo = await tab(ada, "Nights", MemoryStore())
    await bo.call("import_scenario", text=ada.host.shared_files.text, load=True)
    await commit(bo, hours=48)
    with pytest.raises(DivergedError, match="shared file"):
        await commit(ada, hours=30)
    assert (await ada.call("resume_operations"))["commit"] == 2
    await commit(ada, hours=60)
    assert (await bo.call("resume_operations"))["commit"] == 3


async def test_old_contacts_stay_in_the_record_at_their_prices_and_can_still_be_marked():
    desk = await committed(6)
    first = desk.scene.plan.contacts
    second = await commit(desk, hours=9)
    compared = await desk.call("compare_commits")
    for _ in range(3):
        desk.host.now_s += 140 * DAY_S
        await desk.call("resume_operations")
        await desk.call("set_provider_terms", provider="KSAT", price_per_min=99)
        await commit(desk, hours=3)
    await desk.call("mark_contact", contact=first[0].contact_id, status="failed", reason="Icing")
    visit = await tab(desk, store=MemoryStore())
    await visit.call("restore_library", text=(await desk.call("backup_library"))["text"])
    await visit.call("empty_trash")
    await visit.call("resume_operations")
    later = await visit.call("compare_commits", first=1, second=2)
    assert (later["kept"], later["changes"]) == (compared["kept"], compared["changes"])
    july = await visit.call("export_statement", month="July 2026", provider="ksat")
    rows = rows_of(july)
    assert len(rows) == second["committed"]
    assert [(r["outcome"], r["price"]) for r in rows if r["reason"] == "Icing"] == [
        ("failed", "0.0")
    ]
    flown_s = sum(int(row["duration_s"]) for row in rows if row["outcome"] == "flown")
    assert july["total"] == pytest.approx(10 * flown_s / 60, abs=0.01)
    [site] = [site for site in july["sites"] if site["failed"]]
    assert site["success_percent"] == round(100 * site["flown"] / (site["flown"] + 1), 1)
    with pytest.raises(InputError, match="no month"):
        await visit.call("export_statement", month="2026-13")


async def test_automatic_versions_are_thinned_and_the_operators_own_are_kept():
    desk = await committed(3)
    own = await desk.call("save_scenario", name="Operations")
    for number in range(80):
        await desk.call(
            "mark_contact", contact=coming(desk)[0].contact_id, status="flown", reason=str(number)
        )
    assert len(await desk.store.keys("scene/")) < 60 > len(await desk.store.keys("record/"))
    assert (await desk.call("save_scenario", name="Operations"))["version"] == 83
    assert (await desk.call("load_scenario", name="Operations", version=2))["scene_hash"] == own[
        "scene_hash"
    ]


@pytest.mark.parametrize("before_midnight_s", [0, 60, -HOUR_S])
async def test_failures_at_the_days_boundary_show_and_are_made_up_the_next_day(before_midnight_s):
    desk = await committed(72, objective="least_cost")
    desk.host.now_s += DAY_S - before_midnight_s
    failed = [c for c in desk.scene.plan.contacts if c.end_s < START_S + DAY_S - 60][:6]
    for contact in failed:
        await desk.call("mark_contact", contact=contact.contact_id, status="failed")
    check = await desk.call("check_plan")
    assert "Nothing is at risk" not in check["message"] and check["summary"]["shortfall_min"] > 0
    await commit(desk, hours=(START_S + 3 * DAY_S - desk.host.now_s) / HOUR_S)
    for number in desk.scene.system.fleet.ids:
        own = [c for c in desk.scene.plan.booked if c.satellite_id == number]
        assert sum(c.end_s - c.start_s for c in own if c.start_s < START_S + 2 * DAY_S) >= 2400
    assert (await commit(desk, hours=(START_S + 3 * DAY_S - desk.host.now_s) / HOUR_S))["new"] == 0


@pytest.mark.parametrize("edge", ["start", "end"])
async def test_a_confirmed_contact_across_an_edge_of_the_window_is_left_whole(edge):
    desk = await committed(12)
    await desk.call("import_windows", text=(await desk.call("export_bookings"))["text"])
    middle_s = sum(coming(desk, 4 * HOUR_S)[0].span_s) // 2
    window_s = (middle_s, START_S + 12 * HOUR_S) if edge == "start" else (START_S, middle_s)
    desk.host.now_s = window_s[0]
    answer = await commit(desk, hours=(window_s[1] - window_s[0]) / HOUR_S)
    assert [answer[kind] for kind in ("new", "shifted", "cancelled")] == [0, 0, 0]


async def test_a_workflow_that_only_hands_over_says_that_it_is_kept():
    desk = await committed(6)
    await desk.call("save_workflow", name="Send", steps=[{"tool": "export_bookings"}])
    assert (await desk.call("run_workflow", workflow="Send"))["kept"]


async def test_a_plan_that_has_ended_keeps_its_subjects():
    desk = await Desk.with_fleet(satellites=4)
    ids = desk.scene.system.fleet.ids.tolist()[:1]
    await commit(desk, hours=6, satellites=ids)
    desk.host.now_s += 2 * DAY_S
    await desk.call("resume_operations")
    await desk.call("run_workflow", workflow="morning-re-plan", parameters={"hours": 24})
    assert {contact.satellite_id for contact in coming(desk)} == set(ids)


async def test_a_plan_of_the_first_release_is_checked_within_its_own_scope():
    rig = await with_the_released_store("1.0")
    await rig.call("load_scenario", name="Committed")
    plan = rig.workbench.scene.plan
    number = plan.contacts[0].satellite_id
    own = [contact for contact in plan.contacts if contact.satellite_id == number]
    rig.workbench.scene = rig.workbench.scene.replace(plan=plan.replace(contacts=own))
    check = await rig.call("check_plan", daily_need_min=5)
    assert (check["summary"]["needs_at_risk"], check["summary"]["satellites"]) == (0, [str(number)])


def test_open_volumes_are_bounded_by_their_size_and_not_their_number(monkeypatch):
    pasts = [archive.Past(satellites={number: "A name"}) for number in range(100, 140)]
    volumes = [archive._packed(past, "") for past in pasts]
    first = [archive.opened(volume) for volume in volumes]
    assert archive.opened(volumes[0]) is first[0]
    monkeypatch.setattr(archive, "_MOST_OPEN_BYTES", 100)
    assert archive.opened(volumes[-1]) is first[-1]
    assert archive.opened(volumes[1]) is not first[1]
    assert archive.opened(volumes[1]) == pasts[1]
