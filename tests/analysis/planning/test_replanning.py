"""Tomorrow's plan, outages, resilience and siting."""

import re
from dataclasses import replace
from itertools import combinations

import pytest

from plan_desk import Desk
from plan_rules import seconds
from subpoint.core.errors import InputError
from subpoint.native import host
from subpoint.planning.solvers import formulation
from subpoint.planning.solvers.warm_start import WarmStart


def drift(desk, later_s):
    """As fresh elements would: every satellite runs a little late."""
    (fleet,) = desk.scene.constellations
    rows = fleet.elements.rows.copy()
    rows["epoch_us"] += later_s * 10**6
    desk.workbench.scene = desk.scene.replace(
        constellations=[fleet.replace(elements=replace(fleet.elements, rows=rows))]
    )


async def uids(desk, plan):
    calendar = await desk.call("export_table", result=plan["id"], table="contacts", format="ics")
    return set(re.findall(r"UID:(\S+)", calendar["text"]))


@pytest.mark.parametrize("partial", [False, True])
async def test_a_pass_that_rises_two_seconds_later_is_the_same_contact(partial):
    desk = await Desk.with_fleet(antennas=2)
    given = {"hours": 6, "partial": partial, "setup_s": 10, "tolerance_s": 0}
    first = await desk.plan(**given)
    await desk.call("commit_plan", result=first["id"])
    # The committed plan's own set-up time stands in for the argument.
    again = await desk.call("plan_contacts", hours=6, partial=partial)
    assert again["summary"]["kept"] == len(first["contacts"])
    drift(desk, 2)
    second = await desk.plan(**given)
    assert await uids(desk, first) <= await uids(desk, second)
    assert second["summary"]["cancelled"] == 0 < second["summary"]["shifted"]
    after = {row["contact_id"]: row for row in second["contacts"]}
    for row in first["contacts"]:
        moved = after[row["contact_id"]]
        assert moved["antenna"] == row["antenna"]
        assert abs(moved["from"] - row["from"]) <= 4 and abs(moved["to"] - row["to"]) <= 4


async def test_a_committed_plan_is_saved_and_holds_antennas_against_other_plans():
    desk = await Desk.with_fleet()
    ids = desk.scene.system.fleet.ids.tolist()
    for given in (
        {"satellites": ids[:6]},
        {"satellites": ids[6:]},
        {"start": "2026-07-24T03:07:00Z"},
    ):
        await desk.call("commit_plan", result=(await desk.plan(hours=6, **given))["id"])
    await desk.call("save_scenario", name="Tomorrow")
    later = desk.next_visit()
    await later.call("load_scenario", name="Tomorrow")
    assert later.workbench.scene.hash == desk.scene.hash
    assert (await desk.plan(hours=10))["summary"]["kept"] == len(desk.scene.plan.contacts)


async def test_later_analyses_follow_the_committed_plan_and_its_objective():
    desk = await Desk.with_fleet()
    thrifty = await desk.plan(hours=6, objective="least_cost", daily_need_min=60)
    await desk.call("commit_plan", result=thrifty["id"])
    loads = await desk.rows(await desk.call("gaps_and_use", hours=6), "antennas")
    assert sum(row["contacts"] for row in loads) == len(thrifty["contacts"])
    impact = (await desk.plan("outage_impact", hours=6, gateway="South"))["summary"]
    assert impact["baseline_min"] == thrifty["summary"]["contact_min"]
    assert impact["kept"] == sum(row["gateway"] != "South" for row in thrifty["contacts"])


async def test_contacts_of_a_removed_gateway_are_listed_as_cancelled():
    desk = await Desk.with_fleet(antennas=2)
    first = await desk.plan(hours=6)
    await desk.call("commit_plan", result=first["id"])
    await desk.call("remove_gateway", gateway="North")
    changes = await desk.rows(await desk.plan(hours=6), "changes")
    cancelled = {row["contact_id"] for row in changes if row["change"] == "cancelled"}
    assert cancelled == {
        row["contact_id"] for row in first["contacts"] if row["gateway"] == "North"
    }
    assert any(row["change"] == "new" and row["gateway"] == "Near" for row in changes)


