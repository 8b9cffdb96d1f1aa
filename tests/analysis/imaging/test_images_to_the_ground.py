"""Images in the recorder, through an outage, and in the operations record."""

import random
from datetime import UTC, datetime

import pytest

from imaging_rig import START, START_S, beneath, imager, rows, targets_along_the_track, with_targets
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.times import iso

WINDOW = {"start": START, "hours": 3}


def after_s(text):
    return datetime.fromisoformat(text).astimezone(UTC).timestamp() - START_S


async def recording_imager():
    """Give an imager whose images are 1 GB each, with room for two, and a station at 2,400 s."""
    rig = await imager()
    await rig.call("set_payload", satellites="Imagers", data_rate_mbps=800, duration_s=10)
    await rig.call("set_satellite_profile", satellites="Imagers", storage_gb=2.5, radios="X 100")
    await rig.call("add_gateway", name="First", baseline=True, **beneath(2400))
    await rig.call("add_gateway", name="Second", baseline=True, **beneath(4800))
    weights = {"A": (600, 1), "B": (1000, 3), "C": (1400, 2), "D": (3400, 1), "E": (3800, 1)}
    await with_targets(rig, {n: beneath(at_s) | {"weight": w} for n, (at_s, w) in weights.items()})
    return rig


async def test_an_image_that_cannot_be_stored_is_not_planned_and_the_rest_arrive_in_order():
    rig = await recording_imager()
    plan = await rig.call("plan_imaging", **WINDOW)
    assert [row["target"] for row in await rows(rig, plan, "images")] == ["B", "C", "D", "E"]
    [left_out] = await rows(rig, plan, "left_out")
    assert (left_out["target"], left_out["reason"]) == ("A", "The recorder has no room for it")
    first, second = (await rows(rig, await rig.call("plan_contacts", **WINDOW), "contacts"))[:2]
    delivery = await rig.call("data_delivery", **WINDOW)
    images = await rows(rig, delivery, "images")
    # At 100 Mbit/s, each gigabyte takes 80 s.
    expected_s = [after_s(contact["start"]) + 80 * n for contact in (first, second) for n in (1, 2)]
    assert [after_s(image["delivered"]) for image in images] == expected_s
    waits_min = [float(image["request_to_ground_min"]) for image in images]
    assert waits_min == pytest.approx([at_s / 60 for at_s in expected_s], abs=0.051)
    summary = delivery["summary"]
    assert (summary["generated_gb"], summary["delivered_gb"], summary["dropped_gb"]) == (4, 4, 0)
    assert summary["images_delivered"] == plan["summary"]["images_delivered"] == 4


async def test_an_outage_answers_in_images_late_and_lost():
    rig = await recording_imager()
    impact = await rig.call(
        "outage_impact", gateway="First", down_from=START, down_until="+3h", **WINDOW
    )
    statuses = {row["target"]: row["status"] for row in await rows(rig, impact, "images")}
    assert statuses == {"B": "Late", "C": "Late", "D": "Lost", "E": "Lost"}
    assert impact["message"].endswith("Of 4 images, 2 are then late and 2 lost.")


async def test_each_target_that_is_left_out_has_its_reason():
    rig = await imager(battery_wh=1, solar_w=1, idle_w=0, imaging_w=60, slew_w=0)
    await rig.call("set_payload", satellites="Imagers", min_sun_deg=0, duration_s=10)
    looks = await rig.call(
        "revisit",
        places=[beneath(60 * n) for n in range(2, 90)],
        hours=1.5,
        off_nadir_deg=5,
        at_night=True,
    )
    by_sun = sorted(
        await rows(rig, looks, "looks"), key=lambda row: float(row["sun_elevation_deg"])
    )
    night_s, day_s = after_s(by_sun[0]["time"]), after_s(by_sun[-1]["time"])
    await rig.call(
        "satellite_outage", satellites="Imagers", start=iso(START_S + day_s + 200), hours=0.06
    )
    targets = {
        "Taken": beneath(day_s) | {"weight": 9, "duration_s": 50},
        "take the time": beneath(day_s) | {"duration_s": 50},
        "has its sensor": beneath(day_s) | {"sensor": "SAR"},
        "outside the plan": beneath(day_s) | {"earliest": "2026-07-30"},
        "angle off nadir": {"lat_deg": 85, "lon_deg": 0},
        "Sun is too low": beneath(night_s),
        "are down": beneath(day_s + 300),
        "long enough": beneath(day_s - 200) | {"duration_s": 200},
        "cannot power": beneath(day_s - 400) | {"duration_s": 70},
        "weight is zero": beneath(day_s - 600) | {"weight": 0},
    }
    await with_targets(rig, targets)
    plan = await rig.call("plan_imaging", start=START, hours=1.5)
    left_out = await rows(rig, plan, "left_out")
    assert [row for row in left_out if row["target"] not in row["reason"]] == []
    assert len(left_out) == len(targets) - 1


