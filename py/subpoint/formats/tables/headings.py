"""The name and the unit in a column's header, a record's key or a row of units."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from subpoint.core.errors import InputError
from subpoint.core.quantities import DecimalMark, decimal_mark_of
from subpoint.core.units import known_unit, unit_for
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError
from subpoint.formats.tables.delimited import Ranks, Row, Sheet, header_words
from subpoint.formats.tables.writing import plain_text
from subpoint.formats.text import NO_VALUE, has_value, plain

_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*)[)\]}]")
_TOKEN = re.compile(r"[^\W_]+|[°%$€£¥/]")
_YEAR_OR_RANGE = re.compile(
    r"(?<![^\W_])(FY ?)?(19|20)\d\d(?![^\W_])|[-+±]?\d+ ?(to|-|–|\.\.+) ?[-+]?\d+|\^|\*\*"
)
_ASIDES = frozenset(
    {"in", "approx", "approximate", "estimated", "nominal", "typical", "default", "optional"}
    | {"required", "number", "excl", "ex", "incl", "excluding", "including", "vat", "tax", "net"}
)
_WORDLIKE = re.compile(r"(min|[a-z]|pass|contact)(/|$)", re.IGNORECASE)
_LONGEST_UNIT = 4
_MOST_TOKENS = 24
_ROWS_SEARCHED = 10_000
_IN_TITLE = re.compile(r"(?:\bin|\bunits?:|\bunits? are)\s+([\w/°]{2,}|[ms]\b)", re.IGNORECASE)
_UNITS_LABEL = re.compile(r"\W*(units?|uom|text|string)?\W*", re.IGNORECASE)


class Heading(NamedTuple):
    """A heading is one way of parting a header into a name and units."""

    words: tuple[str, ...]
    units: tuple[str, ...]
    """The units as they are spelt. The text in brackets counts as one, even if it is not known."""

    @property
    def name(self) -> str:
        return "".join(self.words)

    def fits(self, wanted: str) -> bool:
        return all(unit_for(unit, wanted) for unit in self.units)


@lru_cache(maxsize=2048)
def headings(header: str, asides: frozenset[str] = frozenset()) -> tuple[Heading, ...]:
    """Return the ways of reading a header, those with the longest name first.

    Words among `asides` belong neither to the name nor to the unit. So `Height (m above sea level)`
    may give the name "heightm" with no unit, and the name "height" with the unit "m".
    """
    text = re.sub(r" #\d+$", "", header[:200]).replace("º", "°").replace("#", " number ")
    text = _YEAR_OR_RANGE.sub("", unicodedata.normalize("NFKC", text))
    text = re.sub(r"(?<=[(\[])in(?=[)\]])", "inch", text)
    groups = [_tokens(bracketed, asides | _ASIDES) for bracketed in _BRACKETS.findall(text)]
    bracketed = tuple(_unit_of(group) or " ".join(group) for group in groups if group)
    whole = _tokens(text, asides | {"in"})
    found = [*_partings(whole)]
    if groups:
        outside = _partings(_tokens(_BRACKETS.sub(" ", text), asides | {"in"}))
        found += [Heading(heading.words, heading.units + bracketed) for heading in outside]
    return tuple(found)


def _tokens(text: str, asides: Collection[str]) -> list[str]:
    """Split a header into its words and signs, without those that say nothing."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text)
    tokens = [token for token in _TOKEN.findall(spaced) if token.casefold() not in asides]
    return tokens[:_MOST_TOKENS] if set(tokens) != {"/"} else []


def _unit_of(tokens: list[str]) -> str | None:
    """Return the spelling of the unit that these words make. In `mbit_s` the stroke is implied."""
    if not tokens or {tokens[0].casefold(), tokens[-1].casefold()} & {"/", "per"}:
        return None
    words = [token for token in tokens if token.casefold() not in ("/", "per")]
    if len(words) == 2 and words[0].casefold() in ("°", "deg", "degrees"):
        words = [f"°{words[1]}"] if words[1].casefold() in ("c", "f") else words
    spelling = "/".join(words)
    return spelling if known_unit(spelling) else None


def _partings(tokens: list[str]) -> Iterator[Heading]:
    """Yield each way to divide a header's tokens into words and a unit."""

    def words(kept: list[str]) -> tuple[str, ...]:
        return tuple(header_words(" ".join(kept).replace("%", " percent ")))

    yield Heading(words(tokens), ())
    for length in range(min(_LONGEST_UNIT, len(tokens)), 0, -1):
        for first in range(len(tokens) - length, -1, -1):
            if unit := _unit_of(tokens[first : first + length]):
                yield Heading(words(tokens[:first] + tokens[first + length :]), (unit,))


