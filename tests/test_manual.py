import json
import re
import shlex

import jsonschema
import pytest

from manual import DOCS, ROOT, RUN_IN_THE_PAGE, examples
from rig import ISS
from subpoint.analysis.catalogue import ANALYSES
from subpoint.cli import main
from subpoint.manual.pages import anchor_of
from subpoint.tools.builtin.analyses import as_tool
from subpoint.tools.commands import read_arguments, split_command
from subpoint.tools.reference import generated_pages
from subpoint.tools.tool import DECLARED

pytestmark = pytest.mark.native


def test_the_generated_pages_are_current():
    for name, text in generated_pages().items():
        assert (DOCS / name).read_text("utf-8") == text, "python -m subpoint.tools.reference docs"


def test_every_link_leads_to_a_page_and_a_heading():
    for page in (ROOT / "README.md", *DOCS.glob("*.md")):
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = (page.parent / path if path else page).read_bytes().decode(errors="ignore")
            headings = [anchor_of(h) for h in re.findall(r"^#+ (.*)", target, re.M)]
            assert anchor in ("", *headings), (page.name, path, anchor)


async def test_an_exported_scenario_fits_the_published_schema(rig):
    await rig.call("import_elements", text=ISS)
    await rig.call("gateway_outage", gateway="Troll", hours=1)
    await rig.call("commit_plan", result=(await rig.call("plan_contacts", hours=0.3))["id"])
    text = (await rig.call("export_scenario"))["text"]
    schema = json.loads((DOCS / "scenario.schema.json").read_text("utf-8"))
    jsonschema.validate(json.loads(text), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(text.replace('"lat_deg":78.23', '"lat_deg":178')), schema)


def test_the_shell_and_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line in "".join(examples("scripting.md", "console")).splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    exec(examples("scripting.md", "python")[0], {})
    printed = capsys.readouterr().out
    assert "Identical" in printed
    assert "passes over Svalbard" in printed


async def test_the_example_analysis_needs_only_its_line_in_the_catalogue(rig, monkeypatch):
    module = {}
    exec(examples("architecture.md", "python")[0], module)
    monkeypatch.setitem(ANALYSES, "radii", module["RADII"])
    monkeypatch.setitem(DECLARED, "radii", as_tool(module["RADII"]))
    result = await rig.call("radii")
    assert result["summary"]["highest_km"] == pytest.approx(6378 + 780, abs=15)
    report = await rig.call("create_report", title="T", results=[result["id"]])
    assert (await rig.call("verify_report", report=report["id"]))["status"] == "identical"


WITH_COMMANDS = {
    page.name for page in DOCS.glob("*.md") if "```commands" in page.read_text("utf-8")
}


# For each walk, this is a figure that its tool gives when that is last called there.
FIGURES = {
    "analyses.md": ("coverage", "coverage_percent", 73.428),
    "imaging.md": ("plan_imaging", "weight_percent", 82.35),
    "lifetime-and-conjunctions.md": ("orbit_lifetime", "lifetime_days", 2802),
    "operations.md": ("check_plan", "lost_min", 64),
    "orbits.md": ("launch_timeline", "first_contact_min", 18.3),
    "planning.md": ("outage_impact", "won_back_min", 36),
    "providers.md": ("plan_contacts", "cost", 10_206),
    "radio.md": ("link_budget", "margin_db", 3.1),
    "service.md": ("service", "service_percent", 93.333),
    "station.md": ("track_pass", "max_elevation_deg", 19.3),
}


@pytest.mark.parametrize("page", sorted(WITH_COMMANDS - {*RUN_IN_THE_PAGE}))
async def test_each_pages_commands_run(rig, page):
    summaries = {}
    for line in re.split(r"\n(?=/)", "".join(examples(page, "commands")).strip()):
        name, rest = split_command(line)
        answer = await rig.call(
            name, **read_arguments(rig.workbench.tool(name), rest, rig.workbench.scene)
        )
        assert not answer["message"].startswith(("Nothing", "No ")), line
        summaries[name] = answer.get("summary")
        assert name != "add_requirement" or answer["met"], answer["message"]
        assert not line.endswith("=25 years") or "at most 25 years" in answer["message"]
    assert name in ("create_report", "add_requirement")
    [report] = (await rig.workbench.library.listing("report")).entries[:1]
    assert "Appendix" in (await rig.call("export_report", report=report.id))["text"]
    tool, key, expected = FIGURES[page]
    assert summaries[tool][key] == pytest.approx(expected, rel=1e-3)
