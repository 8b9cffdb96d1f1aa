"""Fills the arguments that name something in the scene or the library."""

import re
from collections.abc import Sequence
from contextlib import suppress

from subpoint.core.errors import InputError
from subpoint.core.wording import listed
from subpoint.language.filling import Filling
from subpoint.language.mentions import Mention
from subpoint.language.names import NamedThing
from subpoint.scene.lookup import find_gateways, find_satellites
from subpoint.scene.scene import Scene
from subpoint.tools.schema import Field

_MOST_LISTED = 500
_COORDINATED = re.compile(r"\0(?:,| and| &| plus| as well as|, and)? (?:the |also )?$")
_KINDS_IN_A_LIST = {
    "satellite": ("constellation", "satellite"),
    "gateway": ("gateway", "provider"),
    "result": ("chart",),
}


def fill_names(filling: Filling) -> None:
    """Give each name to the first field that takes its kind, and then take out those left out."""

    def order(field: Field) -> tuple[bool, bool, bool]:
        # In "if Troll fails", the word says that Troll is the one gateway asked for.
        is_cued = field.names == "gateway" and field.kind != "list" and filling.said(field.synonyms)
        # A place to study comes before a gateway, which there only narrows the network.
        is_place = field.names == "place" and field.kind == "list" and not field.section
        return not field.required, not is_cued, not is_place

    fields = sorted(filling.fields, key=order)
    for mention in filling.unplaced("name"):
        # "Can we cope without Troll?" names the subject, for a field that declares the word.
        cued = [field for field in fields if mention.excluded_by in field.synonyms]
        _place(filling, mention, cued if mention.excluded_by else fields)
    for field in filling.fields:
        if field.kind == "list" and field.names in ("gateway", "satellite"):
            _leave_out(filling, field)


def _kinds_for(field: Field) -> Sequence[str]:
    """Return the kinds of named thing that a field takes, the likeliest first."""
    if field.kind == "list" and field.names in _KINDS_IN_A_LIST:
        return _KINDS_IN_A_LIST[field.names]
    return ["gateway", "target"] if field.names == "place" else [field.names or ""]


def _place(filling: Filling, mention: Mention, fields: Sequence[Field]) -> None:
    """Give a mentioned name to the first of these fields that takes its kind and has room."""
    takers: list[tuple[Field, NamedThing]] = [
        (field, mention.value[kind])
        for field in fields
        for kind in _kinds_for(field)
        if kind in mention.value
    ]
    if any(field.names == "gateway" and field.kind != "list" for field in fields):
        # "KSAT is down" asks about one subject, and must not narrow the network instead.
        takers = [pair for pair in takers if (pair[1].kind, pair[0].kind) != ("provider", "list")]
    # A list would only restrict a single subject of its kind that is given already.
    singles = {
        field.names
        for field, _ in takers
        if field.kind != "list" and field.name in filling.arguments
    }
    for field, thing in takers:
        is_list = field.kind == "list"
        if (field.names not in singles) if is_list else (field.name not in filling.arguments):
            filling.put(field, thing.value, thing.name)
            filling.cues.update(filling.said(field.synonyms))
            filling.use(mention)
            return
    # "Svalbard and Troll are down" is two calls. "Svalbard is down, Troll is fine" is not.
    if takers and filling.tool.edits and _COORDINATED.search(filling.clause.rest, 0, mention.start):
        field, thing = takers[0]
        if field.required and filling.arguments[field.name] != thing.value:
            filling.further_subjects.append((field.name, thing.value))
            filling.use(mention)


def _leave_out(filling: Filling, field: Field) -> None:
    """Set a list to what it would hold, less the names that the clause excepts."""
    left_out = {
        mention: mention.value[kind]
        for mention in filling.unplaced("name")
        for kind in reversed(_kinds_for(field))
        if mention.excluded_by and kind in mention.value
    }
    given = filling.arguments.get(field.name) or filling.earlier.get(field.name) or []
    # An edit of everything but one is too much to read into a sentence.
    if not left_out or (filling.tool.edits and not given):
        return
    others = _other_gateways if field.names == "gateway" else _other_satellites
    with suppress(InputError):
        names = [thing.value for thing in left_out.values()]
        kept = others(filling.clause.scene, [*map(str, given)], names)
        if 0 < len(kept) <= _MOST_LISTED or (kept and field.names == "gateway"):
            gone = listed([thing.name for thing in left_out.values()])
            filling.arguments[field.name] = kept
            filling.shown[field.name] = listed(kept) if given else f"all but {gone}"
            filling.use(*left_out)


def _other_gateways(scene: Scene, given: Sequence[str], left_out: Sequence[str]) -> list[str]:
    """Return the labels of the given gateways, or else of all, less those left out."""
    kept = {gateway.id for gateway in find_gateways(scene, given)} or scene.working_gateway_ids
    kept = kept - {gateway.id for gateway in find_gateways(scene, left_out)}
    return [label for key, label in scene.gateway_labels.items() if key in kept]


def _other_satellites(scene: Scene, given: Sequence[str], left_out: Sequence[str]) -> list[str]:
    """Return the satellites that are not left out, naming a whole constellation as one."""
    kept = set(find_satellites(scene, given) or scene.system.fleet.index_of)
    kept -= set(find_satellites(scene, left_out))
    whole = [
        group
        for group in scene.constellations
        if group.enabled and kept.issuperset(group.elements.index_of)
    ]
    singles = kept.difference(*(group.elements.index_of for group in whole))
    return [*(group.name for group in whole), *map(str, sorted(singles))]
