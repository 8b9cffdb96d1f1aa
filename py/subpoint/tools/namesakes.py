"""Where one thing's name is another's id, the caller is asked which is meant."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.library.artifact import kind_of_id
from subpoint.scene.lookup import (
    by_name,
    clear_match,
    constellation_named,
    folded,
    satellite_label,
    satellite_name,
    satellites_named,
)
from subpoint.scene.scene import Scene
from subpoint.tools.outcome import Outcome
from subpoint.tools.schema import Field
from subpoint.tools.state import WorkbenchState
from subpoint.tools.tool import Tool

_SAVED = ("result", "plan", "report", "chart", "scenario", "workflow", "artifact", "side")


class Meaning(NamedTuple):
    description: str
    reference: str
    """A tool finds the thing by this reference. It is empty if there is none."""


Meanings = dict[str, Meaning]
"""The meanings are held by the prefix that chooses each, which is id or name."""


async def settled(state: WorkbenchState, tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with each `id:` and `name:` replaced by what it chooses."""
    arguments = dict(given)
    for name, value in given.items():
        # The fields cost a schema, which a call with no text need not wait for.
        if not isinstance(value, str | list | tuple):
            continue
        if field := next((f for f in tool.fields if f.name == name and f.names), None):
            values = [value] if isinstance(value, str) else value
            chosen = [await _chosen(state, field, value) for value in values]
            arguments[name] = chosen[0] if isinstance(value, str) else chosen
    return arguments


async def _chosen(state: WorkbenchState, field: Field, typed: Any) -> Any:
    """Settle a text that is one thing's id and another's name, or refuse it as ambiguous."""
    if not isinstance(typed, str):
        return typed
    prefix, _, rest = typed.partition(":")
    if prefix in ("id", "name"):
        meaning = (await _meanings(state, field, rest.strip())).get(prefix)
        if meaning and meaning.reference:
            return meaning.reference
    meanings = await _meanings(state, field, typed.strip())
    if len(meanings) < 2:
        return typed
    text = shortened(typed)
    ways = (
        f"{key}:{text} for {meaning.description}" for key, meaning in meanings.items() if meaning[1]
    )
    raise InputError(
        f"{field.name}: “{text}” is ambiguous: it is the id of {meanings['id'].description}, and "
        f"the name of {meanings['name'].description}. Write {', or '.join(ways)}."
    )


async def _meanings(state: WorkbenchState, field: Field, typed: str) -> Meanings:
    """Return what a text means as an id and as a name, among the things that a field takes."""
    if field.names in ("gateway", "place", "injected"):
        return _gateways(state.scene, typed)
    if field.names == "satellite":
        return _satellites(state.scene, typed, takes_groups=field.kind == "list")
    if field.names == "what_if":
        return _what_ifs(state.scene, typed) or _gateways(state.scene, typed)
    if field.names not in _SAVED or not (kind := kind_of_id(typed)):
        return {}
    return {
        "id" if entry.id == typed else "name": Meaning(
            f"“{shortened(entry.name)}”" if entry.id == typed else f"the {kind} {entry.id}",
            entry.id,
        )
        for entry in (await state.library.listing(kind)).entries
        if typed in (entry.id, entry.name.lower())
    }


def _gateways(scene: Scene, typed: str) -> Meanings:
    """Return the gateway whose id a text is, and any other whose name it is."""
    meanings: Meanings = {}
    if owner := next((gateway for gateway in scene.gateways if gateway.id == typed), None):
        meanings["id"] = Meaning(shortened(owner.name), owner.id)
    # Gateways of one name are told apart by their ids, so there the id must win.
    if owner and folded(owner.name) != folded(typed):
        for gateway in scene.gateways:
            if folded(gateway.name) == folded(typed):
                meanings["name"] = Meaning(f"the gateway {gateway.id}", gateway.id)
    return meanings


def _satellites(scene: Scene, typed: str, *, takes_groups: bool) -> Meanings:
    """Return the satellite whose number a text is, and anything else whose name it is."""
    if not (typed.isdecimal() and len(typed) <= 10 and int(typed) in scene.system.fleet.index_of):
        return {}
    number = int(typed)
    group = constellation_named(scene, typed) if takes_groups else None
    # With a leading zero it is the same number, and no longer the constellation's name.
    meanings = {"id": Meaning(shortened(satellite_name(scene, number)), "0" * bool(group) + typed)}
    if group and list(group.elements.index_of) != [number]:
        meanings["name"] = Meaning("a constellation", typed)
    elif others := [
        satellite_id for satellite_id in satellites_named(scene, typed) if satellite_id != number
    ]:
        meanings["name"] = Meaning(f"the satellite {others[0]}", str(others[0]))
    return meanings


def _what_ifs(scene: Scene, typed: str) -> Meanings:
    """Return the what-if whose id a text is, and any added asset whose name it is."""
    meanings: Meanings = {}
    if mutation := next(
        (what_if for what_if in scene.mutations if what_if.id == folded(typed)), None
    ):
        meanings["id"] = Meaning(f"“{scene.describe(mutation)}”", mutation.id)
        if any(folded(asset.name) == mutation.id for asset in scene.injected_assets):
            meanings["name"] = Meaning("an added asset, which its own menu removes", "")
    return meanings


def with_satellite_names(scene: Scene, tool: Tool, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments with names for satellites' numbers, as receipts and forms show them."""
    named = dict(given)
    for field in tool.fields:
        if field.names == "satellite" and (value := given.get(field.name)):
            is_list = isinstance(value, list | tuple)
            named[field.name] = (
                [by_name(scene, n) for n in value] if is_list else by_name(scene, value)
            )
    return named


def with_matches_said(scene: Scene, given: Mapping[str, Any], outcome: Outcome) -> Outcome:
    """Add to an outcome which satellite each inexact name was taken for."""
    value = given.get("satellites") or given.get("satellite") or ()
    names = value.split(",") if isinstance(value, str) else value
    said = [
        f"“{shortened(typed.strip())}” is {satellite_label(scene, number)}."
        for typed in (names if isinstance(names, list | tuple) else ())
        if isinstance(typed, str) and (number := clear_match(scene, typed))
    ]
    return replace(outcome, message=" ".join([outcome.message, *said])) if said else outcome
