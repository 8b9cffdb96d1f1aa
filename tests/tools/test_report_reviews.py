"""Requirements and revisions of a report."""

import pytest

from rig import Rig
from subpoint.core.errors import InputError


async def reviewed(rig):
    """Return the summary of a search that a report holds, and a call that adds a requirement."""
    found = await rig.call("find_passes", hours=2)
    chart = await rig.call("draw_chart", result=found["id"], kind="bar", x="gateway")
    await rig.call("create_report", title="Review", results=[found["id"], chart["id"]], text="Why")

    def require(**limits):
        call = {"report": "Review", "text": "Enough", "result": found["id"]}
        return rig.call("add_requirement", **call | limits)

    return found["summary"], require


async def test_a_requirement_has_its_margin_in_the_figures_unit(rig):
    summary, require = await reviewed(rig)
    minutes, passes = summary["pass_minutes"], summary["passes"]
    row = await require(figure="pass time", at_least="2 h")
    assert (row["value"], row["unit"], row["met"]) == (minutes, "min", True)
    assert row["margin"] == pytest.approx(minutes - 120)
    assert (await require(figure="Passes", at_most=passes))["met"]
    row = await require(figure="passes", at_least=1, at_most=passes - 3)
    assert (row["met"], row["margin"]) == (False, -3)
    for limits, cause in (
        ({"figure": "passes"}, "at_least or at_most"),
        ({"figure": "colour", "at_most": 1}, r"Passes \(passes\)"),
        ({"figure": "pass_minutes", "at_most": "3 km"}, "km"),
        ({"figure": "passes", "at_least": 2, "at_most": 1}, "nothing could meet"),
    ):
        with pytest.raises(InputError, match=cause):
            await require(**limits)


async def test_a_report_reads_in_the_units_of_its_tiles_and_never_rounds_a_limit(rig):
    summary, require = await reviewed(rig)
    minutes = summary["pass_minutes"]
    hours = f"{minutes / 60:.1f} h"
    for limit in ("3 days", 200, minutes + 0.01):
        await require(figure="pass_minutes", at_most=limit)
    html = (await rig.call("export_report", report="Review"))["text"]
    assert f"{hours}ours in all" in html
    assert f"at most 72 h</td> <td>{hours}</td> <td>+{72 - minutes / 60:.1f} h<" in html
    assert "at most 200 min<" in html
    assert f"<td>{minutes:,.1f} min</td> <td>+0.01 min<" in html
    assert (await Rig().call("verify_report", text=html))["status"] == "identical"
    edited = html.replace(f"{hours}ours in all", "1 hour in all")
    assert "headline" in (await Rig().call("verify_report", text=edited))["differences"][0]


async def test_verification_covers_the_verdicts(rig):
    _, require = await reviewed(rig)
    await require(figure="passes", at_most=1)
    html = (await rig.call("export_report", report="Review"))["text"]
    assert (await Rig().call("verify_report", text=html))["status"] == "identical"
    verdict = await Rig().call("verify_report", text=html.replace("<td>not met<", "<td>met<"))
    assert "requirement 1" in verdict["differences"][0]


async def test_an_update_is_a_new_revision_and_the_earlier_one_stays(rig):
    summary, require = await reviewed(rig)
    await require(figure="passes", at_least=summary["passes"])
    before = await rig.call("open_report", report="Review")
    same = await rig.call("update_report", report="Review")
    assert same["changes"] == ["No key figure or verdict changed."]
    await rig.call("gateway_outage", gateway="Svalbard", hours=3)
    left = (await rig.call("find_passes", hours=2))["summary"]["passes"]
    updated = await rig.call("update_report", report="Review")
    assert (updated["id"], updated["revision"]) == (before["id"], 3)
    assert updated["changes"][0] == "“Enough” is now not met."
    assert f"Passes went from {summary['passes']:,} to {left:,}." in updated["changes"][1]
    after = (await rig.call("open_report", report="Review"))["blocks"]
    assert after[0]["text"] == "Why" and after[1]["summary"]["passes"] == left
    first = await rig.call("open_report", report="Review (revision 1)")
    assert first["blocks"] == before["blocks"]
    assert (await rig.call("verify_report", report="Review"))["status"] == "identical"


async def test_an_update_that_cannot_run_leaves_the_report_as_it_was(rig):
    found = await rig.call("find_passes", hours=1, gateways=["Troll"])
    await rig.call("create_report", title="Review", results=[found["id"]])
    await rig.call("remove_gateway", gateway="Troll")
    with pytest.raises(InputError, match=r"the report is as it was.*Troll"):
        await rig.call("update_report", report="Review")
    assert (await rig.call("open_report", report="Review"))["blocks"][0]["artifact"] == found["id"]


async def test_an_update_judges_no_absent_figure_and_brings_no_stale_block_back(rig):
    await rig.call("gateway_outage", gateway="Svalbard", hours=1)
    _, require = await reviewed(rig)
    await require(figure="Passes lost", at_most=1000)
    removed = (await require(figure="passes", at_least=1))["block"]
    await rig.call("edit_report", report="Review", block=removed, remove=True)
    await rig.call("reset_scenario")
    changes = (await rig.call("update_report", report="Review"))["changes"]
    assert changes[0].startswith("“Enough” is now not judged, since")
    with pytest.raises(InputError, match="not removed from this revision"):
        await rig.call("edit_report", report="Review", block=removed, restore=True)


@pytest.mark.native
async def test_an_update_leaves_a_dated_outage_where_it_was(rig):
    down = {"down_from": "2026-07-26T01:00:00Z", "down_until": "2026-07-26T02:00:00Z"}
    await rig.call("set_clock", time="2026-07-26T00:00:00Z")
    await rig.call("outage_impact", gateway="Troll", satellites=["Imager"], hours=3, **down)
    await rig.call("create_report", title="Review", results=["latest"])
    await rig.call("set_clock", time="+30min")
    await rig.call("update_report", report="Review")
    name = (await rig.call("open_report", report="Review"))["blocks"][0]["name"]
    assert "00:30" in name and "down from 01:00 to 02:00" in name
