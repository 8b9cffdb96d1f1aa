"""Chooses the table and the column that answer a question, and makes the call of `read_table`."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from subpoint.core.units import converted
from subpoint.language import weights
from subpoint.language.table_words import (
    QUANTITY_STEMS,
    Comparison,
    TableQuestion,
    quantities_of,
)
from subpoint.language.words import FILLERS, SHARED_NOUNS, stems_of
from subpoint.library.result import StoredColumn, StoredTable
from subpoint.results.grouping import COUNT

_AMOUNTS = ("number", "integer")
_WORSE_IF_GREATER = frozenset(stems_of("gap lost cost age latency delay wait dropped"))
_SAID_BY_COMPARING = {"longer": "duration", "shorter": "duration", "closer": "distance"}
_RANKED_ROWS = 20


class Choice(NamedTuple):
    score: float
    table: StoredTable
    arguments: dict[str, Any]


def _title_stems(head: StoredColumn) -> set[str]:
    return {*stems_of(head.title), *stems_of(head.name.rpartition("_")[0] or head.name)} - FILLERS


def _vocabulary(head: StoredColumn) -> set[str]:
    return _title_stems(head).union(*(QUANTITY_STEMS[kind] for kind in quantities_of(head)))


def _nouns(table: StoredTable) -> set[str]:
    return set(stems_of(f"{table.name} {table.title}")) - FILLERS


def _fit(head: StoredColumn, said: set[str], content: set[str], quantity: str) -> float:
    """Return how well a column fits the words: by its title, and by its kind of quantity."""
    title, kinds = _title_stems(head), quantities_of(head)
    is_of_the_kind = quantity in kinds or any(content & QUANTITY_STEMS[kind] for kind in kinds)
    # "Longest" alone does not name "Longest gap".
    hits = title & said if title & content else set()
    if not (hits or is_of_the_kind):
        return 0
    fit = weights.WORD_OF_A_TITLE * len(hits) + weights.KIND_OF_QUANTITY * is_of_the_kind
    return max(0.1, fit - weights.TITLE_WORD_UNSAID * len({*stems_of(head.title)} - said))


def _bounded(
    table: StoredTable, asked: TableQuestion, bound: Comparison
) -> tuple[StoredColumn, str] | None:
    """Return the column that a bound is on, and the condition in that column's unit."""
    number, content = bound.number, {word.stem for word in asked.content}
    quantity = _SAID_BY_COMPARING.get(bound.cue.split()[0], "")
    quantity = quantity or ("" if number.unit or content else "height")
    found = []
    for head in [head for head in table.columns if head.kind in _AMOUNTS]:
        value = (
            converted(number.value[0], number.unit, head.unit) if number.unit else number.value[0]
        )
        fit = _fit(head, content, content, quantity or ("height" if number.unit == "°" else ""))
        if value is not None and (fit or number.unit):
            found.append((fit, head, f"{bound.sign}{value:.10g}"))
    return max(found, key=lambda entry: entry[0])[1:] if found else None


def choices(asked: TableQuestion, tables: Sequence[StoredTable]) -> list[Choice]:
    """Return the readings that account for every word of the question, best first."""
    found = [
        choice._replace(score=choice.score - weights.LATER_TABLE * place)
        for place, table in enumerate(tables)
        if asked.is_unbooked == ("unbooked" in table.name)
        for choice in _choices_in(asked, table)
    ]
    return sorted(found, key=lambda choice: -choice.score)


