"""Judges a report's requirements against the key figures of their results."""

from collections.abc import Mapping
from typing import NamedTuple

from subpoint.library.artifact import Artifact
from subpoint.library.report import Block, Report, Requirement
from subpoint.library.result import Result
from subpoint.results.findings import Figure, larger_units


class Compliance(NamedTuple):
    """One requirement with its verdict. The margin is to the nearest limit, negative if missed."""

    block: Block
    limits: Requirement
    figure: Figure | None
    margin: float | None

    @property
    def is_met(self) -> bool:
        return self.margin is not None and self.margin >= 0

    @property
    def verdict(self) -> str:
        return "not judged" if self.margin is None else "met" if self.is_met else "not met"

    @property
    def limits_text(self) -> str:
        """The requirement's limits in words, as in "at least … and at most …"."""
        sides = ("at least", self.limits.at_least), ("at most", self.limits.at_most)
        return " and ".join(
            f"{side} {self._limit_text(limit)}" for side, limit in sides if limit is not None
        )

    @property
    def value_text(self) -> str:
        """The value as its tile shows it, or with every digit if that would read as the limit."""
        if self.margin is None or not self.figure or self.figure.value is None:
            return "none"
        value, shown = self.figure.value, self.figure.for_people
        if any(
            limit not in (None, value) and self.figure.replace(value=limit).for_people == shown
            for limit in (self.limits.at_least, self.limits.at_most)
        ):
            shown = self.figure.text, self.figure.unit
        return " ".join(shown).strip()

    @property
    def margin_text(self) -> str:
        """The margin with its sign and unit, never rounded to zero, or "none"."""
        if self.margin is None or not self.figure:
            return "none"
        size = abs(self.margin)
        number, unit = Figure.of("", "", size, self.figure.unit, self.figure.decimals).for_people
        if size and not number.strip("0."):
            number = f"{size:.3g}"
        return f"{'-' if self.margin < 0 else '+'}{number} {unit}".strip()

    @property
    def cells(self) -> list[str]:
        """The row of the requirements' table, as it is shown and verified."""
        label = f"{self.figure.label}: " if self.figure else ""
        limits = label + self.limits_text
        return [self.block.text, limits, self.value_text, self.margin_text, self.verdict]

    def _limit_text(self, limit: float) -> str:
        """Write a limit, which is never rounded, in the largest unit in which it is round."""
        unit = self.figure.unit if self.figure else ""
        for larger, size in reversed(larger_units(limit, unit)):
            if round(limit / size, 1) == round(limit / size, 9):
                limit, unit = limit / size, larger
                break
        return f"{limit:,.10g} {unit}".strip()


COLUMNS = ("Requirement", "Limit", "Value", "Margin", "Verdict")


def compliance_of(block: Block, result: Artifact | None) -> Compliance:
    """Judge one requirement by its figure as published. With no value, it is not judged."""
    limits = block.requirement
    assert limits
    figures = result.figures if isinstance(result, Result) else []
    figure = next((figure for figure in figures if figure.key == limits.figure), None)
    if figure is None or figure.value is None:
        return Compliance(block, limits, figure, None)
    margins = [] if limits.at_least is None else [figure.value - limits.at_least]
    margins += [] if limits.at_most is None else [limits.at_most - figure.value]
    return Compliance(block, limits, figure, min(margins, default=0.0))


def compliance_matrix(report: Report, artifacts: Mapping[str, Artifact]) -> list[Compliance]:
    """Judge every requirement of a report, in order."""
    return [
        compliance_of(block, artifacts[block.artifact])
        for block in report.blocks
        if block.requirement
    ]
