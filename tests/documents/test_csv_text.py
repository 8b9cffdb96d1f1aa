import csv
import io
from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from subpoint.core.progress import Progress
from subpoint.documents.table_files import _cells_in, csv_pieces
from subpoint.results import table

ROWS = 9_000
# Clocks in Oslo go back within these ten hours.
NIGHT_S = 1_792_872_000


@pytest.mark.parametrize("zone", [UTC, ZoneInfo("Europe/Oslo")])
async def test_a_long_table_is_spelled_as_the_csv_module_spells_each_cell(zone):
    spread = np.arange(ROWS) * 0.618033988749895 % 1
    with_a_gap = np.where(np.arange(ROWS) == 5_000, np.nan, spread)
    labels = ["", 'a "b", c', "Kōwhai\n", "-1"]
    columns = [
        table.ids("id", "", spread * 900 + 44_000),
        table.integers("wide", "", spread * 1e12),
        table.numbers("signed", "", with_a_gap * 20 - 10, "", 2),
        table.numbers("small", "", spread / 1e3, "", 6),
        table.numbers("none", "", spread * np.nan, "", 1),
        table.numbers("whole", "", spread * 50, "", 0),
        *(table.times(f"t{d}", "", NIGHT_S + with_a_gap * 36_000, d) for d in range(4)),
        table.flags("flag", "", spread < 0.5),
        table.categories("name", "", spread * 4, labels),
    ]
    pieces = csv_pieces(table.Table("t", "", columns), Progress(), zone)
    cells = [_cells_in(column, zone) for column in columns]
    cells[-2] = [str(flag).lower() for flag in cells[-2]]
    cells[-1] = [name.replace("-1", "'-1") for name in cells[-1]]
    csv.writer(expected := io.StringIO()).writerows(zip(*cells, strict=True))
    assert "".join([piece async for piece in pieces][1:]) == expected.getvalue()
