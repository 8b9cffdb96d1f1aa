"""Whether a result is what today's engines find. No verdict says more than was compared."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal

import numpy as np

from subpoint.core.errors import DamagedError
from subpoint.core.wording import counted, listed, shortened
from subpoint.documents.report import ReportContents
from subpoint.library.result import NOT_USED, Result, StoredTable
from subpoint.results.findings import PINS_TITLE, PLACES_TITLE
from subpoint.results.table import BLOCK_ROWS, Column, Table, block_digests, digest_of

Status = Literal["identical", "within_tolerance", "different"]

_NUMBER = re.compile(r"\d[\d,]*(?:\.\d+)?")
# One unit of the last published digit, with room for binary rounding.
_LAST_DIGIT = 1.01


@dataclass
class Verdict:
    edits: list[str] = field(default_factory=list)
    """These are the places where the report contradicts itself, whatever the engines find."""
    departures: list[str] = field(default_factory=list)
    """These are the places where today's engines differ, or where that could not be ruled out."""
    tolerated: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """These are things that a reader should know, though they are no differences."""

    @property
    def status(self) -> Status:
        if self.edits or self.departures:
            return "different"
        return "within_tolerance" if self.tolerated else "identical"

    def as_data(self) -> dict[str, Status | bool]:
        return {"status": self.status, "intact": not self.edits, "reproduces": not self.departures}

    def take_in(self, part: "Verdict", name: str) -> None:
        for kind in ("edits", "departures", "tolerated", "notes"):
            getattr(self, kind).extend(f"{name}: {sentence}" for sentence in getattr(part, kind))


def judge(
    contents: ReportContents, claimed: Result, found: Result, found_tables: Sequence[Table]
) -> Verdict:
    """Compare a report's result with the one found now.

    What a later version adds, such as a figure, a table or a column, is no difference.
    """
    verdict = Verdict()
    _judge_figures(claimed, found, verdict)
    tables = {table.name: table for table in claimed.own_part_of(found_tables)}
    # The digest covers every row, so where it agrees no row is left unchecked.
    digest_agrees = digest_of(list(tables.values())) == claimed.digest
    figure_departures = len(verdict.departures)
    for stored in claimed.tables:
        table = tables.get(stored.name)
        if table is None or len(table) != stored.count:
            verdict.departures.append(
                f"Table {stored.name} has {counted(stored.count, 'row')} in the report, "
                f"and {len(table or ()):,} now."
            )
        elif _judge_rows(stored.first_rows(), table, verdict) and not stored.is_inline:
            blocks = contents.block_digests.get(claimed.id, {}).get(stored.name)
            if blocks is not None:
                _judge_blocks(blocks, table, verdict)
            elif stored.is_whole:
                _judge_whole(stored, contents, table, verdict)
            elif not digest_agrees:
                verdict.departures.append(
                    f"Table {stored.name}: rows {len(stored.columns[0].cells) + 1:,} to "
                    f"{stored.count:,} cannot be compared. The report holds only a digest of "
                    "them, and the result's digest differs."
                )
    verdict.tolerated = list(dict.fromkeys(verdict.tolerated))
    rows_differ = len(verdict.departures) > figure_departures
    if (rows_differ and digest_agrees) or (verdict.status == "identical" and not digest_agrees):
        verdict.edits.append("The digest that it states is not that of its rows.")
    if not verdict.departures:
        _judge_wording(claimed, found, verdict)
    return verdict


def _judge_figures(claimed: Result, found: Result, verdict: Verdict) -> None:
    """Note in the verdict each key figure that differs, tolerating one in its last decimal."""
    figures = {figure.key: figure for figure in found.figures}
    for figure in claimed.figures:
        now = figures.get(figure.key)
        # A figure that has lost its tile since is still in the summary.
        if not now and isinstance(value := found.details.get(figure.key), int | float):
            now = figure.replace(value=value)
        if now and now.value == figure.value:
            continue
        is_near = False
        if now and now.decimals and now.value is not None and figure.value is not None:
            is_near = abs(now.value - figure.value) <= _LAST_DIGIT * 10**-now.decimals
        (verdict.tolerated if is_near else verdict.departures).append(
            f"{figure.label} is {figure.text} in the report, "
            f"and {now.text if now else 'absent'} now."
        )


def _judge_whole(
    stored: StoredTable, contents: ReportContents, found: Table, verdict: Verdict
) -> None:
    """Compare all of a table's rows in a report with today's, and note it in the verdict."""
    try:
        _judge_rows(stored.from_records(contents.columns), found, verdict)
    except DamagedError as error:
        verdict.edits.append(f"Table {stored.name}: {error}")
        verdict.departures.append(f"Table {stored.name}: not all of its rows could be compared.")