def column_unit(
    header: str,
    wanted: str,
    is_name: Callable[[Heading], bool],
    asides: frozenset[str] = frozenset(),
) -> str:
    """Return the spelling of the unit that a header states, or nothing if it states none.

    `is_name` recognises the field's names. The user may have chosen a column of another name, and
    then any unit in its header counts.
    """
    ways = headings(header, asides)
    named = [way for way in ways if is_name(way)]
    if not named:
        # Outside brackets, "min" and single letters are words unless they fit as units.
        named = [
            way
            for way in ways
            if way.units
            and (way.fits(wanted) or _BRACKETS.search(header) or not _WORDLIKE.match(way.units[0]))
        ] or [ways[0]]
        named = named[-1:] if _BRACKETS.search(header) and not named[0].fits(wanted) else named
    units = next((heading for heading in named if heading.fits(wanted)), named[0]).units
    if unfit := [unit for unit in units if not unit_for(unit, wanted)]:
        return unfit[-1]
    if len({unit_for(unit, wanted) for unit in units}) > 1:
        raise RecordError(f"The column “{shortened(header)}” has two units. Keep one of them.")
    return units[0] if units else ""


def with_units(sheet: Sheet, ranks: Callable[[str], Ranks], units: Mapping[str, str]) -> Sheet:
    """Join the units that stand elsewhere in a table to its headers and its values.

    `units` has the unit of each field that holds numbers. A table may state its own in a row above
    or below the header, in a title such as "Rates in kbps", or in columns.
    """

    def is_measured(header: str) -> bool:
        return not ranks(header).keys().isdisjoint(units)

    def joined(cells: list[str]) -> list[str] | None:
        """Return the headers with these cells, if they are a row of units."""
        if any(re.search(r"(?<![\w^*])\d", cell) for cell in cells):
            return None
        texts = ["" if plain(c).lower() in NO_VALUE else c.strip("#()[] ") for c in cells]
        pairs = list(zip(sheet.headers, texts + [""] * len(sheet.headers), strict=False))
        stated = [cell for head, cell in pairs if cell and is_measured(f"{head} [{cell}]")]
        others = [cell for head, cell in pairs if ranks(head) and not is_measured(head)]
        is_known = any(known_unit(word) for cell in stated for word in _TOKEN.findall(cell)[:1])
        if not (is_known or (stated and all(map(_UNITS_LABEL.fullmatch, others)))):
            return None
        return [f"{h} [{c}]" if c and is_measured(f"{h} [{c}]") else h for h, c in pairs]

    above, below = sheet.rows_around_header(_ROWS_SEARCHED)
    headers, last_line, has_values = sheet.headers, sheet.header_line, False
    for line, cells in below:
        if (found := joined(cells)) and not has_values and headers is sheet.headers:
            headers, last_line = found, line
        elif found and found != headers and any(map(known_unit, cells)) and cells != sheet.headers:
            raise InputError(
                f"Line {line} gives other units. Keep one row of them, below the header."
            )
        has_values = has_values or (not found and bool(re.search(r"\d", "".join(cells))))
    if headers is sheet.headers and above and any(map(known_unit, above[-1])):
        headers = joined(above[-1]) or headers
    for spelling in _IN_TITLE.findall(" ; ".join(" ".join(cells) for cells in above)):
        headers = [
            f"{header} [{spelling}]"
            if any(unit_for(spelling, units[field]) for field in ranks(header).keys() & units)
            and not any(way.units and ranks(" ".join(way.words)) for way in headings(header))
            else header
            for header in headers
        ]
    columns = _unit_columns(headers, is_measured, ranks)
    return replace(sheet, header_line=last_line, headers=headers, unit_columns=columns)


def _unit_columns(
    headers: list[str], is_measured: Callable[[str], bool], ranks: Callable[[str], Ranks]
) -> dict[int, int]:
    """Map each column of values to its column of units.

    A column "Height unit" serves the height, and a bare "Unit" the column just before it.
    """
    found = {}
    for column, header in enumerate(headers):
        *name, last = header_words(header) or [""]
        if last in ("unit", "units", "uom"):
            fields = ranks(" ".join(name)).keys()
            served = [
                n for n, header in enumerate(headers) if n != column and fields & ranks(header)
            ]
            for value_column in served if name else range(max(column - 1, 0), column):
                if is_measured(headers[value_column]):
                    found[value_column] = column
    return found


def stated_cells(
    sheet: Sheet, lines: Sequence[Row], columns: Mapping[str, int], measured: Collection[str]
) -> tuple[list[tuple[int, dict[str, str]]], DecimalMark]:
    """Return each row's line and filled cells by field, and the decimal mark of the numbers."""
    numbers = (row[at] for _, row in lines for field, at in columns.items() if field in measured)
    rows = [
        (line, {f: plain_text(row[at]) for f, at in columns.items() if has_value(row[at])})
        for line, row in lines
    ]
    return rows, decimal_mark_of(numbers, sheet.usual_mark)
