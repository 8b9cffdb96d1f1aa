"""What a design must achieve, written like “longest gap under 90 min”."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from subpoint.core.constants import Flags
from subpoint.core.errors import InputError
from subpoint.core.units import UNIT_PATTERN, converted, unit_named
from subpoint.core.wording import shortened
from subpoint.results.findings import figure_named
from subpoint.results.table import Column
from subpoint.scene.lookup import unknown_name

_RELATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=|≤|at most|no more than|up to|within": operator.le,
    ">=|≥|at least|no less than": operator.ge,
    "<|under|below|less than|shorter than|fewer than": operator.lt,
    ">|over|above|more than|longer than|greater than": operator.gt,
}
_CONSTRAINT = re.compile(
    rf"(?:the )?(.+?) ?(?:is |of )?({'|'.join(_RELATIONS)})"
    rf" ?(-?\d+(?:,\d{{3}})*(?:\.\d+)?) ?({UNIT_PATTERN})?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Constraint:
    text: str
    figure: str
    holds: Callable[[Any, Any], Any]
    limit: float
    unit: str

    @classmethod
    def of(cls, typed: str) -> "Constraint":
        """Parse a constraint such as "service over 99%", or raise `InputError` to show the form."""
        text = " ".join(typed[:200].split())
        if not (match := _CONSTRAINT.fullmatch(text)):
            raise InputError(
                f"Write the constraint “{shortened(text)}” like “longest gap under 90 min” or "
                "“service over 99%”."
            )
        holds = next(
            test for words, test in _RELATIONS.items() if re.fullmatch(words, match[2], re.I)
        )
        limit, unit = float(match[3].replace(",", "")), unit_named(match[4] or "")
        return cls(text, match[1].lower(), holds, limit, unit)

    def column(self, columns: Mapping[str, Column]) -> Column:
        """Find the constrained figure by its name, its title, or its name without the unit."""
        key = figure_named(self.figure, {name: column.title for name, column in columns.items()})
        if key is None:
            raise unknown_name("figure", self.figure, columns)
        return columns[key]

    def met_by(self, columns: Mapping[str, Column]) -> Flags:
        """Flag the designs that meet the constraint. One that lacks the figure does not."""
        column = self.column(columns)
        is_known = re.fullmatch(UNIT_PATTERN, column.unit, re.IGNORECASE)
        unit = unit_named(column.unit) if is_known else column.unit
        limit = converted(self.limit, self.unit, unit) if self.unit else self.limit
        if limit is None:
            raise InputError(
                f"“{shortened(self.text)}”: {column.title} is in {column.unit or 'no unit'}."
            )
        is_met: Flags = self.holds(column.values, limit)
        return is_met
