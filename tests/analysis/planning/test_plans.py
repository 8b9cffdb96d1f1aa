"""Plans keep to the rules, the what-ifs and the windows, and say what they leave out."""

import random
from collections import Counter

import pytest

from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.core import kernels
from subpoint.core.errors import InputError
from subpoint.planning.solvers import formulation, least_cost

OBJECTIVES = ("contact_time", "data_volume", "least_cost", "worst_gap")


async def test_the_validator_catches_each_kind_of_fault():
    desk = await Desk.with_fleet()
    contacts, rules = (await desk.plan(hours=3))["contacts"], await desk.rules(hours=3)
    first = contacts[0]

    def faults(*rows):
        return {fault for fault, _ in rules.faults(list(rows))}

    assert faults(first | {"to": first["to"] + 2}) == {"out of view"}
    assert faults(first | {"to": first["from"] + 59}) == {"too short"}
    assert faults(first | {"antenna": 2}) == {"no such antenna"}
    assert faults(first | {"rate_mbps": 101}) == {"wrong band or rate"}
    assert faults(first, first) == {
        "satellite used twice",
        "antenna used twice",
        "two contacts share an id",
    }
    halves = (
        first | {"to": first["from"] + 60},
        first | {"from": first["from"] + 149, "contact_id": "b"},
    )
    assert "antenna used twice" in faults(*halves)


async def crowded_desk(seed):
    dice = random.Random(seed)
    desk = await Desk.with_fleet(24, 4, antennas=2, phasing=1)
    ids = desk.scene.system.fleet.ids.tolist()
    await desk.call("set_gateway_terms", gateway="North", bands=["X 200", "S"], setup_s=120)
    await desk.call("set_gateway_terms", gateway="South", bands=["S"], price_per_pass=15)
    await desk.call(
        "set_satellite_profile", satellites=ids[:8], radios=["X 150 6", "S 1"], priority=3
    )
    await desk.call(
        "set_satellite_profile",
        satellites=ids[8:12],
        radios=["X 300"],
        generation_mbps=9,
        storage_gb=4,
    )
    first = (await desk.plan(hours=4))["contacts"]
    locked, barred, booked = dice.sample([row for row in first if row["gateway"] == "North"], 3)
    for tool, row in (("lock_contact", locked), ("bar_contact", barred)):
        await desk.call(
            tool, satellite=row["satellite_id"], **{k: row[k] for k in ("gateway", "start", "end")}
        )
    await desk.call(
        "import_windows",
        text="gateway,antenna,satellite,start,end,kind\n"
        "Near,1,,2026-07-24 00:30,2026-07-24 01:10,busy\n"
        "South,,,2026-07-24 00:00,2026-07-24 01:00,offered\n"
        "South,2,,2026-07-24 02:00,2026-07-24 03:30,offered\n"
        f"North,,{booked['satellite_id']},{booked['start']},{booked['end']},booked\n",
    )
    await desk.call("antenna_outage", gateway="Near", antenna=2, start="01:00", end="02:05")
    await desk.call("gateway_outage", gateway="Near", start="03:00", end="03:20")
    spare = next(n for n in ids if n not in (locked["satellite_id"], booked["satellite_id"]))
    await desk.call("satellite_outage", satellites=spare, start="00:45")
    await desk.call("reduce_capacity", gateway="North", rate_percent=40, start="01:00", end="02:00")
    return desk, [locked, booked]


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("most_options", [30_000, 0])
async def test_every_rule_at_once_holds_for_the_solver_and_the_heuristics(
    objective, most_options, monkeypatch
):
    desk, held = await crowded_desk(OBJECTIVES.index(objective))
    monkeypatch.setattr(formulation, "MOST_OPTIONS", most_options)
    for partial in (False, True):
        found = await desk.plan(hours=4, objective=objective, partial=partial, daily_need_min=120)
        fixed = [
            (r["satellite_id"], r["start"], r["end"])
            for r in found["contacts"]
            if r["status"] != "planned"
        ]
        assert sorted(fixed) == sorted((r["satellite_id"], r["start"], r["end"]) for r in held)
        assert len(found["contacts"]) > 20


