"""Imaging plans against an outside check of every rule, brute force and a public benchmark."""

import random
from itertools import combinations

import numpy as np
import pytest

from imaging_cases import STARTS, TRIAL_SHARES, arguments_of, calls_to_load
from imaging_reference import (
    angle_deg,
    charge_wh,
    check_plan,
    is_sunlit,
    orbit_each_second,
    rows_of,
    satellites_of,
    sights_km,
    slew_s,
    unix_s,
)
from imaging_rig import AGILITY, START, imager, rows, targets_along_the_track, with_targets
from rig import ISS, Rig

pytestmark = pytest.mark.native

START_S = unix_s(START)
SATELLITES = satellites_of(ISS)
POWER = {"battery_wh": 10, "solar_w": 20, "idle_w": 5, "imaging_w": 300, "slew_w": 100}


@pytest.mark.parametrize("case", ["medium-1", "hard-1"])
async def test_the_benchmarks_plans_keep_every_rule_and_beat_a_long_annealing(shared_data, case):
    rig, folder = Rig(), shared_data / "imaging" / case
    for tool, arguments in calls_to_load(folder):
        await rig.call(tool, **arguments)
    plan = await rig.call("plan_imaging", **arguments_of(case))
    images, left_out = await rows(rig, plan, "images"), await rows(rig, plan, "left_out")
    targets = {row["name"]: row for row in rows_of((folder / "targets.csv").read_text())}
    equipment = {int(r["satellite"]): r for r in rows_of((folder / "satellites.csv").read_text())}
    fleet, start_s = satellites_of((folder / "fleet.tle").read_text()), unix_s(STARTS[case])
    weight, lowest_wh = check_plan(images, fleet, equipment, targets, start_s, 43_200)
    assert min(lowest_wh.values()) >= 0
    assert all((unix_s(image["start"]) - start_s) % 5 == 0 for image in images)
    assert sorted(row["target"] for row in images + left_out) == sorted(targets)
    summary = plan["summary"]
    assert weight == summary["weight"] <= summary["bound"] < 1.005 * weight
    assert weight / summary["total_weight"] > TRIAL_SHARES[case]
    assert weight > 1.05 * summary["greedy_weight"]


def best_by_brute_force(targets, own, seconds, step_s):
    """Try every sequence of starts, and simulate the battery of each that could be the best."""
    satellite, starts = SATELLITES[25544], []
    grid_s = START_S + np.arange(0, seconds + 1, step_s)
    for name, target in targets.items():
        place = (np.full(len(grid_s), target[key]) for key in ("lat_deg", "lon_deg"))
        sight, nadir = sights_km(satellite, *place, grid_s)
        off_deg, steps = angle_deg(sight, nadir), round(target["duration_s"] / step_s)
        in_reach = (off_deg <= own["max_off_nadir_deg"]) & (np.linalg.norm(sight, axis=0) < 2000)
        for at in np.flatnonzero(in_reach[:-steps] & in_reach[steps:]):
            starts.append(
                (
                    grid_s[at],
                    grid_s[at + steps],
                    name,
                    sight[:, at],
                    sight[:, at + steps],
                    off_deg[at],
                )
            )
    starts.sort(key=lambda start: start[0])
    turns_s = {(-1, n): float(slew_s(own, start[5])) for n, start in enumerate(starts)}
    for (m, early), (n, late) in combinations(enumerate(starts), 2):
        turns_s[m, n] = float(slew_s(own, angle_deg(early[4], late[3])))
    times_s, position_km, _, sun = orbit_each_second(satellite, START_S, seconds)
    solar_w, best = own.get("solar_w", 0) * is_sunlit(position_km, sun), 0

    def extend(last, names, loads):
        nonlocal best
        if (weight := sum(targets[name]["weight"] for name in names)) > best:
            if "battery_wh" in own and charge_wh(own, times_s, solar_w, loads).min() < 0:
                return
            best = weight
        waiting = {start[2] for start in starts[last + 1 :]} - set(names)
        if weight + sum(targets[name]["weight"] for name in waiting) <= best:
            return
        for n in range(last + 1, len(starts)):
            begin_s, end_s, name = starts[n][:3]
            turn_s = turns_s[last, n]
            if name not in names and begin_s - turn_s >= (starts[last][1] if names else START_S):
                more = [
                    (begin_s - turn_s, begin_s, own.get("slew_w", 0)),
                    (begin_s, end_s, own.get("imaging_w", 0)),
                ]
                extend(n, [*names, name], loads + more)

    extend(-1, [], [])
    return best


@pytest.mark.parametrize("seed", [0, 2, 3, 4])
@pytest.mark.parametrize("power", [{}, POWER], ids=["slews", "battery"])
async def test_a_small_plan_is_the_best_of_all_and_under_its_bound(seed, power):
    rig = await imager(**power)
    targets = targets_along_the_track(random.Random(seed), 9, 420)
    await with_targets(rig, targets)
    plan = await rig.call("plan_imaging", start=START, hours=600 / 3600, step_s=10)
    own = AGILITY | power
    images = await rows(rig, plan, "images")
    weight, lowest_wh = check_plan(images, SATELLITES, {25544: own}, targets, START_S, 600)
    assert min(lowest_wh.values(), default=0) >= 0
    assert weight == best_by_brute_force(targets, own, 600, 10) <= plan["summary"]["bound"]
    assert weight < sum(target["weight"] for target in targets.values())


async def test_targets_too_crowded_to_search_in_full_still_get_a_valid_plan_and_bound(monkeypatch):
    rig = await imager()
    targets = targets_along_the_track(random.Random(1), 150, 1000)
    await with_targets(rig, targets)
    whole = await rig.call("plan_imaging", start=START, hours=0.5)
    monkeypatch.setattr("subpoint.planning.imaging.candidates._MOST_PAIRS", 15_000)
    thinned = await rig.call("plan_imaging", start=START, hours=0.5)
    assert "too crowded" in " ".join(thinned["insights"])
    images = await rows(rig, thinned, "images")
    weight, _ = check_plan(images, SATELLITES, {25544: AGILITY}, targets, START_S, 1800)
    assert 0.85 * whole["summary"]["weight"] < weight
    assert whole["summary"]["weight"] <= thinned["summary"]["bound"]
