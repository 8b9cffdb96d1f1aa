"""What an analysis finds, before provenance is added."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field, JsonValue

from subpoint.core.constants import YEAR_DAYS
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen
from subpoint.core.wording import figure
from subpoint.results.chart import Chart
from subpoint.results.table import Table
from subpoint.scene.lookup import folded

PINS_TITLE = "Pins"
"""This titles the insight that says what the pins did, which comes from the call alone."""
PLACES_TITLE = "Places by name"

# From how many of a unit a duration is shown in the next, that unit, and its size in the first.
_LARGER_UNITS = {
    "s": (7200, "min", 60),
    "min": (180, "h", 60),
    "h": (100, "days", 24),
    "days": (730, "years", YEAR_DAYS),
}
# An amount in a headline, which may be the second of two that share its unit.
_NUMBER = r"(?<![\w.,:+−-])\d{1,3}(?:,\d{3})*(?:\.\d+)?"
_AMOUNTS = re.compile(
    rf"(?:(?P<first>{_NUMBER})(?P<link> of | to ))?(?P<number>{_NUMBER})"
    r" (?P<unit>minutes|min|s|days|km|GB|Mbit/s)(?![\w/])"
)
_SPELLED = {"min": "minutes", "h": "hours"}


def larger_units(amount: float, unit: str) -> list[tuple[str, float]]:
    """List the units that a long duration may be shown in, each with its size in the given one."""
    found, size = [], 1.0
    while unit in _LARGER_UNITS and abs(amount) / size >= _LARGER_UNITS[unit][0]:
        _, unit, step = _LARGER_UNITS[unit]
        size *= step
        found.append((unit, size))
    return found


class Figure(Frozen):
    """A key number. `key` carries its unit, and names it in the result's summary."""

    key: str
    label: str
    value: int | float | None
    unit: str = ""
    decimals: int = Field(0, ge=0, le=15)
    exact: float | None = Field(None, exclude=True)
    """The value before rounding, from which changes are computed. It is never stored."""

    @classmethod
    def of(
        cls, key: str, label: str, value: float | None, unit: str = "", decimals: int = 0
    ) -> "Figure":
        """Make a figure rounded to `decimals`, keeping the unrounded value in `exact`."""
        exact = None if value is None else float(value)
        if exact is not None:
            value = round(exact, decimals) + 0.0 if decimals else round(exact)
        return cls(key=key, label=label, value=value, unit=unit, decimals=decimals, exact=exact)

    @classmethod
    def scientific(cls, key: str, label: str, share: float) -> "Figure":
        """Make a figure of a probability, which keeps four digits however small it is."""
        return cls(key=key, label=label, value=float(f"{share:.3e}"))

    @property
    def is_scientific(self) -> bool:
        return not self.decimals and isinstance(self.value, float) and 0 < self.value < 1

    @property
    def text(self) -> str:
        if self.is_scientific:
            return f"{self.value:.2e}"
        return "none" if self.value is None else figure(self.value, self.decimals)

    @property
    def for_people(self) -> tuple[str, str]:
        """The number and its unit as they are shown, with a long duration in a larger unit.

        Decimals stop at the fourth digit, or the third for a duration or a percentage. A percentage
        near 100 keeps the digits that say how near it is.
        """
        if self.value is None:
            return self.text, ""
        amount, unit = float(self.value), self.unit
        if larger := larger_units(amount, unit):
            unit, size = larger[-1]
            return figure(amount / size, 1), unit
        if not self.decimals:
            return self.text, unit
        if not unit and amount.is_integer():
            return figure(amount), unit
        size = min(abs(amount), abs(100 - amount)) if unit == "%" else abs(amount)
        digits = 3 if unit in (*_LARGER_UNITS, "%") else 4
        needed = digits - 1 - math.floor(math.log10(size)) if size else 0
        decimals = min(max(needed, 0), self.decimals)
        # A value that was rounded to a half could go either way, and then differ from its finding.
        is_a_tie = round(amount * 10**decimals, 6) % 1 == 0.5 and decimals < self.decimals
        return figure(amount, decimals + is_a_tie), unit


def headline_for_people(headline: str, figures: Sequence[Figure]) -> str:
    """Rewrite a headline's amounts with the units and digits that its key figures are shown in.

    The stored headline keeps the engine's numbers, which verification compares between releases.
    """

    def shown(number: str, unit: str) -> tuple[str, str]:
        value, decimals = float(number.replace(",", "")), len(number.partition(".")[2])
        stated = Figure.of("", "", value, unit, decimals)
        if stated.for_people == (number, unit):
            return number, unit
        # Rounding a rounded number again could contradict the tile that shows the same amount.
        tiles = (f for f in figures if f.unit == unit and f.value is not None)
        same = (f for f in tiles if figure(f.value or 0, decimals) == number)
        return next(same, stated).for_people

    def rewritten(found: re.Match[str]) -> str:
        unit, words = ("min", _SPELLED) if found["unit"] == "minutes" else (found["unit"], {})
        number, last_unit = shown(found["number"], unit)
        last = f"{number} {words.get(last_unit, last_unit)}"
        if not found["first"]:
            return last
        first, first_unit = shown(found["first"], unit)
        if (first, first_unit) == (number, last_unit) and found["first"] != found["number"]:
            return found[0]
        if first_unit != last_unit:
            first += f" {words.get(first_unit, first_unit)}"
        return first + found["link"] + last

    return _AMOUNTS.sub(rewritten, headline)


def figure_named(typed: str, labels: Mapping[str, str]) -> str | None:
    """Return the key that a text names: by itself, by its label, or by itself without its unit."""

    def plain(text: str) -> str:
        return folded(text.replace("_", " "))

    for spellings in (labels, labels.values(), [key.rpartition("_")[0] for key in labels]):
        pairs = zip(labels, spellings, strict=True)
        keys = [key for key, spelling in pairs if plain(spelling) == plain(typed)]
        if len(keys) == 1:
            return keys[0]
    return None


def known_figures(
    *figures: tuple[str, str, float | None, str, int],
) -> tuple[list[Figure], dict[str, JsonValue]]:
    """Return a tile for each figure that is known, and an empty summary entry for each other.

    A figure is given as the arguments of `Figure.of`. An unknown value is None or NaN.
    """
    known = [figure for figure in figures if figure[2] is not None and not math.isnan(figure[2])]
    return [Figure.of(*known_figure) for known_figure in known], {
        f[0]: None for f in figures if f not in known
    }


class Insight(Frozen):
    """A short finding that a rule writes from the numbers."""

    title: str
    text: str
    tone: Literal["note", "good", "caution"] = "note"


@dataclass(frozen=True)
class Findings:
    headline: str
    figures: Sequence[Figure]
    tables: Sequence[Table]
    """The main table comes first. The digest covers them all."""
    charts: Sequence[Chart] = ()
    insights: Sequence[Insight] = ()
    warnings: Sequence[str] = ()
    details: Mapping[str, JsonValue] = field(default_factory=dict)
    """Further entries of the summary, which get no tile on the card."""
    offers: Sequence[Offer] = ()
    """Next steps, which are shown with a fresh result and are not stored."""
    statistics: Sequence[Figure] = ()
    """Numbers that describe a system but cannot rank two. They get no tile or comparison."""
