"""The recorder against a queue that is stepped second by second, and gaps against the rows."""

import math
import random
from collections import deque

import pytest

from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.planning.model.recorder import Recorder, age_percentiles_s


@pytest.mark.parametrize("seed", range(12))
def test_ages_and_losses_match_a_queue_of_single_megabits(seed):
    dice = random.Random(seed)
    making, room, initial = (
        dice.randint(1, 4),
        dice.choice([300, 900, 10**6]),
        dice.choice([0, 200]),
    )
    ends_s = sorted(dice.sample(range(1, 3000), 14))
    phases = [(end_s, n % 2 * dice.choice([1, 2, 9, 30])) for n, end_s in enumerate(ends_s)]
    queue, ages_s, dropped = deque([0] * initial), [], 0
    for time_s in range(ends_s[-1]):
        queue.extend([time_s] * making)
        rate = next(rate for end_s, rate in phases if time_s < end_s)
        ages_s += [time_s - queue.popleft() for _ in range(min(rate, len(queue)))]
        while len(queue) > room:
            queue.pop()
            dropped += 1
    recorder = Recorder.run(phases, making, room, initial)
    totals = recorder.sent[-1], recorder.levels[-1], recorder.dropped
    assert totals == pytest.approx((len(ages_s), len(queue), dropped), abs=1e-6)
    every_age_s = sorted(
        [*ages_s, *(ends_s[-1] - made_s for made_s in queue), *[math.inf] * dropped]
    )
    for percent, age_s in zip(
        (20, 50, 90), age_percentiles_s(recorder.ages(), dropped, (20, 50, 90)), strict=True
    ):
        place = len(every_age_s) * percent // 100
        low_s, high_s = every_age_s[place - 20] - 2, every_age_s[place + 20] + 2
        assert high_s == math.inf if math.isnan(age_s) else low_s <= age_s <= high_s


async def test_data_is_conserved_and_never_more_than_the_links_carry():
    desk = await Desk.with_fleet()
    await desk.call("reduce_capacity", gateway="South", rate_percent=10, start="01:03", end="04:00")
    contacts = (await desk.plan(hours=8))["contacts"]
    found = await desk.call(
        "data_delivery", hours=8, generation_mbps=15, storage_gb=6, initial_gb=2
    )
    for row in await desk.rows(found, "satellites"):
        accounted = row["delivered_gb"] + row["stored_gb"] + row["dropped_gb"]
        assert accounted == pytest.approx(15 * 8 * 3600 / 8000 + 2, abs=0.002)
        carried = sum(
            each["data_gb"] for each in contacts if each["satellite_id"] == row["satellite_id"]
        )
        assert row["delivered_gb"] <= carried + 0.01
    assert found["summary"]["dropped_gb"] > 0
    assert found["summary"]["age_p95_min"] is None


async def test_gaps_count_the_windows_edges_and_load_counts_set_up():
    desk = await Desk.with_fleet()
    contacts = (await desk.plan(hours=5))["contacts"]
    found = await desk.call("gaps_and_use", hours=5)
    for row in await desk.rows(found, "satellites"):
        own = [each for each in contacts if each["satellite_id"] == row["satellite_id"]]
        silent_from = [seconds(START), *(each["to"] for each in own)]
        silent_to = [*(each["from"] for each in own), seconds(START) + 5 * 3600]
        longest_s = max(b - a for a, b in zip(silent_from, silent_to, strict=True))
        assert row["longest_gap_min"] == pytest.approx(longest_s / 60, abs=0.051)
    for row in await desk.rows(found, "antennas"):
        busy_s = sum(
            each["duration_s"] + 90 for each in contacts if each["gateway"] == row["gateway"]
        )
        assert row["load_percent"] == pytest.approx(busy_s / 180, abs=0.6)
