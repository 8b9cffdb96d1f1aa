"""Tables of delimited text, as spreadsheets and people save them."""

import csv
import dataclasses
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from subpoint.core.errors import InputError, LimitError
from subpoint.core.quantities import DecimalMark
from subpoint.core.wording import listed, shortened
from subpoint.formats.remarks import Remarks

Row = tuple[int, list[str]]
"""A row is a line number and that line's trimmed cells."""

Ranks = Mapping[str, int]
"""The fields that a header may stand for. A lower rank is a surer match."""

_DELIMITERS = ",;\t| "
_COMMENT_MARK = re.compile(r"(#+|%|//) ?(?=\D)")
_HEADER_WITHIN_ROWS = 40
_HEAD_CHARACTERS = 65_536
MOST_COLUMNS = 500
TOTAL_LABEL = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|average|mean):?", re.IGNORECASE)
_PREVIEW_ROWS = 5
# A long run of empty rows is taken in one step.
_LINE = re.compile(r"([ \t,;|\n]{200,}\n)|[^\n]*\n|[^\n]+")
_MOST_CELLS = 100_000


class AmbiguousColumnsError(InputError):
    """The user must say which column holds a field. `preview` has the first rows."""

    def __init__(
        self, choices: dict[str, list[str]], headers: list[str], preview: list[list[str]]
    ) -> None:
        options = "; ".join(
            f"{field}: " + " or ".join(f"“{shortened(header)}”" for header in fitting[:12])
            for field, fitting in choices.items()
        )
        super().__init__(
            f"It is not clear which column holds what ({options}). "
            "Choose the columns, or rename them in the file."
        )
        self.choices, self.headers, self.preview = choices, headers, preview


@dataclass(frozen=True)
class Sheet:
    text: str
    delimiter: str
    header_line: int
    headers: list[str]
    unit_columns: Mapping[int, int] = dataclasses.field(default_factory=dict)
    """This maps a column of values to the column that gives each value's unit."""

    @property
    def usual_mark(self) -> DecimalMark:
        """The decimal mark to presume where no number shows it, which is a point between commas."""
        return "presumed point" if self.delimiter == "," else "unknown"

    def rows_around_header(self, most: int) -> tuple[list[list[str]], list[Row]]:
        """Return the rows above the header and those below it, of the first `most` rows."""
        first = islice(_rows(self.text, self.delimiter), most)
        rows = [(line, cells[:MOST_COLUMNS]) for line, cells in first if not _is_empty(cells)]
        above = [cells for line, cells in rows if line < self.header_line]
        return above, [(line, cells) for line, cells in rows if line > self.header_line]

    def rows(self, remarks: Remarks) -> Iterator[Row]:
        """Yield the rows below the header at its width, without empty rows and repeats of it."""
        width = len(self.headers)
        if width > MOST_COLUMNS:
            raise LimitError(
                f"The table has {width:,} columns, and the limit is {MOST_COLUMNS}. Delete those "
                "not needed."
            )
        for line, cells in _rows(self.text, self.delimiter):
            if line <= self.header_line or _is_empty(cells) or cells[:width] == self.headers:
                continue
            if self._is_comment(cells):
                text = shortened(self.delimiter.join(filter(None, cells)), 40)
                remarks.warn("lines are comments", f"Line {line}, “{text}”, is a comment.")
            elif any(cells[width:]):
                reason = (
                    f"It has more cells than the header's {width}. "
                    f"Put quotes around any value that holds “{self.delimiter}”."
                )
                remarks.reject(line, reason)
            elif "\n" in "".join(cells) and any(map(self._holds_rows, cells)):
                remarks.reject(line, "A quote is not closed, so the lines after it were not read.")
            else:
                row = cells[:width] + [""] * (width - len(cells))
                for value, unit in self.unit_columns.items():
                    if row[value][-1:].isdigit():
                        row[value] = f"{row[value]} {row[unit]}".strip()
                yield line, row

    def all_rows(self, remarks: Remarks, most: int, what: str, advice: str = "") -> list[Row]:
        """Return the rows of a table of `what`, and refuse one that has more than `most`."""
        rows = list(islice(self.rows(remarks), most + 1))
        if len(rows) > most:
            raise LimitError(f"A table of {what} has at most {most:,} rows. {advice}".strip())
        return rows

    def others(self, read: Collection[int]) -> list[str]:
        """Return the headers of the columns that were not read."""
        used = {*read, *(self.unit_columns.get(column) for column in read)}
        return [header for column, header in enumerate(self.headers) if column not in used]

    def _is_comment(self, cells: list[str]) -> bool:
        """Return whether a row is a comment.

        `#3` is a name, and `#REF!` is a spreadsheet's error.
        """
        return bool(re.match(r"#(?!\d|N/A|[A-Z/0]+[!?])", cells[0]))

    def _holds_rows(self, cell: str) -> bool:
        return cell.partition("\n")[2].count(self.delimiter) >= max(2, len(self.headers) - 1)

    def ambiguity(self, choices: dict[str, list[str]]) -> AmbiguousColumnsError:
        preview = [cells for _, cells in islice(self.rows(Remarks()), _PREVIEW_ROWS)]
        return AmbiguousColumnsError(choices, self.headers, preview)

    def columns(
        self,
        ranks: Callable[[str], Ranks],
        fields: Sequence[str],
        required: Sequence[str],
        chosen: Mapping[str, str] | None = None,
    ) -> dict[str, int]:
        """Return the column of each field that has one. In `chosen`, an empty header means none."""
        found = {}
        # A header may have been joined by its cell in a row of units.
        places = {h.partition(" [")[0]: n for n, h in enumerate(self.headers)}
        places |= {header: column for column, header in enumerate(self.headers)}
        for field, header in (chosen or {}).items():
            if field not in fields:
                raise InputError(f"“{shortened(field)}” is not one of {listed(fields, 20)}.")
            if header and header not in places:
                known = listed(self.headers, 20)
                raise InputError(f"There is no column “{shortened(header)}”, only {known}.")
            if header:
                found[field] = places[header]

        free = {i: ranks(h) for i, h in enumerate(self.headers) if i not in found.values()}
        choices = {}
        for field in fields:
            fitting = {i: rank[field] for i, rank in free.items() if field in rank}
            best = [i for i, rank in fitting.items() if rank == min(fitting.values())]
            if field in found or (field in (chosen or {}) and field not in required):
                continue
            if len(best) == 1:
                found[field] = best[0]
            elif best or field in required:
                choices[field] = [self.headers[i] for i in best or free]
        if choices:
            raise self.ambiguity(choices)
        return found