def _choices_in(asked: TableQuestion, table: StoredTable) -> Iterator[Choice]:
    """Yield the scored ways in which one table could answer the whole question."""
    content, nouns = {word.stem for word in asked.content}, _nouns(table)
    bounds = [_bounded(table, asked, bound) for bound in asked.comparisons]
    where = {head.name: condition for head, condition in filter(None, bounds)}
    if len(where) < len(bounds):
        return
    # A gateway table's "Satellites" counts them, and is nothing to group by.
    keys = [head for head in table.columns if head.kind in ("text", "id") or "lat_" in head.name]
    # An antenna's number means nothing without its gateway.
    keys = [head for head in keys if head.name != "antenna" or "antenna" in nouns]
    noun = asked.group.stem if asked.group else ""
    group = next((head for head in keys if stems_of(head.title) == (noun,)), None)
    if noun in SHARED_NOUNS and not group:
        return
    if noun and not group:
        content.add(noun)
    if asked.aggregate == "count" and not group and not content & nouns:
        group = next((head for head in keys if {*stems_of(head.title)} <= content), None)
    known = nouns.union(*(_vocabulary(head) for head, _ in filter(None, bounds)))
    known |= {"contact"} if asked.is_unbooked else set()
    known |= {*stems_of(group.title)} if group else set()
    known |= SHARED_NOUNS if asked.clause.things("gateway", "constellation", "satellite") else set()
    is_keyed = bool(group and nouns & {*stems_of(group.title)})
    score = weights.TABLE_NAMED * bool(content & nouns) + weights.ONE_ROW_FOR_EACH * is_keyed
    base = {"table": table.name, **({"where": where} if where else {})}
    group_by = group.name if group and not is_keyed else None
    if content <= known and (counting := _counting(asked, group_by)) is not None:
        yield Choice(score + weights.KIND_OF_QUANTITY * (not asked.extreme), table, base | counting)
    if asked.aggregate == "count" and {"differ", "distinct", "uniqu"} & asked.clause.stems:
        return
    quantity = asked.extreme.quantity if asked.extreme else ""
    if not content and (asked.limit or asked.asks_for_none):
        # "The top 3" and "which get nothing?" are about time, unless they say otherwise.
        quantity = quantity or "duration"
    for head in table.columns:
        takes_times = quantity == "moment" or asked.is_sorting
        if head.kind not in _AMOUNTS and not (head.kind == "time" and takes_times):
            continue
        if quantity == "moment" and head.kind != "time":
            continue
        fit = _fit(head, {*asked.clause.stems}, content - nouns, quantity)
        is_whole = fit and content <= known | _vocabulary(head)
        if is_whole and (measuring := _measuring(asked, head, group_by, where)):
            yield Choice(score + fit, table, base | measuring)


def _limit(asked: TableQuestion) -> int:
    return asked.limit or (_RANKED_ROWS if asked.is_sorting or asked.is_for_each else 1)


def _counting(asked: TableQuestion, group_by: str | None) -> dict[str, Any] | None:
    """Return the arguments of a question that needs no column, or None if this one does."""
    extreme = asked.extreme
    if asked.aggregate == "mean" or asked.asks_for_none:
        return None
    if extreme:
        if not group_by or extreme.quantity not in ("", "load"):
            return None
        sort = f"-{COUNT}" if extreme.is_greatest else COUNT
        return {"group_by": group_by, "aggregate": "count", "sort": sort, "limit": _limit(asked)}
    if asked.aggregate == "sum" and "much" in asked.clause.stems:
        return None
    return {"aggregate": "count", **({"group_by": group_by} if group_by else {})}


def _measuring(
    asked: TableQuestion, head: StoredColumn, group_by: str | None, where: dict[str, str]
) -> dict[str, Any] | None:
    """Return the arguments that ask the question of one column, or None if it is only a bound."""
    extreme, aggregate = asked.extreme, asked.aggregate
    if asked.asks_for_none:
        return {"where": where | {head.name: "<=0"}, "aggregate": "count"}
    is_additive = head.unit not in ("%", "°", "dB") and not {"longest", "mean"} & _title_stems(head)
    usual = "sum" if is_additive else "mean"
    if not extreme:
        if head.name in where and aggregate in (None, "count"):
            return None
        if not (aggregate or asked.is_for_each):
            return None
        total = {"aggregate": "mean" if aggregate == "mean" else usual, "column": head.name}
        if asked.is_for_each and asked.group and not group_by and "mean" not in total.values():
            return {"sort": f"-{head.name}", "limit": _limit(asked)}
        return total | ({"group_by": group_by} if group_by else {})
    is_turned = extreme.is_a_verdict and bool(_title_stems(head) & _WORSE_IF_GREATER)
    is_greatest = extreme.is_greatest != is_turned
    if asked.is_sorting and head.kind == "time" and not extreme.quantity:
        is_greatest = "descend" in asked.clause.stems
    ranked = {"sort": f"{'-' * is_greatest}{head.name}", "limit": _limit(asked)}
    # "Which satellite has the longest pass?" asks for one row, and "the most time" for a total.
    is_of_a_row = extreme.quantity in quantities_of(head) - {"load", "cost"} and not aggregate
    if not group_by or (is_of_a_row and not asked.is_for_each):
        return ranked
    of_each = ("max" if is_greatest else "min") if is_of_a_row else aggregate or usual
    of_each = usual if of_each == "count" else of_each
    return {"group_by": group_by, "aggregate": of_each, "column": head.name, **ranked}
