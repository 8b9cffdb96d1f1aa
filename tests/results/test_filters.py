import pytest

from rig import NOON
from subpoint.core.errors import InputError
from subpoint.results import table
from subpoint.results.filters import passing

HOUR_S = 3600
TABLE = table.Table(
    "rows",
    "Rows",
    [
        table.texts("gateway", "Gateway", ["Troll", "Trollhättan", "Perth", "Perth"]),
        table.numbers("range_km", "Range", [-5, 29.6, 1200, float("nan")], "km", 1),
        table.times("aos", "Rise", [NOON.timestamp() + h * HOUR_S for h in (0, 11.005, 14, 21)]),
        table.flags("cut", "Cut", [True, False, False, True]),
    ],
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ({"gateway": "trollhattan"}, [1]),
        ({"gateway": "troll"}, [0, 1]),
        ({"gateway": "=troll"}, [0]),
        ({"range_km": "30"}, [1]),
        ({"range_km": "30.0"}, []),
        ({"range_km": ">29.6"}, [2]),
        ({"range_km": "≥ 29.6 km"}, [1, 2]),
        ({"range_km": "<=1,200"}, [0, 1, 2]),
        ({"range_km": "−5..29.6"}, [0, 1]),
        ({"aos": "23:00"}, [1]),
        ({"aos": "23:00..02:00"}, [1, 2]),
        ({"aos": "2026-07-25"}, [2, 3]),
        ({"aos": "<=2026-07-24"}, [0, 1]),
        ({"aos": ">2026-07-24"}, [2, 3]),
        ({"aos": "> 02:00"}, [3]),
        ({"cut": "Yes", "gateway": "perth", "aos": " "}, [3]),
    ],
)
def test_a_condition_keeps_its_rows(where, rows):
    assert passing(TABLE, where, NOON).nonzero()[0].tolist() == rows


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ({"range_km": "1,5"}, "not a number in km"),
        ({"range_km": "5 m"}, "not a number in km"),
        ({"range_km": ">"}, "not a number"),
        ({"range_km": "20..10"}, "lower end"),
        ({"aos": "noonish"}, "not a time"),
        ({"cut": "maybe"}, "yes or no"),
    ],
)
def test_what_cannot_be_read_is_refused(where, said):
    with pytest.raises(InputError, match=said):
        passing(TABLE, where, NOON)


async def test_a_filtered_export_has_the_rows_that_were_read_and_says_so(rig):
    result = await rig.call("find_passes", hours=1)
    some = {"result": result["id"], "where": {"max_elevation_deg": ">60"}, "sort": "-duration_s"}
    read = await rig.call("read_table", limit=1000, **some)
    file = await rig.call("export_table", **some)
    assert 0 < read["count"] < result["summary"]["passes"]
    assert min(row["max_elevation_deg"] for row in read["rows"]) > 60
    numbers = [int(line.split(",")[0]) for line in file["text"].splitlines()[1:]]
    assert numbers == [row["satellite_id"] for row in read["rows"]]
    assert file["filename"].endswith("-filtered.csv")
    assert f"{read['count']} of {result['summary']['passes']} rows" in file["message"]