@pytest.mark.skipif(not kernels.HAS_KERNELS, reason="only the page has kernels")
async def test_the_kernel_schedules_intervals_as_python_does(monkeypatch):
    monkeypatch.setattr(formulation, "MOST_OPTIONS", 0)
    desk = await Desk.with_fleet(satellites=24, antennas=2)
    compiled = await desk.call("plan_contacts", hours=4)
    monkeypatch.setattr(kernels, "HAS_KERNELS", False)
    expected = await desk.call("plan_contacts", hours=4)
    assert (compiled["digest"], compiled["summary"]) == (expected["digest"], expected["summary"])


async def test_where_cheap_antennas_are_crowded_mixing_covers_finds_a_cheaper_plan(monkeypatch):
    desk = await Desk.with_fleet(satellites=36, planes=4)
    await desk.call("edit_gateway", gateway="Near", antennas=2)
    for gateway, price in (("North", 10), ("Near", 15), ("South", 22)):
        await desk.call("set_gateway_terms", gateway=gateway, price_per_min=price, round_up=True)
    asked = {"hours": 8, "objective": "least_cost", "daily_need_min": 70}
    mixed = (await desk.plan(**asked))["summary"]
    monkeypatch.setattr(least_cost, "_FAR", 1)
    plain = (await desk.plan(**asked))["summary"]
    assert plain["bound"] <= mixed["bound"] < mixed["objective_value"] < plain["objective_value"]


@pytest.mark.native
async def test_real_fleet_is_proved_best_and_parts_only_add(shared_data):
    desk = Desk()
    await desk.call("new_scene")
    await desk.call(
        "import_elements", text=(shared_data / "elements/planet-2026-07-24.tle").read_text()
    )
    await desk.call("import_gateways", text=(shared_data / "gateways/aws.geojson").read_text())
    limited = await desk.plan(start=START, as_of=START)
    assert len(limited["contacts"]) <= 100
    assert 950 < limited["summary"]["contact_min"] <= 1000 or len(limited["contacts"]) == 100
    assert limited["summary"]["gap_percent"] < 10
    await desk.call("set_provider_terms", provider="AWS", max_contacts=0, max_booked_min=0)
    whole = (await desk.plan(start=START))["summary"]
    parts = (await desk.plan(start=START, partial=True))["summary"]
    assert whole["gap_percent"] == 0
    assert whole["first_come_value"] < whole["bound"] == parts["whole_passes_value"]
    assert whole["bound"] < parts["objective_value"] <= parts["bound"]
    assert parts["bound_of"] != whole["bound_of"]


@pytest.mark.parametrize("quota", [{"max_contacts": 3}, {"max_booked_min": 20}])
async def test_the_bound_on_a_shortfall_knows_the_quota(quota):
    desk = await Desk.with_fleet(satellites=4)
    for gateway in desk.scene.gateways:
        await desk.call("edit_gateway", gateway=gateway.id, provider="KSAT")
    await desk.call("set_provider_terms", provider="KSAT", **quota)
    summary = (await desk.plan(objective="least_cost", daily_need_min=30, hours=24))["summary"]
    assert summary["bound_by"] == "the providers' quotas"
    assert 4 * 30 - 3 * 12 < summary["bound"] <= summary["objective_value"]
    # What is over by the time of asking takes no quota, so no bound may rule it out.
    late = (await desk.plan(hours=24, as_of="+12h"))["summary"]
    assert late["bound"] > late["objective_value"] > 3 * 12


