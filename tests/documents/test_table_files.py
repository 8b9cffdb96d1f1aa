import base64
import csv
import io
import json
from datetime import datetime

import numpy as np
import pytest

from rig import ISS
from subpoint.api import Session
from subpoint.core.errors import LimitError
from subpoint.results import table
from subpoint.tools.builtin import tables
from subpoint.tools.results import Results

FORMULA = '=HYPERLINK("http://x","a, b")'


async def export(rig, format):
    await rig.call("add_gateway", name=FORMULA, lat_deg=50, lon_deg=8)
    result = await rig.call("find_passes", hours=2, gateways=[FORMULA])
    return result["tables"]["passes"]["rows"], await rig.call(
        "export_table", result=result["id"], format=format
    )


async def test_csv_has_the_published_values_and_no_formula(rig):
    rows, file = await export(rig, "csv")
    read = list(csv.DictReader(io.StringIO(file["text"])))
    assert {row["gateway"] for row in read} == {"'" + FORMULA}
    assert [(r["aos"], float(r["duration_s"])) for r in read] == [
        (r["aos"], r["duration_s"]) for r in rows
    ]


async def test_a_workbook_has_real_dates_and_numbers_and_no_formula(rig):
    openpyxl = pytest.importorskip("openpyxl")
    rows, file = await export(rig, "xlsx")
    _, first, *rest = openpyxl.load_workbook(
        io.BytesIO(base64.b64decode(file["base64"]))
    ).active.rows
    assert (first[2].value, first[2].data_type, len(rest) + 1) == (FORMULA, "s", len(rows))
    assert first[4].value == datetime.fromisoformat(rows[0]["los"][:-1])
    assert first[5].value == rows[0]["duration_s"]


async def test_a_workbook_has_every_table_and_names_what_was_studied(rig):
    openpyxl = pytest.importorskip("openpyxl")
    found = await rig.call("link_budget", satellites=["Imager 1-01"], gateways=["Troll"])
    file = await rig.call("export_table", result=found["id"], format="xlsx")
    book = openpyxl.load_workbook(io.BytesIO(base64.b64decode(file["base64"])))
    assert book.sheetnames[0] == "budget" and book.sheetnames[-1] == "about"
    assert len(book.sheetnames) > 2
    about = {item: (value, unit) for item, value, unit in book["about"].values}
    assert "Imager 1-01" in about["Satellites"][0] and "Troll" in about["Gateways"][0]
    assert about["Digest"][0] == found["digest"]
    assert (found["summary"]["margin_db"], "dB") in about.values()


async def test_a_calendar_has_one_event_for_each_pass(rig):
    icalendar = pytest.importorskip("icalendar")
    rows, file = await export(rig, "ics")
    events = icalendar.Calendar.from_ical(file["text"]).walk("VEVENT")
    assert len({event["uid"] for event in events}) == len(rows)
    assert events[0]["summary"] == f"{rows[0]['satellite']} at {FORMULA}"
    assert events[-1].start == datetime.fromisoformat(rows[-1]["aos"]).replace(microsecond=0)


async def test_a_ground_track_is_cut_at_the_antimeridian_and_follows_the_orbit(rig):
    await rig.call("import_elements", text=ISS)
    file = await rig.call("export_ground_tracks", satellites=[25544], hours=4)
    [feature] = json.loads(file["text"])["features"]
    lines = [np.array(line) for line in feature["geometry"]["coordinates"]]
    assert len(lines) > 2
    assert max(np.abs(np.diff(line[:, 0])).max() for line in lines) < 5
    assert max(np.abs(line[:, 1]).max() for line in lines) == pytest.approx(51.8, abs=0.1)


def test_a_digest_is_of_published_values_alone():
    def digest(values, codes=(0, 1), labels=("a", "b")):
        columns = [
            table.numbers("x", "X", values, "s", 1),
            table.categories("n", "N", codes, labels),
        ]
        return table.digest_of([table.Table("t", "T", columns)])

    assert digest([1.0, -0.01]) == digest([1.04, 0.0], (2, 0), ("b", "unused", "a"))
    others = [digest([1.1, 0]), digest([1, np.nan]), digest([0, 1]), digest([1, 0], (1, 0))]
    assert len({digest([1, 0]), *others}) == 5


@pytest.mark.native
@pytest.mark.parametrize("kind", ["csv", "json"])
def test_a_long_table_is_written_in_pieces_or_refused_at_once(kind, tmp_path, monkeypatch):
    session = Session()
    session.call("new_scene", preset="starter")
    given = {"result": session.call("find_passes", hours=12)["id"], "format": kind}
    whole = session.call("export_table", **given)["text"]
    monkeypatch.setattr(tables, "_ROWS_IN_ONE_PIECE", 1000)
    monkeypatch.setattr(tables, "LONGEST_TEXT", len(whole) * 9 // 10)
    session.write_table(tmp_path / "passes", **given)
    assert (tmp_path / "passes").read_bytes() == whole.encode()
    with pytest.raises(LimitError, match="write it in pieces"):
        session.call("export_table", **given, where={"duration_s": ">0"})
    monkeypatch.delattr(Results, "table")
    with pytest.raises(LimitError, match="write it in pieces"):
        session.call("export_table", **given)
