"""Read results and their tables."""

from collections.abc import AsyncIterator, Callable
from dataclasses import replace
from datetime import UTC
from functools import partial
from typing import Any, Literal

from pydantic import Field

from subpoint.core.arguments import argument
from subpoint.core.errors import LimitError
from subpoint.core.limits import LONGEST_TEXT
from subpoint.core.progress import Progress
from subpoint.core.times import parse_time
from subpoint.core.values import (
    Frozen,
    Reference,
)
from subpoint.core.wording import counted, listed, megabytes, shortened
from subpoint.documents import row_sentences, table_files
from subpoint.documents.cells import text_rows
from subpoint.library.result import Result
from subpoint.results.filters import among, passing
from subpoint.results.grouping import COUNT, Aggregate, grouped
from subpoint.results.table import Table
from subpoint.tools.context import Context
from subpoint.tools.event_versions import event_versions
from subpoint.tools.local_times import load_zones_named
from subpoint.tools.outcome import Download, Outcome
from subpoint.tools.tool import tool

GROUP = "Results"

_MOST_LINES = 50


class OneResult(Frozen):
    result: Reference = argument(description='A result\'s id, or "latest".', names="result")


class OneTable(OneResult):
    table: str | None = argument(None, otherwise="the main table", names="table")


@tool(GROUP, "Read result", effect="reads")
async def read_result(context: Context, args: OneResult) -> Outcome:
    """Read a captured result again: its finding, summary and first rows.

    Synonyms: read result, last result, show result, open result, result again
    Examples: Show the last result again
    """
    result = await context.results.get(args.result)
    return Outcome(result.headline, result=result)


class SomeRows(OneTable):
    sort: str | None = Field(None, description="A column; with a leading - for descending.")
    search: str | None = Field(None, description="Keep the rows in which a name holds this.")
    where: dict[str, str] | None = argument(
        None, description='By column: a text, or like ">30" or "02:00..08:00".', control="none"
    )
    only: dict[str, list[str]] | None = argument(
        None, description="By column: the names or numbers to keep.", control="none"
    )

    @property
    def is_narrowed(self) -> bool:
        return bool(self.search or self.where or self.only)

    async def narrowed(self, context: Context, table: Table, result: Result) -> Table:
        """Return the rows of a table that pass this call's filters and its search."""
        for name, values in (self.only or {}).items():
            table = table.take(among(table, name, values))
        if self.where:
            await load_zones_named(context.workbench, self.where.values())
            zone = UTC if context.caller.model else context.workbench.zone_of(context.caller)
            start = parse_time(result.inputs.start).astimezone(zone)
            table = table.take(passing(table, self.where, start))
        return table.searched(self.search or "")


class ReadTable(SomeRows):
    offset: int = Field(0, ge=0)
    limit: int = argument(20, ge=1, le=10_000, synonyms="first, top, row")
    group_by: str | None = Field(None, description="A column. Gives a row for each of its values.")
    aggregate: Aggregate | None = Field(None, description="Of each group, or of all rows.")
    column: str | None = Field(None, description="The column to aggregate.")

    @property
    def conditions(self) -> dict[str, str]:
        lists = {name: listed(values) for name, values in (self.only or {}).items()}
        return lists | {name: text for name, text in (self.where or {}).items() if text.strip()}


@tool(GROUP, "Read table", effect="reads")
async def read_table(context: Context, args: ReadTable) -> Outcome:
    """Read a page of a result's table: filtered, sorted, counted, totalled or grouped if wanted.

    Synonyms: row, table, page table, sort table
    Examples: Show the first 50 rows of that table
    """
    result = await context.results.get(args.result)
    stored, warnings = result.table(args.table), list[str]()
    is_asked = bool(args.is_narrowed or args.sort or args.group_by or args.aggregate or args.column)
    table = stored.first_rows()
    if is_asked or args.offset + args.limit > len(table):
        table, warnings = await context.results.rows_at_hand(result, args.table, context.progress)
    message, data = "", dict[str, Any]()
    if is_asked:
        message, table, data = _answer(
            args, await args.narrowed(context, table, result), len(table)
        )
    count = len(table) if is_asked or warnings else stored.count
    page = table.take(slice(args.offset, args.offset + args.limit))
    first = page.take(slice(_MOST_LINES))
    shown = [COUNT, args.column or "", (args.sort or "").removeprefix("-"), *args.conditions]
    return Outcome(
        message or f"{len(page):,} of {counted(count, 'row')} of {table.name}.",
        {"result": result.id, "count": count, "offset": args.offset, "rows": page.rows(), **data},
        row_sentences.row_lines(first, shown) if is_asked else _lines(first),
        warnings,
    )


def _lines(rows: Table) -> list[str]:
    """Write each row as a line in which every time has its zone."""
    units = [f" {column.unit}" if column.kind == "time" else "" for column in rows.columns]
    return [
        " · ".join(
            cell if cell == "–" else cell + unit for cell, unit in zip(row, units, strict=True)
        )
        for row in text_rows(rows)
    ]


