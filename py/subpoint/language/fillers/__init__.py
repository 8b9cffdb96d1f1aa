"""Puts a clause's values into one tool's arguments, with one filler for each kind of argument."""

from collections.abc import Mapping
from typing import Any

from subpoint.language.fillers.choices import fill_choices, fill_columns
from subpoint.language.fillers.names import fill_names
from subpoint.language.fillers.numbers import fill_numbers
from subpoint.language.fillers.places import fill_all_targets, fill_places, fill_points, fill_region
from subpoint.language.fillers.texts import fill_new_names, fill_texts
from subpoint.language.fillers.times import fill_times
from subpoint.language.fillers.unsaid import fill_unsaid
from subpoint.language.filling import Filling
from subpoint.language.request import Clause
from subpoint.tools.tool import Tool

# Each takes what it can place, so the more particular come first.
_FILLERS = (
    fill_new_names,
    fill_region,
    fill_names,
    fill_points,
    fill_places,
    fill_all_targets,
    fill_numbers,
    fill_choices,
    fill_texts,
    fill_columns,
    fill_unsaid,
    fill_times,
)


def filled(tool: Tool, clause: Clause, earlier: Mapping[str, Any] | None = None) -> Filling:
    """Return the arguments that a clause gives a tool. `earlier` has those that it follows up."""
    filling = Filling(tool, clause, earlier or {})
    for fill in _FILLERS:
        fill(filling)
    filling.close()
    return filling
