"""The Python API, as a notebook uses it."""

import signal
import threading
from datetime import date, timedelta

import numpy as np
import pytest

from rig import EXPORTING
from subpoint.api import Session, SubpointError

pytestmark = pytest.mark.native


def starter(**options):
    session = Session(**options)
    session.call("set_clock", time=date(2026, 7, 24))
    session.call("new_scene", preset="starter")
    return session


async def test_it_works_inside_a_running_loop():
    session = starter()
    result = session.analyse("find_passes", hours=6)
    assert result.headline in repr(result) and len(repr(result)) < 300
    with pytest.raises(SubpointError, match="not an analysis"):
        session.analyse("list_scenario")


def test_what_a_table_holds_can_be_passed_back_in():
    session = starter()
    passes = session.table(session.analyse("find_passes", hours=2))
    row = int(np.flatnonzero(~passes["cut_start"])[0])
    again = session.analyse(
        "find_passes",
        satellites=passes["satellite_id"][[row]],
        gateways={passes["gateway"][row]},
        start=passes["aos"][row] - np.timedelta64(60, "s"),
        hours=np.int64(1),
    )
    assert abs(session.table(again)["aos"][0] - passes["aos"][row]) <= np.timedelta64(100, "ms")


def test_results_and_their_ids_stand_for_each_other():
    session = starter()
    result = session.analyse("find_passes", hours=2)
    assert str(result) == result.headline
    assert session.call("read_result", result=result)["digest"] == result.digest
    spans = [{"hours": timedelta(hours=2)}, {"hours": np.timedelta64(120, "m")}]
    for answer in session.batch("find_passes", spans):
        assert answer["digest"] == result.digest
        assert len(session.table(answer["id"])["aos"]) == result.summary["passes"]
    with pytest.raises(SubpointError, match="takes a Result"):
        session.table(answer)
    with pytest.raises(SubpointError, match="list of dicts"):
        session.batch("find_passes", {"hours": [1, 2]})


async def test_an_interrupt_inside_a_running_loop_stops_the_work():
    shares = []

    def interrupt_once(done, label):
        if label == "Searching for passes" and not shares:
            shares.append(done)
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    session = starter(progress=interrupt_once)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            session.analyse("find_passes", hours=31 * 24)
    finally:
        signal.signal(signal.SIGINT, before)
    assert session.call("search_library", kind="result")["count"] == 0


@pytest.mark.parametrize("rows_in_one_piece", [10, 100_000])
def test_a_workflow_writes_its_exports_into_a_folder(tmp_path, monkeypatch, rows_in_one_piece):
    monkeypatch.setattr("subpoint.tools.builtin.tables._ROWS_IN_ONE_PIECE", rows_in_one_piece)
    session = Session()
    session.call("new_scene", preset="starter")
    session.call("import_workflow", text=EXPORTING)
    [file] = session.write_workflow(tmp_path, workflow="Export")["files"]
    assert ("text" in file) == (rows_in_one_piece > 10)
    whole = session.call("export_table", result="latest")["text"]
    assert (tmp_path / file["filename"]).read_bytes() == whole.encode()
