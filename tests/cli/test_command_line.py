import csv
import json
import os
import pty
import subprocess
import sys
import termios
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import subpoint
from rig import ISS
from subpoint.api import Session
from subpoint.cli import main

pytestmark = pytest.mark.native

FILES = ["--elements", "iss.tle", "--gateways", "sites.csv", "--clock", "2026-07-24"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("iss.tle").write_text(ISS, "utf-16")
    Path("sites.csv").write_text("Name;Lat;Lon\nKöln;50,9;6,9\nCape Town;-34,0;18,4\n", "cp1252")


def run(capsys, *arguments):
    status = main([*arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_a_tool_on_files_writes_the_table_that_the_api_gives(capsys):
    status, answer = run(
        capsys, "run", "find_passes", "hours=2d", *FILES, "gateways=köln", "--out", "p.csv"
    )
    session = Session()
    for name in ("iss.tle", "sites.csv"):
        session.open(name)
    result = session.analyse("find_passes", start="2026-07-24", hours=48, gateways=["Köln"])
    rows, columns = (
        list(csv.DictReader(Path("p.csv").read_text().splitlines())),
        session.table(result),
    )
    assert (status, answer["digest"]) == (0, result.digest)
    assert [np.datetime64(row["aos"][:-1]) for row in rows] == list(columns["aos"]) != []
    assert set(columns["gateway"]) == {"Köln"}


def test_a_workflow_on_a_scenario_writes_a_report_and_verify_sets_its_status(capsys):
    assert (
        main(
            ["run", "export_scenario", *FILES, "--before", "/raise_mask Köln 20", "--out", "s.json"]
        )
        == 0
    )
    assert (
        main(
            ["run", "outage-drill", "gateway=Cape Town", "--scenario", "s.json", "--out", "r.html"]
        )
        == 0
    )
    html = Path("r.html").read_text()
    assert all(part in html for part in ("<svg", "mask raised to 20°", "Cape Town is down"))
    Path("edited.html").write_text(html.replace('passes_lost">', 'passes_lost">1'))
    capsys.readouterr()
    verdicts = [
        run(capsys, "verify", name) for name in ("r.html", "edited.html", "iss.tle", "none")
    ]
    assert [(status, answer.get("status")) for status, answer in verdicts] == [
        (0, "identical"),
        (1, "different"),
        (2, None),
        (2, None),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["find_pases"], "Nearest: find_passes"),
        (["find_pases", "--list"], "Nearest: find_passes"),
        (["export_elements", "--batch", "rows.csv", "--out", "e.tle"], "holds one file"),
        (["export_elements", "--out", "none/e.tle"], "no folder"),
        (["find_passes", "--scenario", "sites.csv"], "sites.csv: It is not valid JSON"),
        (["find_passes", "24"], "NAME=VALUE"),
        (["find_passes"], "no satellites"),
        (["find_passes", *FILES, "--out", "p.pdf"], "must end in"),
        (["find_passes", "--elements", "none.tle"], "none.tle cannot be read"),
    ],
)
def test_a_refusal_names_its_cause(capsys, arguments, cause):
    status, answer = run(capsys, "run", *arguments)
    assert (status, cause in answer["error"]) == (2, True)


def test_a_batch_runs_each_row_on_its_own_copy_of_the_scene(capsys):
    Path("rows.csv").write_text("\ufeffGateway;outage_hours\nKöln;24\n\nCape Town;24\n")
    _, both = run(capsys, "run", "outage-drill", *FILES, "--batch", "rows.csv", "--out", "all.html")
    _, alone = run(capsys, "run", "outage-drill", "gateway=Cape Town", "outage_hours=24", *FILES)
    assert both[0]["digests"] != both[1]["digests"] == alone["digests"]
    assert len(run(capsys, "verify", "all.html")[1]["results"]) == 2


def test_a_batch_may_have_the_line_ends_of_excel_for_mac(capsys):
    Path("rows.csv").write_bytes(b"hours,mask_deg\r1,5\r2,5\r")
    status, answers = run(capsys, "run", "find_passes", *FILES, "--batch", "rows.csv")
    assert (status, [each["provenance"]["resolved"]["hours"] for each in answers]) == (0, [1, 2])


def test_a_long_batch_with_a_quote_left_open_is_refused(capsys):
    Path("rows.csv").write_text('gateways\n"Troll\n' + "Svalbard\n" * 20_000)
    status, answer = run(capsys, "run", "find_passes", *FILES, "--batch", "rows.csv")
    assert (status, "quotation mark" in answer["error"]) == (2, True)


def test_a_terminal_gets_a_progress_bar_and_a_pipe_none():
    command = [sys.executable, "-m", "subpoint", "run", "find_passes", "--preset", "starter"]
    environment = os.environ | {"PYTHONPATH": str(Path(subpoint.__file__).parent.parent)}
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    with subprocess.Popen(command, stderr=terminal, stdout=subprocess.DEVNULL, env=environment):
        os.close(terminal)
        shown = os.read(screen, 200)
    os.close(screen)
    assert b"% |" in shown
    assert subprocess.run(command, capture_output=True, env=environment, check=True).stderr == b""


def test_a_list_gives_the_arguments_of_a_tool_a_template_or_a_workflow_file(capsys):
    assert main(["run", "export_workflow", "workflow=outage-drill", "--out", "w.json"]) == 0
    assert "Wrote w.json" in capsys.readouterr().out
    for name in ("outage-drill", "w.json"):
        arguments = run(capsys, "run", name, "--list")[1]["arguments"]
        assert list(arguments) == ["gateway", "start", "outage_hours", "hours"]
    assert "min_peak_deg" in run(capsys, "run", "find-passes", "--list")[1]["arguments"]
    assert {"coverage", "outage-drill"} < {each["name"] for each in run(capsys, "run", "--list")[1]}
    assert run(capsys, "run", "w.json", "gateway=Köln", *FILES)[1]["digests"]


@pytest.mark.parametrize("rows_in_one_piece", [1, 100_000])
def test_a_sorted_table_is_written_whole_or_in_pieces(capsys, monkeypatch, rows_in_one_piece):
    monkeypatch.setattr("subpoint.tools.builtin.tables._ROWS_IN_ONE_PIECE", rows_in_one_piece)
    export = "export_table", "result=latest", "sort=-aos", "--before", "/find_passes"
    status, answer = run(capsys, "run", *export, *FILES, "--out", "p.csv")
    rises = [row["aos"] for row in csv.DictReader(Path("p.csv").read_text().splitlines())]
    assert (status, answer["message"]) == (0, f"Exported {len(rises)} rows.")
    assert rises == sorted(rises, reverse=True) and "text" not in answer


def test_an_export_without_out_says_that_nothing_was_written(capsys):
    assert main(["run", "export_elements", *FILES]) == 0
    assert "No file was written. Add --out" in capsys.readouterr().err


def test_a_preset_does_not_silently_replace_a_scenario(capsys):
    with pytest.raises(SystemExit):
        main(["run", "find_passes", "--scenario", "s.json", "--preset", "starter"])
    assert "not allowed with" in capsys.readouterr().err


def test_help_after_a_name_is_about_that_tool(capsys):
    assert main(["run", "find_passes", "--help"]) == 0
    assert "min_peak_deg" in capsys.readouterr().out
    with pytest.raises(SystemExit):
        main(["run", "--help"])
    assert "--scenario" in capsys.readouterr().out


def test_warnings_name_the_file_of_a_rejected_line_and_an_idle_scheduler(capsys):
    Path("more.csv").write_text("name,lat,lon\nA,1,2\nB,100,200\n")
    options = [*FILES, "--gateways", "more.csv", "--scheduler", "unused"]
    assert main(["run", "find_passes", "hours=1", *options]) == 0
    warnings = capsys.readouterr().err
    assert "more.csv: line 3" in warnings and "find_passes runs here" in warnings


def test_a_workflows_export_step_writes_a_file_and_replaces_none(capsys):
    steps = [
        {"tool": "find_passes", "arguments": {"hours": 1}},
        {"tool": "export_table", "arguments": {"result": "$1.id"}},
    ]
    workflow = {"format": "subpoint.workflow", "version": 1, "id": "", "name": "W", "steps": steps}
    Path("w.json").write_text(json.dumps(workflow))
    files = [run(capsys, "run", "w.json", *FILES)[1]["files"][0] for _ in range(2)]
    assert files[0]["path"] != files[1]["path"]
    assert all(Path(each["path"]).read_bytes().decode() == each["text"] for each in files)


def test_climates_come_from_itur_or_the_command_says_how_to_get_it(tmp_path, capsys):
    sites = tmp_path / "sites.csv"
    sites.write_text("name,lat,lon,height_m,rain_height_km\nSingapore,1.35,103.8,30,4.5\n")
    status, printed = main(["climate", str(sites)]), capsys.readouterr()
    if find_spec("itur"):
        [row] = csv.DictReader(printed.out.splitlines())
        assert (status, row["rain_height_km"]) == (0, "4.5")
        assert float(row["rain_rate_mm_h"]) == pytest.approx(100.15, abs=0.01)
    else:
        assert (status, "pip install '.[itur]'" in printed.err) == (2, True)
