"""Reads which of a result's figures, charts, tables and columns a report's block is to show."""

from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Frozen, References
from subpoint.core.wording import counted
from subpoint.library.report import BlockChoice
from subpoint.library.result import Result


class ChosenParts(Frozen):
    figures: References | None = argument(
        None, description="Of a result's block: the key figures to show.", control="none"
    )
    charts: tuple[int, ...] | None = argument(
        None, description="The charts in its section, by number from 1.", control="none"
    )
    tables: References | None = argument(
        None, description="The tables in its section.", control="none"
    )
    columns: dict[str, References] | None = argument(
        None, description="By table: the columns to show.", control="none"
    )
    appendix: bool | None = argument(
        None, description="Whether the appendix has its other charts and tables.", control="none"
    )

    @property
    def chooses(self) -> bool:
        """Tell whether the call sets a block's figures, charts, tables, columns or appendix."""
        return any(getattr(self, name) is not None for name in ChosenParts.model_fields)

    def laid_over(self, old: BlockChoice, result: Result) -> BlockChoice:
        """Return the choice with the given parts changed, and refuse any that the result lacks."""
        changes: dict[str, Any] = {}
        if self.figures is not None:
            keys = (result.figure_named(typed).key for typed in self.figures)
            changes["figures"] = [*dict.fromkeys(keys)]
        if self.charts is not None:
            if not all(1 <= number <= len(result.charts) for number in self.charts):
                raise InputError(f"charts: that result has {counted(len(result.charts), 'chart')}.")
            changes["charts"] = self.charts
        if self.tables is not None:
            changes["tables"] = [result.table(name).name for name in self.tables]
        if self.columns is not None:
            changes["columns"] = dict(old.columns)
            for name, columns in self.columns.items():
                table = result.table(name).first_rows()
                changes["columns"][name] = [table.column(column).name for column in columns]
        if self.appendix is not None:
            changes["appendix"] = self.appendix
        return old.replace(**changes)
