"""Tells whether a new ephemeris or state vector is of a satellite that a constellation has."""

import re

import numpy as np

from subpoint.motion.elements import FIRST_DESIGNED_ID, ElementSets
from subpoint.motion.fleet import motion_of
from subpoint.scene.lookup import folded
from subpoint.scene.orbit_sources import own_span_s

INTERNATIONAL = re.compile(r"\d{4}-\d{3}[A-Z]{1,3}")
# Programs write these where the user has entered nothing. 2000-000A is STK's, and SatId GMAT's.
_STAND_IN_ID = re.compile(
    r"\d{4}-?(000|999)-?[A-Z]*|(0000|9999)-.*|[09]*|UNKNOWN|UNK|NONE|N/?A|TB[ACD]|SATID|\W*|X+|Y{4}-.*",
    re.IGNORECASE,
)
_STAND_IN_NAME = re.compile(
    r"unknown|unnamed|none|n/?a|tb[acd]|(default ?)?(sat(ellite)?|sc|spacecraft|object) ?1?|l0[01]"
)
_APART_KM, _OTHER_INCLINATION_DEG = 500.0, 2.0


def stated_id(designator: str) -> str:
    """Return an object's id from a file, or nothing if it is only a program's default."""
    return "" if _STAND_IN_ID.fullmatch(designator) else designator


def is_same_object(held: ElementSets, new: ElementSets, stand_in_name: str) -> bool:
    """Compare two satellites, each a fleet of one. A file that names none gets `stand_in_name`.

    Ids of one kind that differ settle it. Where only the id or only a stand-in name agrees, the
    orbits must agree too, since satellites of one launch may share a provisional id.
    """
    ids = [stated_id(elements.designators[0]) for elements in (held, new)]
    names = [folded(elements.names[0]) for elements in (held, new)]
    if ids[1].isdecimal() and int(ids[1][:12]) == held.ids[0]:
        return True
    if all(ids) and ids[0] != ids[1] and _kind(ids[0]) == _kind(ids[1]):
        return False
    has_same_id = all(ids) and ids[0] == ids[1]
    if names[0] == names[1]:
        is_stand_in = _STAND_IN_NAME.fullmatch(names[0]) or names[0] == folded(stand_in_name)
        return has_same_id or not is_stand_in or _could_be_one(held, new)
    if not has_same_id:
        return False
    return held.ids[0] < FIRST_DESIGNED_ID or (
        not _are_siblings(*names) and _could_be_one(held, new)
    )


def _kind(designator: str) -> tuple[bool, bool]:
    return bool(INTERNATIONAL.fullmatch(designator)), designator.isdecimal()


def _are_siblings(first: str, second: str) -> bool:
    """Return whether two names differ only in a closing letter or number, as TERN A and TERN B."""
    stems = {re.sub(r"(\W+[a-z]|\W*\d+[a-z]?)$", " ", name) for name in (first, second)}
    return len(stems) == 1 and re.sub(r"\W", "", first) != re.sub(r"\W", "", second)


def _could_be_one(held: ElementSets, new: ElementSets) -> bool:
    """Compare positions where the spans first overlap, or else the inclinations."""
    starts_s, ends_s = zip(*(own_span_s(e.own[0]) or (0, 0) for e in (held, new)), strict=True)
    if max(starts_s) <= min(ends_s):
        first_km, second_km = (motion_of(e).positions_teme_km([max(starts_s)]) for e in (held, new))
        if np.isfinite(apart_km := np.linalg.norm(first_km - second_km)):
            return bool(apart_km < _APART_KM)
    apart_deg = held.rows["inclination_deg"][0] - new.rows["inclination_deg"][0]
    return bool(abs(apart_deg) < _OTHER_INCLINATION_DEG)
