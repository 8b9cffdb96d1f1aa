"""A result's tables on the page: searched, filtered, sorted, paged, and following the selection."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from subpoint.analysis.places import has_coordinates, place_at
from subpoint.core.constants import Indices
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.times import parse_time
from subpoint.documents.cells import for_readers
from subpoint.documents.local_time import local
from subpoint.library.result import Result
from subpoint.results.filters import passing
from subpoint.results.table import Table
from subpoint.tools.local_times import load_zones_named
from subpoint.views.page import Page, action
from subpoint.views.rendering import keep_latest
from subpoint.views.selection import linked
from subpoint.views.spots import Linked, Spot, spots_of

CARD = 0
"""The pane of a card. The wide view's are 1 and 2."""

_CARD_ROWS, _WIDE_ROWS = 15, 50
_VIEWS_KEPT, _ORDERS_KEPT = 40, 4
_MOST_FOLLOWED_UNASKED = 50_000


@dataclass(frozen=True)
class TableView:
    """This is what the operator has asked to see of one result in one pane."""

    part: Literal["findings", "table", "timeline", "inputs"] = "findings"
    table: str | None = None
    offset: int = 0
    search: str = ""
    sort: str = ""
    where: Mapping[str, str] = field(default_factory=dict)
    only_selected: bool = False
    is_unfolded: bool = False
    """Whether a card's table has been looked at. Until then its rows are not in the page."""
    followed: object = field(default=None, repr=False)
    """The selection for which the table's page was last turned."""

    @property
    def is_narrowed(self) -> bool:
        return bool(self.search or self.where or self.only_selected)


@dataclass(frozen=True)
class ShownRow:
    spot: Spot
    booking: str
    is_chosen: bool
    is_selected: bool
    sky_site: str
    """This is the gateway or the place whose pass view the row opens, if it is a pass."""


@dataclass(frozen=True)
class TablePage:
    view: TableView
    pane: int
    table: Table
    rows: list[ShownRow]
    count: int
    """This counts the rows that pass the filters."""
    size: int
    problems: dict[str, str]
    """This says, by column, why its filter is not applied."""
    selected: list[str]
    """The selected names to which the table can be narrowed."""
    rows_asked_for: dict[str, Any]
    """The arguments that give an export the same rows, which are empty if all are shown."""


@dataclass
class TablesState:
    views: dict[tuple[str, int], TableView] = field(default_factory=dict)
    """These are the latest views, by result and pane."""
    orders: dict[Hashable, tuple[Indices, dict[str, str]]] = field(default_factory=dict)


def view_of(page: Page, result_id: str, pane: int) -> TableView:
    return page.state(TablesState).views.get((result_id, pane), TableView())


def keep_view(page: Page, result_id: str, pane: int, view: TableView) -> None:
    keep_latest(page.state(TablesState).views, (result_id, pane), view, _VIEWS_KEPT)


def _sky_site(result: Result, links: Linked, spot: Spot) -> str:
    """Return the id of a row's gateway or, if a call named the place, that with its position."""
    subjects = {subject.kind: subject.id for subject in links.subjects_of(spot)}
    if not (spot.gateway and spot.time_s and "satellite" in subjects):
        return ""
    places = result.provenance.resolved.get("places")
    for place in map(str, places if isinstance(places, list) else ()):
        if has_coordinates(place) and place_at(place).name == spot.gateway:
            return place
    return subjects.get("gateway", "")


