"""What providers' terms do to a plan, and to what its card says."""

import re
from dataclasses import replace

import pytest

from plan_desk import START, Desk
from plan_rules import seconds
from subpoint.core.errors import MissingInputError

DAY = {"hours": 12, "objective": "least_cost", "daily_need_min": 60}


async def card(desk, answer):
    return await desk.workbench.results.get(answer["id"])


@pytest.mark.parametrize(
    ("tool", "given"),
    [("plan_contacts", {}), ("outage_impact", {"gateway": "North"}), ("resilience", {})],
)
async def test_without_prices_no_money_is_shown(tool, given):
    desk = await Desk.with_fleet(4)
    result = await card(desk, await desk.call(tool, **DAY | {"hours": 3}, **given))
    assert [f.label for f in result.figures if re.search("(?i)cost|bill\\b|spent", f.label)] == []
    for table in result.tables:
        for column in table.first_rows().columns:
            assert not re.search("cost|fees", column.name) or set(column.cells()) <= {None}
    assert "fewest minutes" in next(i.text for i in result.insights if i.title == "No prices")


async def test_an_own_antenna_is_free_and_a_providers_site_without_a_price_is_asked_about():
    desk = await Desk.with_fleet(4)
    await desk.call("edit_gateway", gateway="Near", provider="Rented")
    await desk.call("set_gateway_terms", gateway="North", price_per_min=3)
    found = await desk.plan(hours=6)
    costs = {(row["gateway"], row["cost"]) for row in found["contacts"] if not row["cost"]}
    assert costs == {("South", 0), ("Near", None)}
    north_s = sum(row["duration_s"] for row in found["contacts"] if row["gateway"] == "North")
    assert found["summary"]["cost"] == pytest.approx(north_s / 20)
    assert "Costs leave out Near." in [i.text for i in (await card(desk, found)).insights]

    with pytest.raises(MissingInputError, match="charge at Near") as asked:
        await desk.call("plan_contacts", **DAY)
    for offer in (each for each in asked.value.offers if not each.opens_form):
        cheapest = await desk.plan(offer.tool, **offer.arguments)
        assert {row["gateway"] for row in cheapest["contacts"]} == {"South"}
        assert cheapest["summary"]["cost"] == 0
    await desk.call("set_gateway_terms", gateway="South", price_per_min=9)
    assumed = await desk.plan(**DAY, assumed_price_per_min=1)
    assert {row["gateway"] for row in assumed["contacts"]} == {"Near"}


async def test_committed_minutes_are_used_first_and_no_news_changes_nothing():
    desk = await Desk.with_fleet(4)
    await desk.call("set_gateway_terms", gateway="all", price_per_min=5, round_up=True)
    terms = {"price_per_min": 9, "committed_min_per_month": 31 * 150}
    await desk.call("set_gateway_terms", gateway="South", **terms)
    found = await desk.plan(**DAY | {"hours": 48})
    south_s = sum(row["duration_s"] for row in found["contacts"] if row["gateway"] == "South")
    assert 280 < south_s / 60 <= 305
    await desk.call("commit_plan", result=found["id"])
    later = await desk.plan(start="2026-07-25T03:00Z", hours=21)
    assert [later["summary"][kind] for kind in ("new", "shifted", "cancelled")] == [0, 0, 0]
    assert later["summary"]["unused_commitment_cost"] == found["summary"]["unused_commitment_cost"]


async def dearer_after_the_commit(**terms):
    desk = await Desk.with_fleet(4)
    await desk.call("set_gateway_terms", gateway="all", price_per_min=5)
    await desk.call("set_gateway_terms", gateway="North", price_per_min=1)
    await desk.call("commit_plan", result=(await desk.plan(**DAY))["id"])
    await desk.call("set_gateway_terms", gateway="North", price_per_min=50, **terms)
    return desk


@pytest.mark.parametrize("period", ["notice_s", "cancel_period_s"])
async def test_the_best_plan_leaves_alone_what_is_too_near_to_cancel(period):
    desk = await dearer_after_the_commit(**{period: "6h"})
    found = await desk.plan(hours=12, replan="best", as_of=START)
    near = [c.start_s for c in desk.scene.plan.contacts if c.start_s < seconds(START) + 6 * 3600]
    assert near == [row["from"] for row in found["contacts"] if row["gateway"] == "North"] != []
    assert found["summary"]["cancelled"] > 0 == found["summary"]["cancelling_fees"]