def _judge_rows(claimed: Table, found: Table, verdict: Verdict) -> bool:
    """Compare two tables row by row, and tell whether all the rows are near enough."""
    columns = {column.name: column for column in found.take(slice(len(claimed))).columns}
    before = len(verdict.departures)
    for old in claimed.columns:
        where, new = f"Table {claimed.name}, column {old.name}", columns.get(old.name)
        if new is None or new.kind != old.kind or len(new.values) != len(old.values):
            verdict.departures.append(f"{where} is not computed as the report has it.")
            continue
        unequal, far = _unequal_rows(old, new)
        for row in (far or unequal)[:1]:
            was, now = (shortened(str(column.cell(row))) for column in (old, new))
            more = f" So are {counted(len(far) - 1, 'more row')}." if far[1:] else ""
            (verdict.departures if far else verdict.tolerated).append(
                f"{where}, row {row + 1:,} is different: {was} in the report, and {now} now.{more}"
            )
    return len(verdict.departures) == before


def _unequal_rows(old: Column, new: Column) -> tuple[list[int], list[int]]:
    """Return the rows that differ, and those that differ by more than the last published digit."""
    if old.kind not in ("number", "time"):
        unequal = np.flatnonzero(old.to_numpy() != new.to_numpy()).tolist()
        return unequal, unequal
    units = np.abs(old.values - new.values) * 10.0**new.decimals
    units[np.isnan(old.values) != np.isnan(new.values)] = np.inf
    return np.flatnonzero(units > 0.01).tolist(), np.flatnonzero(units > _LAST_DIGIT).tolist()


def _judge_blocks(claimed: Sequence[str], found: Table, verdict: Verdict) -> None:
    """Note in the verdict the blocks of rows whose digests are not those in the report."""
    spans = [
        f"{block * BLOCK_ROWS + 1:,} to {min(len(found), (block + 1) * BLOCK_ROWS):,}"
        for block, digest in enumerate(block_digests(found))
        if digest not in claimed[block : block + 1]
    ]
    if spans:
        verdict.departures.append(
            f"Table {found.name} differs within rows {listed(spans)}. The report carries only "
            "digests of so long a table, and so cannot tell by how much."
        )


def _judge_wording(claimed: Result, found: Result, verdict: Verdict) -> None:
    """Compare the results' sentences, which a later version may reword but not renumber."""
    is_same_version = claimed.provenance.engine_version == found.provenance.engine_version
    sides = [(claimed.inputs, found.inputs), (claimed.first_inputs, found.first_inputs)]
    pairs = [
        (was, now)
        for old, new in sides
        if old and new
        for was, now in zip_longest(old.in_words().values(), new.in_words().values(), fillvalue="")
        if is_same_version or now != NOT_USED
    ]
    stated, actual = [was for was, _ in pairs], [now for _, now in pairs]
    if _numbers(stated) != _numbers(actual) or (is_same_version and stated != actual):
        verdict.edits.append("The stated inputs are not those of the scene that it carries.")
    elif changed := [now for was, now in zip(stated, actual, strict=True) if was != now]:
        verdict.notes.append(f"Its inputs are now worded as {listed(changed)}.")
    told, true = _sentences(claimed), _sentences(found)
    if not is_same_version:
        # Earlier versions counted every satellite of the inputs, even a decayed one.
        true.append(found.inputs.satellites)
    if untrue := _numbers(told) - _numbers(true):
        is_near = verdict.tolerated and all(
            _is_near_any(number, _numbers(true)) for number in untrue
        )
        kind = verdict.tolerated if is_near else verdict.departures
        kind.append(f"A number in the finding or an insight is not today's: {found.headline}")
    known = [_numbers([warning]) for warning in claimed.warnings]
    for warning in found.warnings:
        if _numbers([warning]) in known:
            known.remove(_numbers([warning]))
        else:
            verdict.notes.append(f"The report lacks a warning that is given now: {warning}")


def _sentences(result: Result) -> list[str]:
    """Return a result's headline and its insights, less those on how its call was read."""
    insights = [told for told in result.insights if told.title not in (PINS_TITLE, PLACES_TITLE)]
    return [result.headline, *(insight.text for insight in insights)]


def _numbers(texts: Iterable[str]) -> Counter[str]:
    return Counter(number.rstrip(",") for number in _NUMBER.findall(" ".join(texts)))


def _is_near_any(number: str, others: Iterable[str]) -> bool:
    step = _LAST_DIGIT * 10 ** -len(number.partition(".")[2])
    value = float(number.replace(",", ""))
    return any(abs(value - float(other.replace(",", ""))) <= step for other in others)