async def test_every_unbooked_pass_has_a_reason_that_is_true():
    desk, _ = await crowded_desk(0)
    found = await desk.plan(hours=4)
    unbooked = await desk.rows(found, "unbooked")
    by_id = {row["contact_id"]: row for row in found["contacts"]}
    for row in unbooked:
        if rival := by_id.get(row["lost_to"]):
            shared = "satellite_id" if "talking" in row["reason"] else "gateway"
            assert rival[shared] == row[shared]
            assert rival["from"] - 150 < seconds(row["los"]) and rival["to"] + 150 > seconds(
                row["aos"]
            )
    reasons = Counter(row["reason"] for row in unbooked)
    assert reasons["Barred"] == 1
    assert reasons["No shared band"] and reasons["The antennas are serving other satellites"]
    assert not reasons["Not needed for the objective"]


async def test_a_need_that_cannot_be_met_is_named_with_its_shortfall():
    desk = await Desk.with_fleet(2, 2, phasing=1)
    needy = int(desk.scene.system.fleet.ids[1])
    await desk.call("set_satellite_profile", satellites=needy, daily_need_min=900)
    found = await desk.plan(objective="least_cost")
    (short,) = await desk.rows(found, "shortfalls")
    heard_min = sum(r["duration_s"] for r in found["contacts"] if r["satellite_id"] == needy) / 60
    assert short["satellite_id"] == needy
    assert short["shortfall_min"] == pytest.approx(900 - heard_min, abs=0.01)
    assert short["satellite"] in found["insights"][0]


async def test_a_constellation_keeps_to_its_gateways_and_slowing_cuts_data_alone():
    desk = await Desk.with_fleet()
    await desk.call("set_satellite_profile", satellites="Fleet", gateways=["South"])
    full = await desk.plan(hours=3)
    assert {row["gateway"] for row in full["contacts"]} == {"South"}
    await desk.call("reduce_capacity", gateway="South", rate_percent=25)
    slowed = (await desk.plan(hours=3))["summary"]
    assert slowed["contact_min"] == full["summary"]["contact_min"]
    assert slowed["data_gb"] == pytest.approx(full["summary"]["data_gb"] / 4, abs=0.1)


async def test_removing_a_site_never_helps_and_reset_restores_the_digest():
    desk = await Desk.with_fleet()
    baseline = await desk.plan(hours=6)
    for name in ("North", "Near", "South"):
        await desk.call("gateway_outage", gateway=name)
        await desk.call("add_gateway", name="Extra", lat_deg=0, lon_deg=0, mask_deg=89.9)
        await desk.call(
            "import_windows", text="gateway,start,end\nExtra,2026-07-24,2026-07-25", kind="busy"
        )
        assert (await desk.plan(hours=6))["summary"]["contact_min"] < baseline["summary"][
            "contact_min"
        ]
        await desk.call("reset_scenario")
        assert (await desk.plan(hours=6))["digest"] == baseline["digest"]


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("objective", OBJECTIVES)
async def test_nothing_to_book_and_a_pass_that_never_ends_are_both_plans(objective, partial):
    desk = await Desk.with_fleet(2, 1, {"Under": (0, 60)}, altitude_km=35_786, inclination_deg=0)
    given = {"objective": objective, "partial": partial, "hours": 30}
    assert (await desk.plan(**given))["contacts"]
    assert not (await desk.plan(mask_deg=89.9, **given))["contacts"]
    await desk.call("set_satellite_profile", satellites="Fleet", generation_mbps=1, storage_gb=32)
    await desk.call("change_antennas", gateway="Under", change=-1)
    for tool in ("plan_contacts", "outage_impact", "resilience", "data_delivery", "gaps_and_use"):
        assert (await desk.call(tool, **given))["digest"]


async def test_locks_that_clash_under_a_longer_set_up_are_refused():
    desk = await Desk.with_fleet()
    for row in [r for r in (await desk.plan(hours=3))["contacts"] if r["gateway"] == "South"][:2]:
        await desk.call(
            "lock_contact", satellite=row["satellite_id"], gateway="South", start=row["start"]
        )
    with pytest.raises(InputError, match=r"clashes with the locked contact.*7230 s"):
        await desk.call("plan_contacts", hours=3, setup_s=7200)