def _answer(args: ReadTable, rows: Table, whole_count: int) -> tuple[str, Table, dict[str, Any]]:
    """Return the sentence that the call asks for, the rows behind it, and any single value."""
    scope = row_sentences.scope_text(rows, args.conditions)
    scope += f" matching “{shortened(args.search)}”" if args.search else ""
    aggregate = args.aggregate or ("sum" if args.column else "count")
    if args.group_by:
        groups = grouped(rows, args.group_by, aggregate, args.column)
        sort = args.sort or f"-{groups.columns[-1].name}"
        groups = groups.sorted_by(sort)
        sentence = row_sentences.first_sentence(groups, sort, scope, aggregate)
        if aggregate == "count" and not args.sort:
            kinds = counted(len(groups), f"different {groups.columns[0].title.lower()}")
            sentence = f"The rows name {kinds}. {sentence}"
        return sentence, groups, {}
    rows = rows.sorted_by(args.sort or "")
    if aggregate != "count":
        total = grouped(rows, None, aggregate, args.column)
        sentence = row_sentences.total_sentence(total, rows, aggregate, scope)
        return sentence, rows, {"value": total.columns[-1].cell(0)}
    if args.sort and not args.aggregate:
        return row_sentences.first_sentence(rows, args.sort, scope), rows, {}
    return row_sentences.count_sentence(rows, whole_count, scope), rows, {"value": len(rows)}


_ROWS_OF_A_FURTHER_SHEET = 20_000
_ROWS_IN_ONE_PIECE = 100_000
_Pieces = Callable[[Table, Progress], AsyncIterator[str]]
_PIECES = {"csv": table_files.csv_pieces, "json": table_files.json_pieces}


class ExportTable(SomeRows):
    format: Literal["csv", "xlsx", "ics", "json"] = argument(
        "csv",
        choices={
            "csv": "CSV",
            "xlsx": "XLSX, excel, spreadsheet",
            "ics": "ICS, calendar, ical",
            "json": "JSON",
        },
    )
    time_zone: str | None = argument(
        None,
        description="Of the file's times, like Europe/Oslo or UTC+2.",
        otherwise="UTC",
        synonyms="time zone, timezone",
    )


@tool(GROUP, "Export table", effect="exports")
async def export_table(context: Context, args: ExportTable) -> Outcome:
    """Write every row of a result's table as a file. ICS is a calendar of passes or contacts.

    Synonyms: export table, export, CSV, Excel, spreadsheet, XLSX, calendar, ICS, download table
    Examples: Export that to Excel
    """
    result = await context.results.get(args.result)
    stored, save = result.table(args.table), context.caller.save
    zone = await context.workbench.zone_named(args.time_zone or "")
    pieces = partial(_PIECES[args.format], zone=zone) if args.format in _PIECES else None
    # Unpacking millions of rows takes seconds, so an unfiltered table is judged by its first.
    if pieces and not (save or args.is_narrowed) and stored.is_whole:
        await _refuse_past_one_text(pieces, stored.first_rows(), stored.count)
    # Only a table that must be computed again takes long to read.
    read = 0 if stored.is_whole else 0.5
    reading = context.progress.part(0, read)
    table, warnings = await context.results.rows_at_hand(result, args.table, reading)
    held, table = len(table), await args.narrowed(context, table, result)
    table = table.sorted_by(args.sort or "")
    progress = context.progress.part(read, 1, "Writing")
    part = f" first {held} rows" if warnings else ""
    rows = f"{'only the first ' if warnings else ''}{counted(held, 'row')}"
    if len(table) < held:
        part, rows = f"{part} filtered", f"{len(table):,} of {rows}, as filtered"
    file = Download(f"{table.name} {result.inputs.start[:10]}{part}", args.format, "")
    content: str | bytes
    if pieces and save and len(table) > _ROWS_IN_ONE_PIECE:
        await save(file.filename, file.media_type, pieces(table, progress))
        return Outcome(f"Exported {rows}.", warnings=warnings, saved_as=file.filename)
    if pieces:
        await _refuse_past_one_text(pieces, table, len(table))
        content = "".join([piece async for piece in pieces(table, progress)])
    elif args.format == "xlsx":
        await context.host.require("openpyxl")
        sheets = [table]
        for other in () if args.is_narrowed else result.tables:
            if (
                other is not stored
                and other.is_whole
                and 0 < other.count <= _ROWS_OF_A_FURTHER_SHEET
            ):
                sheets.append(await context.results.table(result, other.name, Progress()))
        content = await table_files.result_xlsx(result, sheets, progress, zone)
    else:
        await context.host.require("icalendar", "tzdata")
        versions = await event_versions(context, result, table)
        content = await table_files.table_calendar(table, versions, context.wall_time, progress)
    return Outcome(f"Exported {rows}.", warnings=warnings, download=replace(file, content=content))


async def _refuse_past_one_text(pieces: _Pieces, some: Table, rows: int) -> None:
    """Refuse a table whose text would be too long, as estimated from a sample of its rows."""
    if rows <= _ROWS_IN_ONE_PIECE:
        return
    sample = some.take(slice(None, None, max(1, len(some) // 1000)))
    characters = (
        sum([len(piece) async for piece in pieces(sample, Progress())]) * rows // len(sample)
    )
    if characters > LONGEST_TEXT:
        raise LimitError(
            f"That file would have about {megabytes(characters)}, and a call can return "
            f"{LONGEST_TEXT // 10**6} MB here. Use the table's export button or "
            "`subpoint run --out`, which write it in pieces, or filter its rows."
        )
