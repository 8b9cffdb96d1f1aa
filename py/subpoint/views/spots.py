"""What a row or a bar is about, and which other rows and bars are about the same."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from subpoint.core.constants import Flags
from subpoint.core.intervals import Interval
from subpoint.core.times import iso
from subpoint.core.values import Frozen
from subpoint.core.wording import shortened
from subpoint.motion.elements import FIRST_DESIGNED_ID
from subpoint.results.chart import Plot
from subpoint.results.filters import among
from subpoint.results.table import Table
from subpoint.scene.bookings import AntennaWindow
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject

_KEYS = ("satellite_id", "satellite", "gateway", "lat_deg", "lon_deg")
_MOMENTS = ("peak", "tca", "time", "start", "aos")


class Spot(Frozen):
    """A spot is who, where and when a row is about, as far as its columns say."""

    satellite_id: int | None = None
    satellite: str | None = None
    gateway: str | None = None
    """The gateway's label, which is what tables hold."""
    antenna: int | None = None
    lat_deg: float | None = None
    lon_deg: float | None = None
    time_s: float | None = None
    span: Interval | None = None

    @property
    def is_contact(self) -> bool:
        """Whether the spot is a contact or a pass, which can be locked or barred."""
        return None not in (self.satellite_id, self.gateway, self.span)


def spots_of(table: Table) -> list[Spot]:
    """Return the spot of each row. That is slow for a long table, so `take` a page first."""
    times = {c.name: c.values.tolist() for c in table.columns if c.kind == "time"}
    edges, spots = table.span_columns(), []
    for at, row in enumerate(table.rows()):
        span = edges and all(row[e] for e in edges) and tuple(times[e][at] for e in edges)
        time_s = next((times[name][at] for name in _MOMENTS if name in times and row[name]), None)
        if span and "peak" not in row and "gateway" in row:
            time_s = sum(span) / 2
        # A table from a file may hold anything under these names.
        kinds = dict(zip(_KEYS, (int, str, str, float, float), strict=True)) | {"antenna": int}
        known = {key: row[key] for key, kind in kinds.items() if isinstance(row.get(key), kind)}
        spots.append(Spot.model_validate(known | {"time_s": time_s, "span": span or None}))
    return spots


def spot_of_window(scene: Scene, window: AntennaWindow) -> Spot:
    """Return the spot for an antenna window, whose moment is the window's middle."""
    return Spot(
        satellite_id=window.satellite_id,
        satellite=scene.system.fleet.name_of(window.satellite_id or 0),
        gateway=scene.gateway_labels[window.gateway],
        antenna=window.antenna,
        time_s=(window.start_s + window.end_s) / 2,
        span=(window.start_s, window.end_s),
    )


def _equal(table: Table, name: str, wanted: Sequence[object]) -> Flags:
    """Flag the rows whose cell in the named column is one of the wanted values."""
    column = table.column(name)
    if column.kind == "text":
        wanted = [code for code, label in enumerate(column.labels) if label in wanted]
    return np.isin(column.values, np.array(wanted), kind="sort")


def rows_at(table: Table, spot: Spot) -> Flags:
    """Return which rows are about this spot. A contact matches the pass that it is a part of."""
    names, edges = {column.name for column in table.columns}, table.span_columns()
    known = {key: value for key in _KEYS if (value := getattr(spot, key)) is not None}
    moment = next((name for name in _MOMENTS if name in names), None)
    if not names.issuperset(known) or bool(edges) != bool(spot.span):
        return np.zeros(len(table), bool)
    found = np.full(len(table), bool(known) or spot.time_s is not None)
    for name, value in known.items():
        found &= _equal(table, name, [value])
    if edges and spot.span:
        start_s, end_s = (table.column(edge).values for edge in edges)
        found &= (start_s < spot.span[1]) & (end_s > spot.span[0])
    elif spot.time_s is not None:
        found &= bool(moment) and _equal(table, moment or "", [spot.time_s])
    return found


