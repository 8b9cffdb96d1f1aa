"""Satellites that share a stand-in number, as those of one launch do before they are catalogued."""

from collections import defaultdict
from dataclasses import replace
from itertools import count

import numpy as np

from subpoint.core.wording import listed
from subpoint.formats.remarks import Remarks
from subpoint.motion.elements import ElementSets

_STAND_INS = (0, 88_888, 99_999)
_FIRST_SPARE = 330_001
"""The first spare catalogue number, which is far above those in use but still fits a TLE."""


def told_apart(sets: ElementSets, held: ElementSets, remarks: Remarks) -> ElementSets:
    """Renumber the satellites that share a stand-in number, keeping any number given in `held`."""
    rows_of = defaultdict(list)
    for row, number in enumerate(sets.ids.tolist()):
        rows_of[number].append(row)
    ids, taken = sets.ids.copy(), {*rows_of, *held.index_of}
    spare = (number for number in count(_FIRST_SPARE) if number not in taken)
    for number, rows in rows_of.items():
        if number not in _STAND_INS and not (rows[1:] and _are_rivals(sets, rows)):
            if rows[1:]:
                _remark_on_names(sets, rows, remarks)
            continue
        own = {
            name: own_number for name, own_number in _by_name(held, number) if name != str(number)
        }
        is_free, moved = number not in own.values(), []
        for name, members in _satellites(sets, rows):
            new = own.pop(name, None)
            if new is None and (is_free or (name == str(number) and not rows[1:])):
                new, is_free = number, False
            ids[members] = new = next(spare) if new is None else new
            moved += [f"{name} is {new}"] if new != number else []
        if moved:
            warning = (
                f"Several satellites share the number {number}, so here {listed(moved, 12)}. "
                "Renumber each once it is catalogued."
            )
            remarks.warn("numbers are shared", warning)
    if np.array_equal(ids, sets.ids):
        return sets
    renumbered = sets.rows.copy()
    renumbered["id"] = ids
    return replace(sets, rows=renumbered)


def _by_name(held: ElementSets, number: int) -> list[tuple[str, int]]:
    """Return the name and id of each held satellite that has this number or a spare one."""
    rows = np.flatnonzero((held.ids == number) | (held.ids // 10_000 == _FIRST_SPARE // 10_000))
    return [(held.names[row], int(held.ids[row])) for row in rows.tolist()]


def _are_rivals(sets: ElementSets, rows: list[int]) -> bool:
    """Return whether sets of one number are several objects, in two places at one epoch."""
    places_deg: dict[int, tuple[str, float]] = {}
    for row in rows:
        epoch_us, name, place_deg = int(sets.rows["epoch_us"][row]), sets.names[row], _at(sets, row)
        other, other_deg = places_deg.setdefault(epoch_us, (name, place_deg))
        apart_deg = abs((place_deg - other_deg + 180) % 360 - 180)
        if other != name and apart_deg > (1 if sets.designators[row] else 1e-3):
            return True
    return False


def _at(sets: ElementSets, row: int) -> float:
    """Return a set's mean longitude in degrees, which tells satellites of one launch apart."""
    return sum(float(sets.rows[row][f"{k}_deg"]) for k in ("raan", "arg_perigee", "mean_anomaly"))


def _satellites(sets: ElementSets, rows: list[int]) -> list[tuple[str, list[int]]]:
    """Group the rows of one number into satellites, by name and then by place at an epoch."""
    found: dict[tuple[str, int], list[int]] = defaultdict(list)
    orbits: dict[tuple[str, int], dict[float, int]] = defaultdict(dict)
    for row in rows:
        seen = orbits[sets.names[row], int(sets.rows["epoch_us"][row])]
        found[sets.names[row], seen.setdefault(round(_at(sets, row), 3), len(seen))].append(row)
    return [(name, members) for (name, _), members in found.items()]


def _remark_on_names(sets: ElementSets, rows: list[int], remarks: Remarks) -> None:
    """Warn that one number has several names, unless one designator shows that it was renamed."""
    number = sets.ids[rows[0]]
    names = [*dict.fromkeys(sets.names[row] for row in rows if sets.names[row] != str(number))]
    designators = {sets.designators[row] for row in rows}
    if names[1:] and (designators == {""} or len(designators - {""}) > 1):
        warning = (
            f"{listed(names)} all have the number {number}, and were taken for one object, by its "
            "newest set. If they are several, give each a number of its own."
        )
        remarks.warn("numbers have several names", warning)
