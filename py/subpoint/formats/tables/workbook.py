"""The sheets of an XLSX workbook, as CSV text. The page loads openpyxl on first use."""

import csv
import io
import re
import warnings
from datetime import date, time, timedelta
from typing import Any

from subpoint.core.errors import InputError, LimitError, SubpointError
from subpoint.core.quantities import readings, split_amount
from subpoint.core.units import known_unit
from subpoint.formats.tables.delimited import MOST_COLUMNS
from subpoint.formats.text import refuse_past_size

_MOST_ROWS = 1_048_576


def sheets_as_csv(data: bytes) -> tuple[dict[str, str], list[str]]:
    """Return each visible sheet that holds anything as CSV, and the titles of the hidden sheets."""
    import openpyxl

    sheets, hidden, size = {}, [], 0
    try:
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                if sheet.sheet_state != "visible":
                    hidden.append(sheet.title)
                    continue
                # A sheet's stated size is often wrong, and would pad or cut its rows.
                sheet.reset_dimensions()
                rows: list[list[str | float]] = []
                for row in sheet.iter_rows():
                    # One column past the limit, so that too wide a table is refused, not cut.
                    rows.append([_shown(cell) for cell in row[: MOST_COLUMNS + 1]])
                    size += sum(len(str(cell)) + 1 for cell in rows[-1]) + 1
                    refuse_past_size(size, "The workbook's content")
                    if len(rows) > _MOST_ROWS:
                        raise LimitError(f"A sheet has more than {_MOST_ROWS:,} rows.")
                if (text := _as_csv(rows)).strip('",;\r\n'):
                    sheets[sheet.title] = text
    except (SubpointError, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError("The workbook is damaged. Save it again, or as CSV.") from error
    return sheets, hidden


def _shown(cell: Any) -> str | float:
    """Return a cell's text, with the unit that its format shows. A plain decimal stays a float."""
    value = cell.value
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():g} s"
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value)
    pattern = cell.number_format.partition(";")[0]
    suffix = re.search(r'[0#]((?:\\.|"[^"]*"| )+)$', pattern)
    if suffix and known_unit(unit := re.sub(r'[\\"]', "", suffix[1]).strip()):
        return f"{_unambiguous(value)} {unit}"
    if "%" in pattern:
        return f"{_unambiguous(round(100 * value, 10))} %"
    return value if isinstance(value, float) else str(value)


def _unambiguous(value: float) -> str:
    """Write a number so that it cannot be read as thousands, such as 1.234 as 1.2340."""
    return f"{value}0" if readings(str(value))[1:] else str(value)


def _as_csv(rows: list[list[str | float]]) -> str:
    """Write a sheet's rows as CSV, without suggesting a decimal mark that its texts do not show.

    So where a text such as 1.200 is in doubt, the sheet is written with semicolons and its numbers
    with exponents, neither of which suggests a mark.
    """
    texts = {cell for row in rows for cell in row if isinstance(cell, str) and "." in cell}
    is_in_doubt = any(readings((split_amount(text) or ("", ""))[0])[1:] for text in texts)

    def written(cell: str | float) -> str:
        if isinstance(cell, str):
            return cell
        return f"{cell}e0" if is_in_doubt and "e" not in str(cell) else _unambiguous(cell)

    out = io.StringIO()
    writer = csv.writer(out, delimiter=";" if is_in_doubt else ",")
    writer.writerows(map(written, row) for row in rows)
    return out.getvalue()