class Linked:
    """This holds the selection and the chosen spot, and finds the rows and bars that match them."""

    def __init__(self, scene: Scene, selection: Sequence[Subject], spot: Spot | None) -> None:
        self.scene, self.spot = scene, spot
        self.key = scene.hash, tuple(selection), spot
        self.selected = {(str(subject.kind), subject.id) for subject in selection}
        self.names = [name for subject in selection if (name := subject.name_in(scene))]
        fleet = scene.system.fleet
        numbers = [int(subject.id) for subject in selection if subject.kind == "satellite"]
        self.satellites = {n: fleet.name_of(n) for n in numbers}
        self.gateways = [scene.gateway_labels[s.id] for s in selection if s.kind == "gateway"]

    def subjects_of(self, spot: Spot) -> list[Subject]:
        """Return a spot's satellite and gateway, if the live scene has them.

        The satellite's name must match too, since another scene gives its designs the same numbers.
        """
        fleet, number, subjects = self.scene.system.fleet, spot.satellite_id, []
        if number is not None and number in fleet.index_of:
            is_same = spot.satellite in (None, fleet.name_of(number))
            if is_same or number < FIRST_DESIGNED_ID:
                subjects.append(Subject(kind="satellite", id=str(number)))
        if gateway_id := self._gateway_ids.get(spot.gateway or ""):
            subjects.append(Subject(kind="gateway", id=gateway_id))
        return subjects

    @cached_property
    def _gateway_ids(self) -> dict[str, str]:
        return {label: gateway_id for gateway_id, label in self.scene.gateway_labels.items()}

    @cached_property
    def _windows(self) -> dict[tuple[int | None, str], list[AntennaWindow]]:
        """The scene's contacts and bars, by satellite and gateway."""
        by_pair = defaultdict(list)
        for window in self.scene.windows:
            if window.is_contact or window.kind == "barred":
                by_pair[window.satellite_id, self.scene.gateway_labels[window.gateway]].append(
                    window
                )
        return by_pair

    def booking_of(self, spot: Spot) -> str:
        """Return `locked`, `barred`, `booked` or `free`, or nothing for a spot of no contact."""
        if not (spot.is_contact and spot.span and len(self.subjects_of(spot)) == 2):
            return ""
        start_s, end_s = spot.span
        windows = self._windows.get((spot.satellite_id, spot.gateway or ""), ())
        return next((w.kind for w in windows if w.start_s < end_s and w.end_s > start_s), "free")

    def arguments_for(self, contact: Spot) -> dict[str, object]:
        """Return the arguments that name a contact to the tools that lock, bar and remove."""
        start_s, end_s = contact.span or (0, 0)
        return {
            "satellite": contact.satellite_id,
            "gateway": self._gateway_ids.get(contact.gateway or "", contact.gateway),
            "start": iso(math.ceil(start_s)),
            "end": iso(math.floor(end_s)),
        }

    def chosen_rows(self, table: Table) -> Flags:
        return rows_at(table, self.spot) if self.spot else np.zeros(len(table), bool)

    def selected_cells(self, table: Table) -> dict[str, list[str]]:
        """Return by column what a row must hold to be about the selection."""
        names, wanted = {column.name for column in table.columns}, {}
        if self.satellites and "satellite_id" in names:
            wanted["satellite_id"] = [str(number) for number in self.satellites]
            # Another scene gives its designs the same numbers.
            if "satellite" in names and max(self.satellites) >= FIRST_DESIGNED_ID:
                wanted["satellite"] = list(self.satellites.values())
        if self.gateways and "gateway" in names:
            wanted["gateway"] = self.gateways
        return wanted

    def selected_rows(self, table: Table) -> Flags | None:
        """Return which rows are about the selection, or None if no column could say."""
        found = [among(table, name, cells) for name, cells in self.selected_cells(table).items()]
        return np.logical_and.reduce(found) if found else None

    def selected_bars(self, chart: Plot) -> list[int]:
        return bars_naming(chart, list(self.satellites.values()), self.gateways)

    def chosen_bars(self, chart: Plot) -> list[int]:
        return bars_at(chart, self.spot) if self.spot else []


def bars_naming(chart: Plot, satellites: Sequence[str], gateways: Sequence[str]) -> list[int]:
    """Return the bars of a timeline that belong to these satellites and gateways.

    A timeline's lane is a gateway, with its antenna's number, or else a satellite.
    """
    if chart.kind != "timeline":
        return []
    asked = [(chart.label or chart.y, satellites, "(, up to .*)?")]
    asked += [(chart.y, gateways, r"( \d+)?")] if chart.label else []
    found = None
    for series, names, ending in asked:
        if names:
            spellings = "|".join(
                re.escape(spelling) for n in names for spelling in (n, shortened(n))
            )
            pattern = re.compile(f"({spellings}){ending}")
            texts = {value for value in set(series.values) if pattern.fullmatch(str(value))}
            marks = {at for at, value in enumerate(series.values) if value in texts}
            found = marks if found is None else found & marks
    return sorted(found or ())


def bars_at(chart: Plot, spot: Spot) -> list[int]:
    """List the bars of a timeline that stand for a spot's pass or contact."""
    if not (spot.span and spot.satellite and chart.x_end and bool(chart.label) == spot.is_contact):
        return []
    starts_s, ends_s = (np.array(series.values, float) for series in (chart.x, chart.x_end))
    named = bars_naming(chart, [spot.satellite], [spot.gateway] if spot.gateway else [])
    return [at for at in named if starts_s[at] < spot.span[1] and ends_s[at] > spot.span[0]]
