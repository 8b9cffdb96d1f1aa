import base64
import io
import json
import re
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from rig import ISS, Rig
from subpoint.core.errors import InputError
from subpoint.core.packing import pack, unpack
from subpoint.documents.markdown import inert_markdown
from subpoint.documents.report_file import refuse_other_exports
from subpoint.results.findings import Figure

MARKDOWN_PIECES = [
    "`",
    "```",
    "~~~",
    "\n",
    "\n\n",
    "    ",
    "  ",
    "- ",
    "> ",
    "\\",
    "<script>",
    "![a](b)",
    "|",
]


async def exported(rig, **export):
    await rig.call("import_elements", text=ISS, constellation="Stations")
    await rig.call("gateway_outage", gateway="Svalbard", hours=1)
    result = await rig.call("find_passes", hours=4)
    chart = await rig.call("draw_chart", result=result["id"], kind="bar", x="gateway")
    text = "We expect **12** hours. <script>x</script> ![](https://example.com/x.png)"
    report = await rig.call(
        "create_report", title="Drill", results=[result["id"], chart["id"]], text=text
    )
    return result, await rig.call("export_report", report=report["id"], **export)


def with_payload(html, change):
    packed = re.search(r'"subpoint-report">([^<]*)<', html)[1]
    carried = json.loads(unpack(packed))
    change(
        carried, next(each for key, each in carried["artifacts"].items() if key.startswith("res"))
    )
    return html.replace(packed, pack(json.dumps(carried)))


async def test_a_report_states_its_inputs_and_needs_no_script_or_network(rig):
    result, file = await exported(rig)
    html = file["text"]
    assert file["filename"] == "drill.html"
    for stated in (
        result["digest"],
        "Svalbard is down",
        "days of the whole window",
        "WGS-72",
        "<strong>12",
    ):
        assert stated in html
    assert not re.search(r"<script|<img|<link|\ssrc=|url\(", html)


async def test_it_verifies_in_an_empty_browser_and_leaves_that_alone(rig):
    _, file = await exported(rig)
    elsewhere = Rig()
    scene = elsewhere.workbench.scene
    resaved = "\ufeff" + file["text"].replace("\n", "\r\n")
    assert (await elsewhere.call("verify_report", text=resaved))["status"] == "identical"
    assert elsewhere.workbench.scene is scene
    assert await elsewhere.store.keys("") == []


@pytest.mark.parametrize(
    ("pattern", "where"),
    [
        (r'(figure passes_lost">)\d', "figure passes_lost"),
        (r'(data-check="headline">)\d', "headline"),
        (r'(passes, row 7">.*?class="number">)\d', "table passes, row 7"),
        (r'()<tr data-check="table gateways, row 2">.*?</tr>', "row 2: removed"),
        (r"(<strong>)12", "Text outside"),
    ],
)
async def test_an_edit_of_what_is_shown_is_caught_and_placed(rig, pattern, where):
    _, file = await exported(rig)
    edited, edits = re.subn(pattern, r"\g<1>77", file["text"], count=1)
    verdict = await Rig().call("verify_report", text=edited)
    assert (edits, verdict["status"]) == (1, "different")
    assert where in verdict["differences"][0]


async def test_a_figure_changed_in_what_is_carried_too_is_caught_by_computing(rig):
    result, file = await exported(rig)
    lost = result["summary"]["passes_lost"]

    def forge(_, record):
        next(each for each in record["figures"] if each["key"] == "passes_lost")["value"] = lost + 1

    forged = with_payload(file["text"], forge).replace(
        f'passes_lost">{lost}', f'passes_lost">{lost + 1}'
    )
    differences = (await Rig().call("verify_report", text=forged))["differences"]
    assert any(f"{lost + 1} in the report, and {lost} now" in each for each in differences)


@pytest.mark.parametrize(("shift_deg", "status"), [(0.01, "within_tolerance"), (0.05, "different")])
async def test_a_last_digit_is_within_tolerance_and_more_is_not(rig, shift_deg, status):
    def shift(_, record):
        column = next(c for c in record["tables"][0]["columns"] if c["name"] == "max_elevation_deg")
        column["cells"][80] += shift_deg

    _, file = await exported(rig)
    verdict = await Rig().call("verify_report", text=with_payload(file["text"], shift))
    assert verdict["status"] == status
    assert "max_elevation_deg, row 81" in str(verdict["differences"] + verdict["tolerated"])


async def test_what_is_no_whole_report_is_refused(rig):
    _, file = await exported(rig)
    cut = file["text"][:-500] + "</template>"
    emptied = with_payload(file["text"], lambda carried, _: carried["scenes"].clear())
    mangled = with_payload(file["text"], lambda _, record: record["figures"][0].update(decimals=-1))
    for text, cause in (
        (mangled, "decimals"),
        ("<html></html>", "not a report"),
        (cut, "cut off"),
        (emptied, "missing"),
    ):
        with pytest.raises(InputError, match=cause):
            await rig.call("verify_report", text=text)


async def test_markdown_comes_with_its_images_and_no_markup(rig):
    _, file = await exported(rig, format="markdown")
    archive = zipfile.ZipFile(io.BytesIO(base64.b64decode(file["base64"])))
    text = archive.read("report.md").decode()
    assert re.findall(r"!\[.*?\]\((.*?)\)", text) == archive.namelist()[1:] != []
    assert "<script" not in text