async def table_page(page: Page, result: Result, pane: int, *, follows: bool) -> TablePage:
    """Return the rows that a pane shows of a result. With `follows`, turn to the selection."""
    view, links = view_of(page, result.id, pane), linked(page)
    stored, size = result.table(view.table), _WIDE_ROWS if pane else _CARD_ROWS
    table = stored.first_rows()
    is_about_it = links.selected_rows(table) is not None
    if pane == CARD:
        follows &= view.is_unfolded and stored.count <= _MOST_FOLLOWED_UNASKED
        # A folded card needs only the first row, for its link to the pass view.
        size = size if view.is_unfolded else 1
    follows &= stored.is_whole
    follows &= view.followed != links.key[1:] and (is_about_it or links.spot is not None)
    count, order, problems = stored.count, np.arange(len(table)), dict[str, str]()
    if follows or view.is_narrowed or view.sort or view.offset + size > len(table):
        table, _ = await page.workbench.results.rows_at_hand(result, stored.name, Progress())
        order, problems = _order(page, result, table, view, links)
        count = len(order)
    offset = max(0, min(view.offset, (count - 1) // size * size))
    if follows:
        offset = _offset_showing(
            table, order, links, offset, size, page.workbench.clock.timestamp()
        )
        view = replace(view, offset=offset, followed=links.key[1:])
        keep_view(page, result.id, pane, view)
    shown = table.take(order[offset : offset + size])
    chosen, selected = links.chosen_rows(shown), links.selected_rows(shown)
    rows = [
        ShownRow(
            spot,
            links.booking_of(spot),
            chosen[at],
            selected is not None and selected[at],
            _sky_site(result, links, spot),
        )
        for at, spot in enumerate(spots_of(shown))
    ]
    view = replace(view, table=stored.name, offset=offset)
    names = links.names if is_about_it else []
    asked = _as_arguments(view, problems, shown, links)
    shown = for_readers(shown, stored.first_rows())
    return TablePage(view, pane, shown, rows, count, size, problems, names, asked)


async def rows_in_view(page: Page, result: Result, pane: int, most: int) -> tuple[Table, int]:
    """Return the first rows of a pane's table as it is filtered and sorted, and their count."""
    view = view_of(page, result.id, pane)
    table, _ = await page.workbench.results.rows_at_hand(result, view.table, Progress())
    order, _ = _order(page, result, table, view, linked(page))
    return table.take(order[:most]), len(order)


def _as_arguments(
    view: TableView, problems: dict[str, str], table: Table, links: Linked
) -> dict[str, Any]:
    """Return a view's sort, search and filters as tool arguments, less filters with problems."""
    where = {name: typed for name, typed in view.where.items() if name not in problems}
    selected = links.selected_cells(table) if view.only_selected else {}
    asked = {"sort": view.sort, "search": view.search, "where": where, "only": selected}
    return {name: value for name, value in asked.items() if value}


def _order(
    page: Page, result: Result, table: Table, view: TableView, links: Linked
) -> tuple[Indices, dict[str, str]]:
    """Return the filtered rows in sorted order, and the problems of any filters.

    The order is cached, so that turning a page does not sort half a million rows again.
    """
    orders = page.state(TablesState).orders
    asked = view.search, view.sort, *view.where.items(), view.only_selected and links.key[:2]
    key = result.id, table.name, len(table), asked, page.workbench.zone
    if key not in orders:
        keep, problems = table.holds(view.search), {}
        for name, typed in view.where.items():
            try:
                keep &= passing(table, {name: typed}, local(parse_time(result.inputs.start)))
            except InputError as error:
                problems[name] = str(error)
        if view.only_selected and (selected := links.selected_rows(table)) is not None:
            keep &= selected
        order = np.flatnonzero(keep)
        if view.sort:
            values = table.column(view.sort.removeprefix("-")).values[order].astype(np.float64)
            order = order[np.argsort(-values if view.sort[0] == "-" else values, kind="stable")]
        keep_latest(orders, key, (order, problems), _ORDERS_KEPT)
    return orders[key]


def _offset_showing(
    table: Table, order: Indices, links: Linked, offset: int, size: int, clock_s: float
) -> int:
    """Return the offset of the page that holds the chosen row, or else the next selected one.

    The present page stays if it holds one.
    """
    for find in (links.chosen_rows, links.selected_rows):
        rows = find(table)
        places = np.flatnonzero(rows[order]) if rows is not None else np.arange(0)
        if ((places >= offset) & (places < offset + size)).any():
            break
        if len(places):
            if edges := table.span_columns():
                is_ahead = table.column(edges[1]).values[order[places]] > clock_s
                places = places[is_ahead.argmax() :]
            return int(places[0]) // size * size
    return offset


@action
async def unfold_table(page: Page, result: str) -> None:
    """Put the rows of a card's table into the page, now that its fold is open."""
    keep_view(page, result, CARD, replace(view_of(page, result, CARD), is_unfolded=True))
    page.refresh_tab()


@action
async def view_table(
    page: Page,
    result: str,
    pane: int = CARD,
    value: str | None = None,
    column: str | None = None,
    **changes: Any,
) -> None:
    """Change how a table is shown. `value` was typed into the search, or under `column`."""
    found = await page.workbench.results.get(result)
    view = replace(view_of(page, result, pane), offset=0, followed=linked(page).key[1:])
    if "table" in changes:
        view = TableView(part=view.part)
    if value is not None and column:
        where = {name: typed for name, typed in {**view.where, column: value}.items() if typed}
        changes["where"] = where
    elif value is not None:
        changes["search"] = value
    view = replace(view, is_unfolded=True, **changes)
    await load_zones_named(page.workbench, view.where.values())
    stored = found.table(view.table)
    # Here and not while painting, which would hold up the rest of the page.
    if view.is_narrowed or view.sort or view.offset + _WIDE_ROWS > len(stored.columns[0].cells):
        if not stored.is_whole:
            page.toast("This result was stored with its first rows. Computing the rest…")
        _, warnings = await page.workbench.results.rows_at_hand(found, stored.name, Progress())
        for warning in warnings:
            page.toast(warning, is_error=True)
    keep_view(page, result, pane, view)
    page.refresh_tab()


@action
async def turn_to_page(page: Page, result: str, pane: int, values: dict[str, str]) -> None:
    """Show the page of a result's table whose number was typed, counting from 1."""
    typed = values["page"].strip().replace(",", "")
    if not typed.isdecimal():
        raise InputError("Type the number of a page.")
    size = _WIDE_ROWS if pane else _CARD_ROWS
    await view_table(page, result, pane, offset=max(0, int(typed[:9]) - 1) * size)
