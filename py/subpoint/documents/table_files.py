"""A result's table as a file, every row of it."""

import json
from collections.abc import AsyncIterator, Iterator, Sequence
from datetime import UTC, datetime, tzinfo
from functools import partial

from subpoint.core.errors import InputError, LimitError
from subpoint.core.progress import Progress
from subpoint.core.wording import shortened
from subpoint.core.zones import readings_of
from subpoint.documents.cells import cell_text
from subpoint.documents.csv_text import CsvText
from subpoint.formats.bookings.calendar import (
    CalendarEvent,
    refuse_past_event_limit,
    write_calendar,
)
from subpoint.formats.tables.writing import XLSX_ROWS, Workbook
from subpoint.library.result import Result
from subpoint.results.table import Cell, Column, Table

Version = tuple[str, int]
"""A calendar event's version is the text that makes its UID, and its sequence number."""


async def _pages(table: Table, rows: int, progress: Progress) -> AsyncIterator[Table]:
    """Yield a table so many rows at a time, and report the progress between pages."""
    for first in range(0, len(table), rows):
        yield table.take(slice(first, first + rows))
        await progress.advance(first / len(table))


def _cells_in(column: Column, zone: tzinfo) -> Sequence[Cell]:
    """Return a column's cells, with any times in ISO 8601 with the zone's offset."""
    if column.kind != "time" or zone is UTC:
        return column.cells()
    digits = "milliseconds" if column.decimals else "seconds"
    return [
        cell and datetime.fromisoformat(str(cell)).astimezone(zone).isoformat(timespec=digits)
        for cell in column.cells()
    ]


async def csv_pieces(table: Table, progress: Progress, zone: tzinfo = UTC) -> AsyncIterator[str]:
    """Yield a table as CSV text: the header, and then a page of rows at a time."""
    text = CsvText(table, partial(_cells_in, zone=zone))
    yield text.header
    async for page in _pages(table, 4000, progress):
        yield text.lines(page)


async def json_pieces(table: Table, progress: Progress, zone: tzinfo = UTC) -> AsyncIterator[str]:
    """Yield a table as a JSON array with an object for each row, a page of rows at a time."""
    yield "["
    comma, names = "", [column.name for column in table.columns]
    async for page in _pages(table, 1000, progress):
        rows = zip(*(_cells_in(column, zone) for column in page.columns), strict=True)
        yield comma + json.dumps([dict(zip(names, row, strict=True)) for row in rows])[1:-1]
        comma = ", "
    yield "]"


async def result_xlsx(
    result: Result, tables: Sequence[Table], progress: Progress, zone: tzinfo = UTC
) -> bytes:
    """Write a workbook with a sheet for each table, and one for the findings and the inputs."""
    if (most := max(map(len, tables))) > XLSX_ROWS:
        raise LimitError(f"A worksheet holds {XLSX_ROWS:,} rows, not {most:,}. Export CSV.")

    def sheet_time(cell: Cell) -> Cell | datetime:
        time = datetime.fromisoformat(str(cell))
        # A worksheet's times have no zone, so one that comes twice stays text, with its offset.
        is_doubled = readings_of(time.astimezone(zone))[1:]
        return time.isoformat() if is_doubled else time.replace(tzinfo=None)

    def cells(column: Column) -> Sequence[Cell | datetime]:
        if column.kind != "time":
            return column.cells()
        return [sheet_time(cell) if cell else None for cell in _cells_in(column, zone)]

    def header(table: Table) -> list[str]:
        return [f"{c.name} ({zone})" if c.kind == "time" else c.name for c in table.columns]

    book = Workbook(tables[0].name, header(tables[0]))
    for at, table in enumerate(tables):
        if at:
            book.begin_sheet(table.name, header(table))
        async for page in _pages(
            table, 50, progress.part(at / len(tables), (at + 1) / len(tables))
        ):
            book.append(zip(*map(cells, page.columns), strict=True))
    book.begin_sheet("about", ["item", "value", "unit"])
    book.append(_about(result, tables, zone))
    return book.to_bytes()


def _about(result: Result, tables: Sequence[Table], zone: tzinfo) -> Iterator[Sequence[Cell]]:
    """Yield the rows that say what a result found, what it was given, and each column's unit."""
    yield from (["Result", result.name], ["Finding", result.headline])
    yield from ([figure.label, figure.value, figure.unit] for figure in result.figures)
    yield from (["Warning", warning] for warning in result.warnings)
    yield from result.input_rows()
    call = result.provenance
    yield ["Analysis", call.tool]
    for name, value in call.resolved.items():
        if value is not None:
            yield [f"Argument {name}", shortened(str(value), 1000)]
    yield ["Digest", result.digest]
    for table in tables:
        for column in table.columns:
            unit = str(zone) if column.kind == "time" else column.unit
            yield [f"Column {table.name}.{column.name}", column.title, unit]


async def table_calendar(
    table: Table, versions: Sequence[Version] | None, stamp: datetime, progress: Progress
) -> str:
    """Write a table as iCalendar. Without `versions`, a UID is made from the whole row."""
    span = table.span_columns()
    if span is None:
        raise InputError(f"Table {table.name} has no start and end times to make a calendar of.")
    refuse_past_event_limit(len(table))
    events = []
    for place, row in enumerate(table.rows()):
        if not (row[span[0]] and row[span[1]]):
            continue
        identity, sequence = versions[place] if versions else (json.dumps(row), 0)
        start, end = (datetime.fromisoformat(str(row[edge])) for edge in span)
        subjects = [str(row[name]) for name in ("satellite", "gateway") if name in row]
        lines = (f"{c.title}: {cell_text(c, row[c.name])} {c.unit}" for c in table.columns)
        booking = {n: row[n] for n in ("contact_id", "satellite_id", "antenna") if n in row}
        texts = " at ".join(subjects) or table.title, "\n".join(line.rstrip() for line in lines)
        events.append(
            CalendarEvent(
                identity,
                start,
                end,
                *texts,
                location=str(row.get("gateway", "")),
                sequence=sequence,
                is_cancelled=row.get("change") == "cancelled",
                booking=booking | ({"kind": "booked"} if "contact_id" in row else {}),
            )
        )
        await progress.advance(0.2 * place / len(table))
    return await write_calendar(events, stamp, progress.part(0.2, 1))
