import json
import math
import re

import pytest

from made_cdm import RATE_RAD_S, as_xml, made_cdm
from rig import ISS
from subpoint.core.errors import InputError
from subpoint.core.times import iso, parse_time
from subpoint.documents.vega import vega_lite
from subpoint.tools.caller import Caller

native = pytest.mark.native
TCA_S = parse_time("2026-07-24 18:00").timestamp()


async def assess(rig, text, **arguments):
    return await rig.call("assess_conjunction", text=text, **arguments)


@pytest.mark.parametrize("sigma_m", [5, 50])
async def test_a_direct_hit_follows_rayleighs_law(rig, sigma_m):
    found = (await assess(rig, made_cdm(sigmas_m=[sigma_m] * 3)))["summary"]
    expected = 1 - math.exp(-(20**2) / (4 * sigma_m**2))
    assert found["collision_probability"] == pytest.approx(expected, rel=3e-4)
    assert found["method_valid"] is True


async def test_terras_conjunction_has_the_probability_that_cara_published(rig):
    """The states and covariances are those of objects 25994 and 37558 on 24 March 2021."""
    keys = "X Y Z X_DOT Y_DOT Z_DOT CR_R CT_R CT_T CN_R CN_T CN_N"
    objects = (
        "31.4697553 1068.5296151 6991.0452290 7.0324473 -2.5968208 0.3643332 "
        "12.656524 -25.845500 569.503505 0.883084 -0.801149 2.473298",
        "31.5114513 1068.4309214 6991.0546080 -3.2264092 -6.7012580 1.0909568 "
        "594.163353 1106.746195 55221.409158 -89.151229 -314.830379 176.638371",
    )
    lines = ["CCSDS_CDM_VERS = 1.0", "CREATION_DATE = 2021-03-23T00:00:00"]
    lines.append("TCA = 2021-03-24T15:10:47.417")
    for number, values in enumerate(objects, 1):
        lines += [f"OBJECT = OBJECT{number}", "REF_FRAME = EME2000"]
        lines += map(" = ".join, zip(keys.split(), values.split(), strict=True))
    found = (await assess(rig, "\n".join(lines), hard_body_radius_m=15))["summary"]
    assert found["collision_probability"] == pytest.approx(0.0211738, rel=5e-4)
    assert found["method_valid"] is True


@native
async def test_caras_probabilities_and_verdicts(rig, shared_data):
    folder = shared_data / "ephemerides"
    for case in json.loads((folder / "truth.json").read_text())["cdms"]:
        text = (folder / case["file"]).read_text()
        for form in (text, as_xml(text), re.sub(r"(?m)^C\wDOT_.*\n", "", text)):
            answer = await assess(rig, form)
            found = answer["summary"]
            assert found["hard_body_radius_m"] == case["hard_body_radius_m"]
            assert found["collision_probability"] == pytest.approx(case["pc"], rel=5e-4, abs=0)
            assert found["method_valid"] is case["two_d_valid"], case["file"]
            assert answer["message"].startswith("The 2D method is not") != case["two_d_valid"]
            assert not re.search(r"(?i)\bsafe", json.dumps(answer))


@native
async def test_an_earth_fixed_message_without_a_radius(rig, shared_data):
    text = (shared_data / "ephemerides/cdm/ion-scv8-starlink-1233-itrf.cdm").read_text()
    with pytest.raises(InputError, match="hard_body_radius_m: the message gives none"):
        await assess(rig, text)
    answer = await assess(rig, text, hard_body_radius_m=10)
    assert answer["summary"]["collision_probability"] == pytest.approx(0.0034965, rel=1e-3)
    [row] = answer["tables"]["messages"]["rows"]
    stated_m = pytest.approx((-21.3, -15.2, -49.3), abs=0.11)
    assert (row["radial_m"], row["in_track_m"], row["cross_track_m"]) == stated_m


@native
@pytest.mark.parametrize(
    ("text", "violation"),
    [
        (made_cdm(angle_deg=0.001), "slow"),
        (made_cdm(sigmas_m=(10, 50_000, 10)).replace("Y = 0", "Y = 50", 1), "curved"),
        (made_cdm().replace("CT_R = 0", "CT_R = 9000"), "impossible_covariance"),
    ],
    ids=["slow", "curved", "impossible"],
)
async def test_a_failed_assumption_is_said_first(rig, text, violation):
    answer = await assess(rig, text)
    assert answer["summary"]["method_violation"] == violation
    assert answer["message"].startswith("The 2D method is not valid")