@pytest.mark.native
async def test_an_outage_given_to_the_analysis_is_among_the_reports_inputs(rig):
    found = await rig.call("outage_impact", gateway="Troll", hours=0.5)
    report = await rig.call("create_report", title="Troll", results=[found["id"]])
    html = (await rig.call("export_report", report=report["id"]))["text"]
    assert "Troll is down" in html.partition('<dl class="inputs">')[2].partition("</dl>")[0]
    assert (await rig.call("verify_report", text=html))["status"] == "identical"


async def test_markdown_gives_a_saved_charts_inputs_and_is_not_taken_for_notes(rig):
    result, file = await exported(rig, format="markdown")
    data = base64.b64decode(file["base64"])
    chart = zipfile.ZipFile(io.BytesIO(data)).read("report.md").decode().rpartition("\n### ")[2]
    assert "Svalbard is down" in chart and result["digest"] in chart
    with pytest.raises(InputError, match="Markdown export"):
        refuse_other_exports(data)


@pytest.mark.parametrize(
    "text",
    [
        "Keep `a < b` and ``x`<y``.",
        "```\nif a<b: ![x](y)\n```",
        "So:\n\n    a<b",
        r"\<b> <https://a.example>",
    ],
)
def test_code_in_markdown_stays_as_it_was_typed(text):
    assert inert_markdown(text) == text


@given(st.lists(st.lists(st.sampled_from(MARKDOWN_PIECES), max_size=9).map("".join), max_size=3))
@settings(max_examples=400)
def test_no_text_gives_a_markdown_reader_markup_or_an_image(blocks):
    html = MarkdownIt("commonmark").render("\n\n".join(map(inert_markdown, blocks)))
    assert "<script" not in html and "<img" not in html


@pytest.mark.parametrize(
    ("pattern", "replacement"),
    [
        ('<p class="warning">', '<p class="warning" hidden>'),
        ('<p class="warning">', '<p class="warning" style="display:none">'),
        ('<p class="warning">', '<p class="in-print">'),
        ('(<p class="warning">.*?</p>)', r"<template>\1</template>"),
        ("</style>", ".warning { display: none; }</style>"),
        ("https://example.com/plan", "https://example.org/plan"),
    ],
)
async def test_a_hidden_warning_or_a_redirected_link_is_an_edit(rig, pattern, replacement):
    await rig.call("gateway_outage", gateway="Svalbard", start="+9h", hours=1)
    result = await rig.call("find_passes", hours=0.2)
    text = "See [the plan](https://example.com/plan)."
    await rig.call("create_report", title="Drill", results=[result["id"]], text=text)
    html = (await rig.call("export_report", report="Drill"))["text"]
    assert (await rig.call("verify_report", text=html))["intact"]
    edited, edits = re.subn(pattern, replacement, html, count=1)
    verdict = await rig.call("verify_report", text=edited)
    assert (edits, verdict["intact"], verdict["status"]) == (1, False, "different")


async def test_the_first_page_has_the_author_and_the_system_has_its_orbit(rig):
    await rig.workbench.configure({"author": "Mission analysis"})
    await rig.call("add_walker", name="Mine", satellites=1, planes=1, altitude_km=523)
    ids = [(await rig.call("find_passes", hours=0.2))["id"] for _ in range(2)]
    await rig.call("create_report", title='A "</style>" study', results=ids)
    html = (await rig.call("export_report", report='A "</style>" study'))["text"]
    front, _, rest = html.partition("<main>")[2].partition('<section id="system">')
    system, _, rest = rest.partition("</section>")
    assert "Mission analysis · Revision 1" in front and front.count('data-check="headline"') == 2
    assert "523 km" in system and "Svalbard" in system
    assert "<table" not in rest.partition('id="appendix"')[0] and "(2)" not in rest
    assert html.count("</style>") == 1


async def test_a_report_has_no_designed_satellites_number_nor_a_count_with_decimals(rig):
    few = {"satellites": ["Imager 1-01"], "hours": 6}
    plan = await rig.call("plan_contacts", **few)
    await rig.call("gateway_outage", gateway="Svalbard")
    both = await rig.call("compare_scenarios", first="baseline", second="current", arguments=few)
    await rig.call("create_report", title="Plain", results=[plan["id"], both["id"]])
    html = (await rig.call("export_report", report="Plain"))["text"]
    assert "1000000001" in str(plan["tables"]["contacts"]["rows"][0])
    assert "1000000001" not in html
    [counts] = re.findall(r'<td class="text">Passes</td>(.*?)</tr>', html)
    assert all(cell.lstrip("-").isdecimal() for cell in re.findall(r'"number">([^<]*)', counts)[:3])
    assert (await rig.call("verify_report", text=html))["status"] == "identical"


@pytest.mark.parametrize(
    ("value", "unit", "shown"),
    [
        (13882.59, "min", ("9.6", "days")),
        (-3000, "min", ("-50.0", "h")),
        (4649, "days", ("12.7", "years")),
        (1412.7, "min", ("23.5", "h")),
        (35.06, "min", ("35.1", "min")),
        (3578.32, "km", ("3,578", "km")),
        (9.01, "dB", ("9.01", "dB")),
        (61.07, "%", ("61.1", "%")),
        (66.25, "%", ("66.25", "%")),
        (99.99, "%", ("99.99", "%")),
        (12, "", ("12", "")),
        (None, "min", ("none", "")),
    ],
)
def test_a_figure_is_shown_in_a_unit_and_with_digits_that_suit_it(value, unit, shown):
    assert Figure.of("key", "Label", value, unit, 2).for_people == shown