async def committed_imager():
    rig = await imager()
    await with_targets(rig, targets_along_the_track(random.Random(5), 120, 3000))
    plan = await rig.call("plan_imaging", start=START, hours=1)
    await rig.call("commit_plan", result=plan["id"])
    return rig, plan


async def test_an_urgent_target_moves_only_the_images_in_its_way():
    rig, first = await committed_imager()
    again = await rig.call("plan_imaging", start=START, hours=1)
    assert again["message"].endswith("Against the committed images: no change.")
    await rig.call("add_target", name="Fire", urgent=True, duration_s=20, **beneath(1500))
    plan = await rig.call("plan_imaging", start=START, hours=1)
    changes = await rows(rig, plan, "changes")
    assert ("Fire", "new") in [(row["target"], row["change"]) for row in changes]
    assert 1 < len(changes) <= 5 < first["summary"]["images"] / 10
    assert all(abs(after_s(row["start"] or row["former_start"]) - 1500) < 200 for row in changes)
    await rig.call("commit_plan", result=plan["id"])
    with pytest.raises(InputError, match="have changed since this plan"):
        await rig.call("commit_plan", result=again["id"])


async def test_committed_images_outlive_the_visit_and_are_not_taken_twice():
    rig, plan = await committed_imager()
    exported = (await rig.call("export_images"))["text"]
    assert len(exported.splitlines()) == 1 + plan["summary"]["images"]
    later = rig.next_visit()
    await later.call("resume_operations")
    assert (await later.call("export_images"))["text"] == exported
    rest = await later.call("plan_imaging", start=iso(START_S + 1501), hours=24)
    done = {
        row["target"] for row in await rows(rig, plan, "images") if after_s(row["start"]) < 1501
    }
    assert done
    assert done.isdisjoint(row["target"] for row in await rows(later, rest, "images"))
    await later.call("discard_plan", images=True)
    assert not later.workbench.scene.images


async def test_a_missing_input_is_asked_for(rig):
    await rig.call("new_scene")
    await rig.call("add_satellite", name="Cube", altitude_km=500, baseline=True)
    answers = [
        ("Which targets", "add_target", {"name": "Oslo", "lat_deg": 60, "lon_deg": 11}),
        ("What is the payload", "set_payload", {"max_off_nadir_deg": 30, "data_rate_mbps": 50}),
        ("slew rate", "set_payload", {"slew_deg_s": 1, "slew_deg_s2": 1, "settle_s": 0}),
        ("How long does an image", "set_payload", {"duration_s": 5}),
        ("How much can Cube store", "set_satellite_profile", {"storage_gb": 8}),
    ]
    for question, tool, arguments in answers:
        with pytest.raises(MissingInputError, match=question) as asked:
            await rig.call("plan_imaging")
        assert tool in [offer.tool for offer in asked.value.offers]
        await rig.call(
            tool, **arguments, **({} if tool == "add_target" else {"satellites": "Cube"})
        )
    assert (await rig.call("plan_imaging", hours=240))["summary"]["images"] == 1


async def test_a_sweep_trades_the_local_time_against_power_and_images(rig):
    sweep = await rig.call(
        "sweep",
        analysis="plan_imaging",
        designs=["Imager"],
        planes=1,
        per_plane=1,
        ltans_hours=["06:00", "10:30"],
        goals=["max images_delivered", "max power_margin_percent"],
        constraints=["power margin over 100%"],
    )
    dawn, morning = sorted(sweep["tables"]["designs"]["rows"], key=lambda row: row["ltan_hours"])
    assert (dawn["ltan_hours"], morning["ltan_hours"]) == (6, 10.5)
    assert (dawn["meets"], morning["meets"]) == (True, False)
    assert min(dawn["images_delivered"], morning["images_delivered"]) > 0


async def test_revisit_reads_each_payload_and_takes_targets_as_places(rig):
    asked = {"places": "targets", "satellites": "Imager"}
    stated = await rig.call("revisit", swath_km=20, off_nadir_deg=30, **asked)
    assert (await rig.call("revisit", **asked))["digest"] == stated["digest"]
    assert stated["summary"]["points"] == len(rig.workbench.scene.targets)
    await rig.call("set_payload", satellites="Polar", sensor="SAR", swath_km=100)
    radar = await rig.call(
        "revisit", places="targets", satellites="Polar", swath_km=100, at_night=True
    )
    both = await rig.call("revisit", places="targets")
    counts = [result["tables"]["looks"]["count"] for result in (stated, radar, both)]
    assert counts[0] + counts[1] == counts[2]
