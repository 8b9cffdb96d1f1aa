"""The columns of a table whose fields each have a few spellings and perhaps a unit."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from subpoint.core.quantities import DecimalMark, read_quantity
from subpoint.formats.tables.delimited import Ranks, header_words, ranked_spellings
from subpoint.formats.tables.headings import column_unit, headings


class NamedColumns:
    def __init__(self, spellings: Mapping[str, tuple[str, ...]], units: Mapping[str, str]) -> None:
        """Take each field's spellings, from the surest to the least sure, and its unit if any."""
        self._ranks, self.units = ranked_spellings(spellings), units
        self.fields = tuple(spellings)
        self.ranks: Callable[[str], Ranks] = lru_cache(1024)(self._ranks_of)
        self._unit: Callable[[str, str], str] = lru_cache(1024)(self._unit_in)

    def _ranks_of(self, header: str) -> Ranks:
        """Return the field that a header names. One in a wrong unit is less sure, but is taken."""
        if field := self._by_its_own_name(header):
            return {field: 0}
        named = [
            (not heading.fits(self.units.get(field, "")), spellings[heading.name], field)
            for heading in headings(header)
            for field, spellings in self._ranks.items()
            if heading.name in spellings and (field in self.units or not heading.units)
        ]
        if not named:
            return {}
        is_unfit, rank, field = min(named)
        return {field: rank + 5 * is_unfit}

    def _by_its_own_name(self, header: str) -> str:
        return name if (name := "_".join(header_words(header))) in self._ranks else ""

    def _unit_in(self, field: str, header: str) -> str:
        if self._by_its_own_name(header) == field:
            return ""
        return column_unit(header, self.units[field], lambda way: way.name in self._ranks[field])

    def amount(self, field: str, cell: str, header: str, mark: DecimalMark) -> float:
        """Return a cell's value in the field's unit, from the cell's own unit or the header's."""
        unit = self._unit(field, header)
        return read_quantity(cell, self.units[field], header or field, unit=unit, mark=mark)
