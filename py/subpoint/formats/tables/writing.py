"""Tables as CSV and XLSX, in which a name never becomes a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime

from subpoint.core.wording import visible

Row = Sequence[str | int | float | bool | datetime | None]

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*[\t\r]|'*#(?!\d)")

XLSX_ROWS = 1_048_575


def spreadsheet_text(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) else text


def plain_text(cell: str) -> str:
    """Remove the apostrophe that `spreadsheet_text` adds."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_lines(rows: Iterable[Row]) -> str:
    """Write rows as CSV, in which a spreadsheet takes no text for a formula."""
    out = io.StringIO()
    guarded = ([spreadsheet_text(c) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(out).writerows(guarded)
    return out.getvalue()


class Workbook:
    """A workbook's sheets are written row by row. The page loads openpyxl on first use."""

    def __init__(self, title: str, header: Sequence[str]) -> None:
        import openpyxl

        self._book = openpyxl.Workbook(write_only=True)
        self.begin_sheet(title, header)

    def begin_sheet(self, title: str, header: Sequence[str]) -> None:
        """Start a sheet with a frozen header row, under a title made fit for Excel."""
        from openpyxl.utils import get_column_letter

        self._sheet = self._book.create_sheet(re.sub(r"\W", "_", title)[:31])
        self._sheet.freeze_panes = "A2"
        for number, name in enumerate(header, 1):
            letter = get_column_letter(number)
            self._sheet.column_dimensions[letter].width = max(22, len(name) + 2)
        self.append([header])

    def append(self, rows: Iterable[Row]) -> None:
        for row in rows:
            self._sheet.append([self._text(c) if isinstance(c, str) else c for c in row])

    def _text(self, text: str) -> object:
        """Return a text as a cell that a spreadsheet cannot take for a formula or an error."""
        from openpyxl.cell import WriteOnlyCell

        text = visible(text)
        if text[:1] not in "=#":
            return text
        cell = WriteOnlyCell(self._sheet, text)
        cell.data_type = "s"
        return cell

    def to_bytes(self) -> bytes:
        out = io.BytesIO()
        self._book.save(out)
        return out.getvalue()
