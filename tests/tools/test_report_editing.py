import re

import pytest

from subpoint.core.errors import InputError


async def texts(rig):
    return [each.get("text") for each in (await rig.call("open_report", report="R"))["blocks"]]


async def test_a_removed_block_comes_back_in_its_place_though_its_id_was_taken(rig):
    await rig.call("create_report", title="R", text="one")
    await rig.call("add_to_report", report="R", text="two")
    [undo] = (await rig.call("edit_report", report="R", block=2, remove=True))["offers"]
    await rig.call("add_to_report", report="R", text="three")
    await rig.call(undo["tool"], **undo["arguments"])
    assert await texts(rig) == ["one", "two", "three"]
    with pytest.raises(InputError, match="back already"):
        await rig.call(undo["tool"], **undo["arguments"])


async def test_text_typed_into_a_block_that_was_removed_is_kept(rig):
    await rig.call("create_report", title="R", text="one")
    await rig.next_visit().call("edit_report", report="R", block=1, remove=True)
    await rig.call("edit_report", report="R", block=1, text="one more", was="one")
    assert await texts(rig) == ["one more"]


async def test_a_template_sorts_results_into_its_sections_and_exports_only_the_used_ones(rig):
    few = {"satellites": ["Imager 1-01"], "hours": 3}
    passes, eclipses = [(await rig.call(t, **few))["id"] for t in ("find_passes", "find_eclipses")]
    await rig.call("create_report", title="PDR", template="design_review", results=[passes])
    await rig.call("add_to_report", report="PDR", results=[eclipses])
    blocks = (await rig.call("open_report", report="PDR"))["blocks"]
    order = [b.get("artifact") or b["text"] for b in blocks if b["kind"] != "text"]
    assert order[:5] == [
        "Orbit and lifetime",
        eclipses,
        "Coverage and service",
        "Ground segment",
        passes,
    ]
    html = (await rig.call("export_report", report="PDR"))["text"]
    assert "Ground segment" in html
    assert "Coverage and service" not in html
    assert blocks[0]["prompt"] not in html


async def test_a_block_shows_what_its_author_chose_and_still_verifies(rig):
    found = await rig.call("find_passes", hours=2)
    await rig.call("create_report", title="Short", results=[found["id"]] * 2)
    block = {"report": "Short", "block": 1}
    columns = {"passes": ["gateway", "aos"]}
    await rig.call(
        "edit_report", **block, figures=["Mean pass"], tables=["passes"], columns=columns
    )
    await rig.call("edit_report", **block, charts=[2], appendix=False)
    for wrong in ({"figures": ["colour"]}, {"charts": [9]}, {"columns": {"passes": ["x"]}}):
        with pytest.raises(InputError):
            await rig.call("edit_report", **block, **wrong)
    await rig.call("update_report", report="Short")
    html = (await rig.call("export_report", report="Short"))["text"]
    chosen, usual = re.findall(r'<section id="res.*?</section>', html, re.S)
    assert re.findall(r"<dt>(.*?)<", chosen) == ["Mean pass"]
    assert re.findall(r"<th scope[^>]*>(\w+)", chosen) == ["Gateway", "Rise"]
    assert "Passes by peak elevation" in chosen
    assert "Pass time" in usual
    assert "By gateway" not in html
    assert (await rig.call("verify_report", text=html))["status"] == "identical"
    edited = await rig.call("verify_report", text=html.replace('"text">Troll<', '"text">Trull<', 1))
    assert "table passes, row" in edited["differences"][0]
