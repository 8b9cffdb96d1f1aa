"""Pins stand in for the subjects that a call leaves open, and for nothing else."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from subpoint.core.wording import listed
from subpoint.scene.lookup import is_a_name
from subpoint.scene.scene import Scene
from subpoint.scene.view import Subject
from subpoint.tools.schema import Field
from subpoint.tools.tool import Tool

_WHERE = {"gateway", "place", "region", "sites", "city", "provider"}
_AREA = {"min_lat_deg", "max_lat_deg", "grid_deg"}
_WHO = {"satellite", "constellation"}
_EVERYTHING = re.compile(
    r"(?:the )?(?:all|every|whole|entire)(?: (?:gateways?|sites?|satellites?|network|fleet))?"
    r"|(?:the )?(?:whole )?(?:earth|world|globe)|everything|everywhere",
    re.IGNORECASE,
)


def pins_for(
    tool: Tool, field: Field, pins: Sequence[Subject], given: Mapping[str, Any], scene: Scene
) -> list[Subject]:
    """Return the pins that stand in for this argument.

    A pinned gateway says where, and a pinned satellite or constellation says who. It fills nothing
    if any argument says that already, even by an empty list.
    """

    def fills(pin: Subject) -> bool:
        is_gateway = pin.kind == "gateway"
        kinds = {"gateway", "place"} if is_gateway else {"satellite", pin.kind}
        taker = next((field.name for field in tool.fields if field.names in kinds), "")
        if tool.pins is not None:
            taker = tool.pins.get("gateway" if is_gateway else "satellite", "")
        if pin.kind == "constellation" and field.names == "satellite" and field.kind != "list":
            return False
        return taker == field.name and not any(
            field.names in _WHERE or field.name in _AREA if is_gateway else field.names in _WHO
            for field in tool.fields
            if field.name in given and (field.name == taker or not tool.edits)
        )

    chosen = list(filter(fills, pins))
    if tool.name == "outage_impact" and not {"down_from", "down_until"} & given.keys():
        # A click on a gateway that is down from 02:00 to 08:00 asks about that, not about all day.
        return [pin for pin in chosen if not scene.system.mutations_at(pin.id)]
    return chosen


def with_pins(
    tool: Tool, given: Mapping[str, Any], pins: Sequence[Subject], scene: Scene
) -> tuple[dict[str, Any], str]:
    """Return an analysis's arguments with the pins filled in, and what the card says of that."""
    names = {pin: name for pin in pins if (name := pin.name_in(scene))}
    said = {name: value for name, value in given.items() if value is not None}
    arguments, sentences = dict(said), []
    for field in tool.fields:
        found = pins_for(tool, field, list(names), said, scene)
        # One of several pins would be a guess, and a route needs both of its ends.
        if found and (
            len(found) > 1 if field.names == "place" else field.kind == "list" or len(found) == 1
        ):
            ids = [pin.id for pin in found]
            arguments[field.name] = ids if field.kind == "list" else ids[0]
            pinned = listed([names.pop(pin) for pin in found])
            sentences.append(f"{pinned} stood in for “{field.label}”.")
        elif _asks_for_everything(field, said.get(field.name), scene):
            del arguments[field.name]
            # Such a tool would read a missing list as one satellite.
            if field.names == "satellite" and field.otherwise == "the first":
                arguments[field.name] = [c.name for c in scene.constellations if c.enabled]
    if names:
        sentences.append(f"{listed(list(names.values()))} did not narrow this analysis.")
    return arguments, " ".join(sentences)


def _asks_for_everything(field: Field, value: Any, scene: Scene) -> bool:
    """Return whether the value is "all" or "the Earth", and no asset has that name."""
    text = value[0] if isinstance(value, list | tuple) and len(value) == 1 else value
    takes_many = field.names == "region" or (field.kind == "list" and field.names in _WHERE | _WHO)
    return (
        takes_many
        and isinstance(text, str)
        and bool(_EVERYTHING.fullmatch(text.strip()))
        and not is_a_name(scene, text)
    )