async def test_notice_counts_from_the_clock_and_is_given_as_a_reason():
    desk = await Desk.with_fleet(4)
    await desk.call("set_gateway_terms", gateway="North", notice_s="5h")
    found = await desk.plan(start="2026-07-24T02:00Z", hours=6)
    assert (await card(desk, found)).provenance.resolved["as_of"] == START
    assert min(r["start"] for r in found["contacts"] if r["gateway"] == "North") >= "2026-07-24T05"
    assert "at North before 2026-07-24 05:00 UTC" in found["warnings"][0]
    unbooked = await desk.rows(found, "unbooked")
    assert {r["gateway"] for r in unbooked if "notice" in r["reason"]} == {"North"}
    said = next(i for i in (await card(desk, found)).insights if "not booked" in i.title)
    assert sum(map(int, re.findall(r"\d+", said.text))) == len(unbooked)
    assert len(unbooked) + len(found["contacts"]) == found["summary"]["passes"]


async def test_a_contact_inside_the_notice_period_stays_when_its_pass_moves():
    desk = await Desk.with_fleet(4)
    await desk.call("commit_plan", result=(await desk.plan(hours=8))["id"])
    await desk.call("set_gateway_terms", gateway="all", notice_s="4h")
    [fleet] = desk.scene.constellations
    rows = fleet.elements.rows.copy()
    rows["epoch_us"] += 55_000_000
    moved = fleet.replace(elements=replace(fleet.elements, rows=rows))
    desk.workbench.scene = desk.scene.replace(constellations=[moved])
    found = await desk.plan(hours=8, as_of=START, tolerance_s=30)
    assert found["summary"]["shifted"] > 0
    assert any("Too near to move" in each for each in found["warnings"])


async def test_after_an_outage_the_notice_counts_from_the_news():
    desk = await Desk.with_fleet(4)
    await desk.call("set_gateway_terms", gateway="all", price_per_min=5, cancel_period_s="1d")
    await desk.call("set_gateway_terms", gateway="North", price_per_min=1)
    await desk.call("commit_plan", result=(await desk.plan(**DAY))["id"])
    await desk.call("set_gateway_terms", gateway="all", notice_s="3h")
    found = await desk.call("outage_impact", gateway="North", down_from="02:00")
    new = [row for row in await desk.rows(found, "changes") if row["change"] == "new"]
    assert min(row["start"] for row in new) >= "2026-07-24T05"
    summary, spent = (
        found["summary"],
        sum(seconds(r["end"]) - seconds(r["start"]) for r in new) / 12,
    )
    assert summary["replanning_cost"] == summary["won_back_value"] == pytest.approx(spent, abs=0.01)
    assert summary["extra_cost"] == pytest.approx(spent - summary["lost_value"], abs=0.02)
    await desk.call("gateway_outage", gateway="North")
    assert (await desk.call("plan_contacts", hours=12))["summary"]["cancelling_fees"] == 0


async def test_a_cost_is_not_set_against_a_shortfall_and_a_small_shortfall_is_a_small_gap():
    desk = await Desk.with_fleet(30, 5, phasing=1, inclination_deg=80)
    met = (await desk.plan(objective="least_cost", daily_need_min=70, hours=8))["summary"]
    assert met["shortfall_min"] == 0 < met["first_come_short_min"]
    assert met["gain_over_first_come_percent"] is None
    short = (await desk.plan(objective="least_cost", daily_need_min=80, hours=8))["summary"]
    spare_min = short["objective_value"] - short["bound"]
    assert short["gap_percent"] == pytest.approx(100 * spare_min / (30 * 80 / 3), abs=0.01)


async def test_a_gateway_that_is_switched_off_loses_its_contacts():
    desk = await Desk.with_fleet(4)
    first = await desk.plan(hours=4)
    await desk.call("commit_plan", result=first["id"])
    count = sum(row["gateway"] == "North" for row in first["contacts"])
    [warning] = (await desk.call("toggle_gateways", gateways=["North"]))["warnings"]
    assert f"cancels {count} committed" in warning
    at_risk = await desk.rows(await desk.call("check_plan"), "at_risk")
    assert [row["cause"] for row in at_risk] == ["The gateway is switched off"] * count
    assert (await desk.plan(hours=4))["summary"]["cancelled"] == count


async def test_a_bound_that_is_of_no_use_is_called_so():
    desk = await Desk.with_fleet(60, sites={"North": (78.2, 15.4)})
    found = await desk.call("plan_contacts", objective="worst_gap", partial=True, hours=8)
    result = await card(desk, found)
    assert found["summary"]["gap_percent"] > 25
    assert "too loose" in result.headline
    assert "too loose" in next(each.text for each in result.insights if each.title == "Optimality")