@pytest.mark.parametrize("most_options", [30_000, 0])
@pytest.mark.parametrize(
    "given", [{}, {"replan": "keep"}, {"partial": True}, {"objective": "data_volume"}]
)
async def test_replanning_wins_back_and_leaves_the_past_alone(given, most_options, monkeypatch):
    monkeypatch.setattr(formulation, "MOST_OPTIONS", most_options)
    desk = await Desk.with_fleet(antennas=2)
    await desk.call("set_gateway_terms", gateway="all", price_per_min=3)
    baseline = (await desk.plan(hours=10, **given))["contacts"]
    await desk.call("gateway_outage", gateway="North", start="02:00", end="08:00")
    found = await desk.plan("outage_impact", hours=10, **given)
    summary, (down_from, down_to) = found["summary"], desk.scene.mutations[0].interval
    lost_s = 0
    for row in (each for each in baseline if each["gateway"] == "North"):
        left_s = max(min(row["to"], down_from) - row["from"], row["to"] - max(row["from"], down_to))
        lost_s += row["duration_s"] - (left_s if left_s >= 60 else 0)
    assert summary["lost_min"] == pytest.approx(lost_s / 60, abs=0.06)
    assert summary["lost_value"] == pytest.approx(lost_s / 60 * 3, abs=0.01)
    assert summary["unchanged_min"] < summary["replanned_min"] <= summary["baseline_min"]

    def past(rows):
        return [
            (r["contact_id"], r["start"], r["antenna"]) for r in rows if r["from"] < down_from - 60
        ]

    assert past(found["contacts"]) == past(baseline)
    changes = await desk.rows(found, "changes")
    assert not [row for row in changes if row["gateway"] == "South"]
    assert all(seconds(row["start"]) >= down_from for row in changes if row["change"] == "new")


def with_full_antennas(rig):
    """Leave the starter one antenna a site and no transmit limits, so that plans are exact."""
    scene = rig.workbench.scene
    rig.workbench.scene = scene.replace(
        gateways=[each.replace(antennas=1) for each in scene.gateways],
        constellations=[each.replace(profile={}) for each in scene.constellations],
    )


async def test_by_default_no_contact_is_given_up_for_a_trifle(rig):
    await rig.call("set_clock", time="2026-07-24")
    await rig.call("new_scene", preset="starter")
    with_full_antennas(rig)
    outage = {"gateway": "Fairbanks", "down_from": "+2h", "down_until": "+8h", "hours": 12}
    keep, sparing, best = [
        (await rig.call("outage_impact", **outage, replan=replan))["summary"]
        for replan in ("keep", None, "best")
    ]
    spared = sparing["kept"] - best["kept"]
    assert spared > 0
    assert best["replanned_min"] - sparing["replanned_min"] <= spared * 15 / 60 + 0.1
    given_up = keep["kept"] - sparing["kept"]
    assert sparing["replanned_min"] - keep["replanned_min"] >= given_up * 15 / 60 - 0.1


async def test_an_outage_can_be_given_outright_and_must_make_sense():
    desk = await Desk.with_fleet()
    with pytest.raises(InputError, match="no outage"):
        await desk.call("outage_impact")
    with pytest.raises(InputError, match="must come after the start"):
        await desk.call("outage_impact", gateway="North", down_from="+3h", down_until="+2h")
    outright = await desk.call("outage_impact", gateway="North", down_from="+2h", hours=6)
    await desk.call("gateway_outage", gateway="North", start="+2h")
    assert (await desk.call("outage_impact", hours=6))["digest"] == outright["digest"]