def find_sheet(text: str, ranks: Callable[[str], Ranks]) -> Sheet | None:
    """Find the delimiter and the header row that name most fields, or else the first widest row.

    `text` has passed `tidied`.
    """
    best, best_score = None, (0, 1, False)
    for delimiter in _DELIMITERS:
        for line, cells in islice(_rows(text[:_HEAD_CHARACTERS], delimiter), _HEADER_WITHIN_ROWS):
            while cells and not cells[-1]:
                cells.pop()
            # A header may stand in a comment. `# of antennas` and a lone `#` are headers.
            mark = _COMMENT_MARK.match(delimiter.join(cells)) if cells else None
            if mark and delimiter == " " and cells[0] == mark[1]:
                del cells[0]
            elif mark and cells[0] != mark[1] and not ranks(cells[0]):
                cells[0] = cells[0][mark.end() :]
            named = len({field for cell in cells[:MOST_COLUMNS] for field in ranks(cell)})
            # Spaces part columns only where every word is a header, which prose never has.
            if delimiter == " " and not (named > 1 and all(map(ranks, cells))):
                continue
            score = (named, 2, not mark) if named > 1 else (0, len(cells), False)
            if len(cells) > 1 and score > best_score:
                best, best_score = Sheet(text, delimiter, line, _told_apart(cells)), score
    return best


def fields_named(sheet: Sheet | None, ranks: Callable[[str], Ranks]) -> set[str]:
    """Return every field that one of a sheet's headers may stand for."""
    return {field for header in (sheet.headers if sheet else ()) for field in ranks(header)}


def ranked_spellings(tiers_by_field: Mapping[str, Sequence[str]]) -> dict[str, dict[str, int]]:
    """Return for each field the rank of each spelling, from tiers of spellings between spaces."""
    return {
        field: {word: rank for rank, words in enumerate(tiers) for word in words.split()}
        for field, tiers in tiers_by_field.items()
    }


def _is_empty(cells: Sequence[str]) -> bool:
    """Return whether a row is blank, or holds only dashes, as a rule under the header does."""
    return not "".join(cells).strip("-: ")


def _told_apart(headers: Sequence[str]) -> list[str]:
    """Make headers distinct, by adding its column's number to an empty or repeated one."""
    seen, distinct = {""}, []
    for column, header in enumerate(headers, 1):
        distinct.append(f"{header} #{column}".strip() if header in seen else header)
        seen.add(header)
    return distinct


def header_words(header: str) -> list[str]:
    """Split a header into plain lower-case words: `SiteHöhe_(ft)` gives site, hohe and ft."""
    text = re.sub(r" #\d+$", "", header[:200]).replace("°", " deg ").replace("#", " number ")
    text = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).casefold())


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """Yield the cells of each row of delimited text, with the line on which the row begins."""
    line, skipped = 1, 0

    def lines() -> Iterator[str]:
        nonlocal skipped
        for match in _LINE.finditer(text):
            if match.lastindex:
                skipped += text.count("\n", *match.span()) - 1
                yield "\n"
            elif (
                match.end() - match.start() > _MOST_CELLS
                and text.count(delimiter, *match.span()) > _MOST_CELLS
            ):
                raise LimitError(f"Line {line} is far over the limit of {MOST_COLUMNS} columns.")
            else:
                yield match[0]

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield line, [cell.strip() for cell in cells]
            line = reader.line_num + skipped + 1
    except csv.Error:
        raise InputError(f"Line {line}: a cell is too long. Is a quote not closed?") from None