@native
async def test_an_events_messages_give_a_trend_that_verifies(rig):
    newest, oldest = made_cdm(1500, day=23), made_cdm(100, day=21)
    answer = await assess(rig, f"{newest}{as_xml(made_cdm(300))}\n{oldest}{oldest}")
    rows = answer["tables"]["messages"]["rows"]
    assert [row["miss_distance_m"] for row in rows] == [100, 300, 1500]
    assert 0 < answer["summary"]["collision_probability"] < 1e-90
    report = await rig.call("create_report", title="T", results=[answer["id"]])
    text = (await rig.call("export_report", report=report["id"], format="html"))["text"]
    assert f'collision_probability">{rows[-1]["probability"]}' in text
    assert (await rig.next_visit().call("verify_report", text=text))["status"] == "identical"
    outlines, middles = vega_lite((await rig.workbench.results.get(answer["id"])).charts[0])[
        "layer"
    ]
    assert "order" in outlines["encoding"]
    places = [math.hypot(each["x"], each["y"]) for each in middles["data"]["values"]]
    assert places == pytest.approx([0, 1500, 1500], abs=0.1)


@native
async def test_a_message_may_be_attached(rig):
    caller = Caller(attachments={"a.cdm": made_cdm(70)})
    outcome = await rig.workbench.call("assess_conjunction", {"attachment": "a.cdm"}, caller)
    assert outcome.result.summary["miss_distance_m"] == 70


@pytest.mark.parametrize("turns", [0.5, 3])
async def test_a_trial_burn_follows_clohessy_and_wiltshire(rig, turns):
    angle, size_m = 2 * math.pi * turns, 0.05 / RATE_RAD_S
    radial_m, along_m = 2 * size_m * (1 - math.cos(angle)), -3 * angle * size_m
    burn = {"burn_time": iso(TCA_S - angle / RATE_RAD_S), "burn_along_track_m_s": 0.05}
    found = (await assess(rig, made_cdm(100), **burn))["summary"]
    expected_m = math.hypot(100 - radial_m, along_m / math.sqrt(2))
    assert found["burn_miss_distance_m"] == pytest.approx(expected_m, rel=0.015)


@native
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("EME2000", "MCI", "OBJECT1: REF_FRAME “MCI” is unknown"),
        ("EME2000", "GCRF", "share one REF_FRAME"),
        ("REF_FRAME", "ORBIT_CENTER = MARS\nREF_FRAME", "centre is MARS"),
        ("X = 7000.0", "X = 700.0", "inside the Earth"),
        ("X = 7000.0", "X = 7000000", "no orbit"),
        ("Y = 0 [km]", "Y = 0 [km/s]", "must be in km, not in “km/s”"),
        ("CN_N = 2500", "", "CN_N is missing"),
        ("CN_N = 2500", "CN_N = NaN", "not a number"),
        ("CN_N = 2500", "CN_N = -1", "no covariance holds"),
        ("OBJECT = OBJECT2", "", "given twice"),
        ("TCA = 2026-07", "TCA = 2026-17", "TCA .* is not a time"),
        ("CCSDS_CDM_VERS", "VERSION", "not a conjunction data message"),
        ("CCSDS", made_cdm(tca="2026-07-24T18:50:00") + "CCSDS", "2 different events"),
    ],
    ids=lambda value: value[:16],
)
async def test_a_bad_message_is_refused_by_its_cause(rig, old, new, cause):
    with pytest.raises(InputError, match=cause):
        await assess(rig, made_cdm().replace(old, new, 1))


@native
async def test_a_burn_needs_its_size_and_an_earlier_time(rig):
    with pytest.raises(InputError, match="needs burn_time"):
        await assess(rig, made_cdm(), burn_along_track_m_s=0.1)
    with pytest.raises(InputError, match="before the closest approach"):
        await assess(rig, made_cdm(), burn_along_track_m_s=0.1, burn_time="2026-07-25")


@native
async def test_a_trial_burn_costs_the_plan_what_the_what_if_does(rig):
    burn = {"burn_time": "2026-07-24 12:00", "burn_along_track_m_s": 3, "hours": 12}
    assert "not in the scene" in (await assess(rig, made_cdm(), **burn))["warnings"][0]
    await rig.call("import_elements", text=ISS)
    plan = await rig.call("plan_contacts", satellites=[25544], hours=12)
    await rig.call("commit_plan", result=plan["id"])
    answer = await assess(rig, made_cdm().replace("90001", "25544"), **burn)
    assert not rig.workbench.scene.mutations
    last = answer["tables"]["passes"]["rows"][-1]
    lead_s = parse_time(last["aos"]).timestamp() - (TCA_S - 6 * 3600)
    assert last["aos_shift_s"] == pytest.approx(3 * 3 * lead_s / 7660, rel=0.3)

    [offer] = answer["summary"]["offers"]
    await rig.call(offer["tool"], **offer["arguments"])
    at_risk = (await rig.call("check_plan"))["tables"]["at_risk"]
    assert at_risk["count"]
    assert at_risk == answer["tables"]["at_risk"]