async def test_resilience_agrees_with_planning_afresh_without_each_gateway():
    desk = await Desk.with_fleet()
    ranked = await desk.rows(await desk.call("resilience", hours=6), "gateways")
    whole = (await desk.plan(hours=6))["summary"]["objective_value"]
    for row in ranked:
        others = [each["gateway"] for each in ranked if each is not row]
        without = (await desk.plan(hours=6, gateways=others))["summary"]["objective_value"]
        assert row["still_lost_min"] == pytest.approx(whole - without, abs=0.06)
        assert 0 <= row["still_lost_min"] <= row["lost_min"]
    harms = [row["still_lost_min"] for row in ranked]
    assert harms == sorted(harms, reverse=True) and len(harms) == 3


async def test_resilience_starts_each_replan_from_the_first_basis_and_finds_the_same(monkeypatch):
    desk, solve, is_warm = await Desk.with_fleet(24, 3, antennas=2), host.solve, []

    async def watched(program):
        is_warm.append(program.basis is not None)
        return await solve(program)

    monkeypatch.setattr(host, "solve", watched)
    warm = await desk.call("resilience", hours=6)
    assert sum(is_warm) == 3 and not is_warm[0]
    monkeypatch.setattr(WarmStart, "basis_for", lambda *_: None)
    assert (await desk.call("resilience", hours=6))["digest"] == warm["digest"]


async def test_siting_counts_gain_after_scheduling_and_finds_the_best_pair():
    candidates = {
        "Twin": (-72.1, 2.6),
        "Ross": (-77.8, 166.7),
        "Cape": (-34, 18),
        "Inuvik": (68.3, -133.5),
    }
    text = "name,lat,lon\n" + "".join(f"{name},{a},{b}\n" for name, (a, b) in candidates.items())
    desk = await Desk.with_fleet(6, 2)
    before = desk.scene.hash
    found = await desk.call("site_gateways", text=text, count=2, hours=6)
    assert desk.scene.hash == before
    await desk.call("import_gateways", text=text, baseline=False)
    values = {}
    for pair in [(), *combinations(candidates, 2)]:
        plan = await desk.plan(hours=6, gateways=["North", "Near", "South", *pair])
        values[pair] = plan["summary"]["objective_value"]
    assert found["summary"]["gain"] == pytest.approx(max(values.values()) - values[()], abs=0.06)
    assert "Twin" not in found["summary"]["chosen"]
    assert (await desk.call("site_gateways", count=2, hours=6))["digest"] == found["digest"]


async def test_a_report_of_every_planning_analysis_verifies():
    desk = await Desk.with_fleet(6, 2)
    await desk.call("commit_plan", result=(await desk.plan(hours=4))["id"])
    await desk.call("add_gateway", name="Ross", lat_deg=-77.8, lon_deg=166.7)
    await desk.call("gateway_outage", gateway="North", start="+1h")
    tools = (
        "plan_contacts",
        "outage_impact",
        "resilience",
        "site_gateways",
        "data_delivery",
        "gaps_and_use",
    )
    await desk.call("set_satellite_profile", satellites="Fleet", generation_mbps=1, storage_gb=32)
    results = [(await desk.call(tool, hours=4))["id"] for tool in tools]
    report = await desk.call("create_report", title="Plans", results=results)
    exported = await desk.call("export_report", report=report["id"], format="html")
    assert (await Desk().call("verify_report", text=exported["text"]))["status"] == "identical"


@pytest.mark.native
async def test_a_baseline_not_proved_best_casts_doubt_on_what_is_won_back(rig, shared_data):
    async def doubts(**arguments):
        outage = {"gateway": "Svalbard", "down_until": "+2h", "hours": 24}
        warnings = (await rig.call("outage_impact", **outage, **arguments))["warnings"]
        return any("not proved best" in each for each in warnings)

    with_full_antennas(rig)
    assert (await rig.call("plan_contacts"))["summary"]["gap_percent"] == 0
    assert not await doubts()
    await rig.call("new_scene")
    planet = (shared_data / "elements/planet-2026-07-24.tle").read_text()
    await rig.call("import_elements", text=planet, constellation="Planet")
    await rig.call("import_gateways", text=(shared_data / "gateways/ksat.geojson").read_text())
    assert (await rig.call("plan_contacts"))["summary"]["gap_percent"] > 0
    assert await doubts()
    assert not await doubts(replan="keep")
