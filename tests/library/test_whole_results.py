import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from changed_engine import change_passes, in_rows
from library.release import CALLS, with_the_released_store
from rig import Rig
from subpoint.analysis.coverage.coverage import COVERAGE
from subpoint.core.errors import DamagedError, SubpointError
from subpoint.core.progress import Progress, finish
from subpoint.library.result import FIRST_ROWS, StoredTable
from subpoint.library.usage import usage
from subpoint.results import table

PASSES = CALLS["find_passes"]
ROW = st.tuples(
    st.integers(-(2**63), 2**63 - 1),
    st.floats(-1e300, 1e300) | st.floats(-1e3, 1e3) | st.just(np.nan),
    st.floats(0, 4e9) | st.just(np.nan),
    st.text(max_size=5),
    st.booleans(),
)


async def entries(rig):
    return {each["id"]: each for each in (await rig.call("search_library", limit=99))["artifacts"]}


def forbid_computing(monkeypatch):
    change_passes(monkeypatch, lambda _: pytest.fail("A stored table was computed again."))


@given(st.lists(ROW, min_size=1, max_size=6), st.integers(0, 3))
def test_any_table_is_stored_without_loss(rows, decimals):
    integers, numbers, times, texts, flags = zip(*rows * (FIRST_ROWS + 1), strict=True)
    columns = [
        table.integers("i", "I", integers),
        table.numbers("n", "N", numbers, "", decimals),
        table.times("t", "T", times, decimals),
        table.texts("s", "S", texts),
        table.flags("f", "F", flags),
    ]
    original = table.Table("all", "All", columns)
    stored, records = finish(StoredTable.of(original).with_columns(original, Progress()))
    assert stored.from_records(records).rows() == original.rows()


async def test_every_page_of_a_stored_result_is_read_without_computing(rig, monkeypatch):
    result = (await rig.call("find_passes", hours=12))["id"]
    page = {"result": result, "offset": 1500, "sort": "-duration_s"}
    expected = await rig.call("read_table", **page), await rig.call("export_table", result=result)
    backup = (await rig.call("backup_library"))["text"]
    forbid_computing(monkeypatch)
    elsewhere = Rig()
    await elsewhere.call("restore_library", text=backup)
    for visit in (rig.next_visit(), elsewhere):
        assert await visit.call("read_table", **page) == expected[0]
        assert await visit.call("export_table", result=result) == expected[1]
    assert len(expected[0]["rows"]) == 20


async def test_equal_results_share_their_rows_until_the_last_is_cleared(rig):
    first = (await rig.call("find_passes", hours=24))["id"]
    columns = await rig.store.keys("column/")
    second, shown = [(await rig.call("find_passes", hours=24))["id"] for _ in range(2)]
    report = (await rig.call("create_report", title="R", results=[shown]))["id"]
    assert await rig.store.keys("column/") == columns != []

    measured = await usage(rig.workbench.library)
    assert {entry.id for entry, _ in measured.clearable} == {first, second}
    rows = [row for row in await rig.store.scan("") if not row.key.startswith("entry/")]
    assert sum(measured.bytes_by_part.values()) == sum(len(row.text) for row in rows)

    await rig.call("delete_artifact", artifact=report)
    cleared = await rig.call("clear_results", results=[first, second, shown])
    assert (cleared["deleted"], cleared["kept"]) == (2, 1)
    assert await rig.store.keys("column/") == columns
    await rig.call("empty_trash")
    await rig.call("clear_results", results=[shown])
    assert await rig.store.keys("") == ["guard"]


@pytest.mark.parametrize("mended_by", ["backup", "running again"])
async def test_a_damaged_column_is_noticed_and_can_be_mended(rig, mended_by):
    result = (await rig.call("find_passes", hours=4))["id"]
    expected = await rig.call("export_table", result=result)
    backup = (await rig.call("backup_library"))["text"]
    row = (await rig.store.scan("column/"))[0]
    await rig.store.commit({row.key: row.text.replace('"low":', '"low":1')})
    rig.workbench.results.forget()
    with pytest.raises(DamagedError, match="missing or altered"):
        await rig.call("export_table", result=result)
    if mended_by == "backup":
        await rig.call("restore_library", text=backup)
    else:
        await rig.call("find_passes", hours=4)
    assert await rig.next_visit().call("export_table", result=result) == expected


async def test_a_released_result_is_completed_once_and_keeps_its_place(monkeypatch):
    rig = await with_the_released_store()
    rig.host.now_s += 3600
    listed = await entries(rig)
    old_backup = (await rig.call("backup_library"))["text"]
    extra = table.flags("added_later", "Added", np.zeros(PASSES["tables"]["passes"]["count"]))
    change_passes(monkeypatch, lambda rows: replace(rows, columns=[extra, *rows.columns]))
    whole = await rig.call("export_table", result=PASSES["id"])
    assert whole["text"].count("\n") == PASSES["tables"]["passes"]["count"] + 1
    assert "added_later" not in whole["text"]
    forbid_computing(monkeypatch)
    assert await rig.next_visit().call("export_table", result=PASSES["id"]) == whole
    assert (await rig.call("restore_library", text=old_backup))["kept_both"] == 0
    assert await entries(rig) == listed


async def test_after_a_correction_a_released_result_keeps_what_was_stored_and_says_so(monkeypatch):
    rig = await with_the_released_store()
    before = await rig.store.scan("")
    first_rows = await rig.call("read_table", result=PASSES["id"], limit=300)
    later = in_rows("aos", slice(None), lambda aos_s: aos_s + 5)
    change_passes(monkeypatch, later, corrections=("Rises were 5 s early.",))
    page = await rig.call("read_table", result=PASSES["id"], limit=1000)
    assert page["rows"] == first_rows["rows"]
    assert "first 300" in page["warnings"][0] and "Rises were 5 s early." in page["warnings"][0]
    exported = await rig.call("export_table", result=PASSES["id"], format="json")
    assert json.loads(exported["text"]) == page["rows"]
    assert "first-300-rows" in exported["filename"] and exported["warnings"] == page["warnings"]
    with pytest.raises(SubpointError, match="first 300"):
        await rig.call("draw_chart", result=PASSES["id"], kind="bar", x="gateway")
    assert await rig.store.scan("") == before


async def test_a_stored_sweep_holds_the_defaults_of_the_analysis_that_it_ran(rig):
    swept = await rig.call("sweep", planes=[6], hours=0.2, arguments={"grid_deg": 30})
    assert (
        swept["provenance"]["resolved"]["arguments"].items()
        >= {"grid_deg": 30, "step_s": 60}.items()
    )
    assert swept["provenance"]["revisions"] == {"sweep": 2, "coverage": COVERAGE.revision}
