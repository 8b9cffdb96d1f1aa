"""Small seeded cases, against every valid set of whole passes."""

import math
import random
import sys
from itertools import pairwise

import pytest

from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.planning.model.network import Contact
from subpoint.planning.solvers import formulation, least_cost, most_data, most_time, shortest_gap
from subpoint.planning.solvers.partial import best_parts

HOURS = 2.2
NEED_MIN = 130
OBJECTIVES = ("contact_time", "data_volume", "least_cost", "worst_gap")
# Pyodide is several times slower, and CPython tries them all.
SEEDS = range(3 if sys.platform == "emscripten" else 6)


async def small_case(seed):
    dice = random.Random(seed)
    sites = {name: (dice.uniform(66, 84), dice.uniform(-40, 40)) for name in "AB"}
    desk = await Desk.with_fleet(
        4, 4, sites, node_spacing_deg=dice.uniform(10, 45), phasing=seed % 2
    )
    await desk.call("edit_gateway", gateway="A", antennas=dice.choice([1, 1, 2]))
    for name in sites:
        terms = {"price_per_min": dice.randint(1, 9), "price_per_pass": dice.choice([0, 20])}
        terms |= {"setup_s": dice.choice([0, 200]), "bands": [f"X {dice.choice([50, 200])}"]}
        await desk.call("set_gateway_terms", gateway=name, **terms)
    for number in desk.scene.system.fleet.ids.tolist():
        profile = {
            "priority": dice.choice([1, 2, 3.5]),
            "radios": [dice.choice(["X 120", "X 80 13"])],
        }
        if seed % 2:
            profile |= {"generation_mbps": dice.choice([4, 15]), "storage_gb": dice.choice([3, 30])}
        await desk.call("set_satellite_profile", satellites=number, **profile)
    return desk


def every_plan(rules):
    """Each pass is left out, or booked whole on one of the antennas."""
    choices = []
    for (number, label), spans in rules.passes.items():
        gateway = rules.gateways[label]
        for aos, los in spans:
            row = {"satellite_id": number, "gateway": label, "band": "X"}
            row |= {
                "from": math.ceil(aos),
                "to": math.floor(los),
                "rate_mbps": rules.rate(number, gateway, "X"),
            }
            if row["to"] - row["from"] >= 60:
                choices.append([row | {"antenna": n + 1} for n in range(gateway.antennas)])
    plans = [[]]
    for rows in choices:
        longer = ([*plan, row] for plan in plans for row in rows)
        plans += [plan for plan in list(longer) if not rules.faults_together(plan)]
    return plans


def merit(rules, objective, plan):
    """Higher is better."""
    start = seconds(START)
    own = {number: [] for number, _ in rules.passes}
    for row in sorted(plan, key=lambda row: row["from"]):
        own[row["satellite_id"]].append(row)
    if objective == "worst_gap":
        edges = (
            [start, *(r[e] for r in rows for e in ("from", "to")), start + HOURS * 3600]
            for rows in own.values()
        )
        return (-max(b - a for times in edges for a, b in list(pairwise(times))[::2]) / 60,)
    time = data = short = 0
    for number, rows in own.items():
        profile, aboard, then = rules.profile(number), 0, start
        heard_s = sum(row["to"] - row["from"] for row in rows)
        time += profile.priority * heard_s / 60
        short += profile.priority * max(0, round(NEED_MIN * 60 * HOURS / 24) - heard_s) / 60
        for row in rows:
            sent = row["rate_mbps"] * (row["to"] - row["from"])
            if profile.generation_mbps:
                aboard = min(
                    aboard + profile.generation_mbps * (row["to"] - then), profile.storage_gb * 8000
                )
                sent = min(sent, aboard)
                aboard, then = aboard - sent, row["to"]
            data += profile.priority * sent / 8000
    return {
        "contact_time": (time,),
        "data_volume": (data,),
        "least_cost": (-round(short, 6), -rules.bill(plan, HOURS)),
    }[objective]


@pytest.mark.parametrize("seed", SEEDS)
async def test_the_solver_finds_the_best_and_heuristics_stay_under_honest_bounds(seed, monkeypatch):
    desk = await small_case(seed)
    rules = await desk.rules(hours=HOURS)
    plans = every_plan(rules)
    assert len(plans) > 30
    best = {each: max(merit(rules, each, plan) for plan in plans) for each in OBJECTIVES}
    given = {"hours": HOURS, "daily_need_min": NEED_MIN}
    # Our edges come from times to a tenth of a second, so a pass may be a second longer.
    slack = {"rel": 0.004, "abs": 0.15}
    for objective in OBJECTIVES:
        found = await desk.plan(objective=objective, **given)
        assert merit(rules, objective, found["contacts"]) == pytest.approx(best[objective], **slack)
        assert found["summary"]["gap_percent"] == 0
        parts = await desk.plan(objective=objective, partial=True, **given)
        assert merit(rules, objective, parts["contacts"]) >= merit(
            rules, objective, found["contacts"]
        )

    for module in (least_cost, most_data, most_time, shortest_gap):
        monkeypatch.setattr(module, "FEW_OPTIONS", 0)
    for most_options in (1000, 0):
        monkeypatch.setattr(formulation, "MOST_OPTIONS", most_options)
        for objective in OBJECTIVES:
            summary = (await desk.plan(objective=objective, **given))["summary"]
            is_cost = summary["objective"] == "cost"
            truth = best[objective][-1 if is_cost else 0]
            sign = 1 if objective in OBJECTIVES[:2] else -1
            margin = 0.15 + 0.004 * abs(truth)
            assert (
                sign * summary["objective_value"] - margin
                <= truth
                <= sign * summary["bound"] + margin
            )


