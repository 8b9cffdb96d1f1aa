"""The CSV of millions of passes, saved from the page, beside CPython's csv module."""

import csv
import io
import itertools
import json
import time
from pathlib import Path

from bench.harness.catalogues import EPOCH, catalogue, twelve_sites
from bench.harness.session import Bench, Tab

SAMPLE = 100_000
TARGET_S = 45


def run(bench: Bench) -> None:
    with bench.browser() as tab:
        tab.start()
        tab.call("new_scene")
        tab.call("import_elements", text=catalogue("starlink").text)
        tab.call("import_gateways", text=twelve_sites())
        found = tab.call("find_passes", start=EPOCH.isoformat(), hours=230)
        rows, before_mb = found["summary"]["passes"], tab.peak_memory_mb()
        step = {"tool": "export_table", "arguments": {"result": found["id"]}}
        workflow = {"format": "subpoint.workflow", "version": 1, "id": "w", "name": "Export"}
        tab.call("import_workflow", text=json.dumps(workflow | {"steps": [step]}))
        path, ours_s = _saved(tab, f"/export_table {found['id']}")
        workflow_s = _saved(tab, "/run_workflow Export")[1]
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = list(itertools.islice(file, 1, SAMPLE + 1))
            count = len(lines) + sum(1 for _ in file)
        size_mb, after_mb = path.stat().st_size / 1e6, tab.peak_memory_mb()
    cells, out = list(csv.reader(lines)), io.StringIO()
    began = time.perf_counter()
    csv.writer(out).writerows(cells)
    bench.row(
        f"Export: the CSV of {rows:,} passes, {size_mb:,.0f} MB, until it is on disk",
        ours_s,
        f"CPython's csv module on cells that are text already, scaled from {SAMPLE:,} rows,",
        (time.perf_counter() - began) * rows / SAMPLE,
    )
    verdict = "met" if max(ours_s, workflow_s) <= TARGET_S else "MISSED"
    bench.note(f"from a workflow {workflow_s:.1f} s; target {TARGET_S} s: {verdict}")
    bench.note(f"peak memory {before_mb:,.0f} MB after the search, {after_mb:,.0f} MB after both")
    bench.check(count == rows and out.getvalue() == "".join(lines), "every row, in the same text")


def _saved(tab: Tab, command: str) -> tuple[Path, float]:
    box = tab.page.get_by_role("textbox", name="Message")
    box.fill(command)
    began = time.perf_counter()
    with tab.page.expect_download(timeout=600_000) as waiting:
        box.press("Enter")
    return Path(waiting.value.path()), time.perf_counter() - began