@pytest.mark.parametrize("seed", SEEDS)
async def test_least_cost_finds_the_least_real_bill(seed, monkeypatch):
    desk, dice = await small_case(2 * seed), random.Random(seed)
    for name in "AB":
        await desk.call("edit_gateway", gateway=name, provider=name if seed % 3 else "Both")
        terms = {"round_up": True, "minimum_min": dice.choice([0, 12])}
        terms["committed_min_per_month"] = dice.choice([0, 9_000, 20_000])
        await desk.call("set_gateway_terms", gateway=name, **terms)
    await desk.call("set_satellite_profile", satellites="Fleet", radios=["X 120"])
    rules = await desk.rules(hours=HOURS)
    given = {"hours": HOURS, "daily_need_min": NEED_MIN, "objective": "least_cost"}
    best = max(merit(rules, "least_cost", plan) for plan in every_plan(rules))
    found = await desk.plan(**given)
    assert merit(rules, "least_cost", found["contacts"]) == pytest.approx(best, abs=0.1)
    monkeypatch.setattr(least_cost, "FEW_OPTIONS", 0)
    for most_options, partial in ((1000, False), (0, False), (0, True)):
        monkeypatch.setattr(formulation, "MOST_OPTIONS", most_options)
        found = await desk.plan(partial=partial, **given)
        summary = found["summary"]
        assert summary["cost"] == pytest.approx(rules.bill(found["contacts"], HOURS), abs=0.01)
        assert summary["bound"] <= -best[summary["objective"] == "cost"] + 0.1


@pytest.mark.parametrize("objective", ["worst_gap", "least_cost"])
@pytest.mark.parametrize("seed", range(3))
async def test_multipliers_bound_what_the_solver_proves_where_antennas_are_scarce(
    objective, seed, monkeypatch
):
    sites = {"A": (78, 15), "B": (70 + seed, -60)}
    desk = await Desk.with_fleet(9, 3, sites, antennas=1, node_spacing_deg=8 + seed, phasing=seed)
    await desk.call("edit_gateway", gateway="B", antennas=1 + seed % 2)
    for name, price in (("A", 10), ("B", 17)):
        terms = {"price_per_min": price, "round_up": True, "setup_s": 420}
        await desk.call("set_gateway_terms", gateway=name, **terms)
    await desk.call("lock_contact", satellite="Fleet 1-01", gateway="A", start=START)
    given = {"hours": 7, "objective": objective, "daily_need_min": 55}
    best = (await desk.plan(**given))["summary"]
    assert (best["bound_by"], best["gap_percent"]) == ("integer programming", 0)
    monkeypatch.setattr(formulation, "MOST_OPTIONS", 0)
    for module in (least_cost, shortest_gap):
        monkeypatch.setattr(module, "FEW_OPTIONS", 0)
    found = (await desk.plan(**given))["summary"]
    assert (found["objective"], found["bound_by"]) == (best["objective"], "Lagrangian relaxation")
    assert found["bound"] <= best["objective_value"] <= found["objective_value"]
    assert found["objective_value"] <= 1.1 * best["objective_value"]


@pytest.mark.parametrize("seed", range(40))
def test_one_antennas_parts_match_a_search_of_every_second(seed):
    dice = random.Random(seed)
    starts = [dice.randrange(60) for _ in range(6)]
    offers = [Contact(s, s + dice.randint(3, 25), n, 0, 1, 0) for n, s in enumerate(starts)]
    worth, margin_s = [dice.choice([1, 1, 2, 5]) for _ in offers], dice.randint(0, 6)
    earned = {}
    for time_s in range(-10, 90):
        ending_now = [
            earned[start_s - margin_s] + worth[offer.satellite] * (time_s - start_s)
            for offer in offers
            if time_s <= offer.end_s
            for start_s in range(offer.start_s, time_s)
        ]
        earned[time_s] = max([earned.get(time_s - 1, 0), *ending_now])
    chosen, gain = best_parts(offers, lambda offer: worth[offer.satellite], margin_s, 0)
    assert gain == earned[89] == sum(worth[c.satellite] * (c.end_s - c.start_s) for c in chosen)
    assert all(later.start_s - first.end_s >= margin_s for first, later in pairwise(chosen))
