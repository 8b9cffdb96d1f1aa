"""An analysis's findings with their provenance, as they are kept and handed on."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, JsonValue, model_validator

from subpoint.core.errors import DamagedError, InputError
from subpoint.core.limits import FIRST_ROWS
from subpoint.core.progress import Progress
from subpoint.core.values import Frozen
from subpoint.core.wording import listed, shortened
from subpoint.library.artifact import Artifact, Kind
from subpoint.library.columns import ColumnRecord, content_hash
from subpoint.library.records import MIGRATIONS, fields_added, restore
from subpoint.library.stored_calls import lifted_arguments
from subpoint.results.chart import Chart
from subpoint.results.findings import Figure, Insight, figure_named, headline_for_people
from subpoint.results.table import Cell, Column, ColumnKind, Table, texts
from subpoint.scene.lookup import unknown_name

NOT_USED = "not used"
"""The text that a result's inputs show for the mask and gateways if its analysis has neither."""

_CELL_TYPES: dict[ColumnKind, tuple[type, ...]] = {
    "id": (int,),
    "integer": (int,),
    "number": (int, float, type(None)),
    "time": (str, type(None)),
    "text": (str,),
    "flag": (bool,),
}
_DTYPES: dict[ColumnKind, type] = {
    "number": np.float64,
    "time": np.float64,
    "text": np.int32,
    "flag": np.bool_,
}


class StoredColumn(Frozen):
    name: str
    title: str
    kind: ColumnKind
    unit: str = ""
    decimals: int = Field(0, ge=0, le=15)
    cells: list[Cell] = Field(description="Of the first rows.")
    content_hash: str | None = Field(None, description="Of the record that holds every row.")

    @model_validator(mode="after")
    def _holds_its_kind(self) -> Self:
        if not all(
            issubclass(found, _CELL_TYPES[self.kind]) for found in set(map(type, self.cells))
        ):
            raise ValueError(f"column {self.name} holds a value that is no {self.kind}")
        return self

    def from_record(self, record: ColumnRecord) -> Column:
        """Return the whole column, with this one's heading and the record's values."""
        values = record.values(self.decimals)
        values = values.astype(_DTYPES.get(self.kind, np.int64), copy=False)
        if self.kind == "text" and not ((values >= 0) & (values < len(record.labels))).all():
            raise DamagedError(f"Column {self.name} lacks some of its texts.")
        labels = tuple(record.labels)
        return Column(self.name, self.title, self.kind, values, self.unit, self.decimals, labels)

    def first_rows(self) -> Column:
        """Return a column of only the first rows, which are stored in the result itself."""
        if self.kind == "text":
            return texts(self.name, self.title, [str(cell) for cell in self.cells])
        values: np.typing.NDArray[Any]
        if self.kind == "time":
            stamps = np.array([str(c or "NaT").rstrip("Z") for c in self.cells], "datetime64[ms]")
            values = np.where(np.isnat(stamps), np.nan, stamps.astype(np.int64) / 1000)
        else:
            values = np.array(self.cells, _DTYPES.get(self.kind, np.int64))
        return Column(self.name, self.title, self.kind, values, self.unit, self.decimals)


class StoredTable(Frozen):
    name: str
    title: str
    count: int
    columns: list[StoredColumn] = Field(min_length=1)

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        if len({len(column.cells) for column in self.columns}) > 1:
            raise ValueError(f"the columns of table {self.name} differ in length")
        return self

    @classmethod
    def of(cls, table: Table) -> Self:
        """Store a table's first rows alone. `with_columns` adds the others."""
        columns = [
            StoredColumn(
                name=column.name,
                title=column.title,
                kind=column.kind,
                unit=column.unit,
                decimals=column.decimals,
                cells=column.cells(),
            )
            for column in table.take(slice(FIRST_ROWS)).columns
        ]
        return cls(name=table.name, title=table.title, count=len(table), columns=columns)

    async def with_columns(self, table: Table, progress: Progress) -> tuple[Self, dict[str, str]]:
        """Return this table with the hashes of its columns' records, and those records by hash."""
        if self.is_inline:
            return self, {}
        columns, records = [], {}
        for stored in self.columns:
            text = ColumnRecord.of(table.column(stored.name)).model_dump_json()
            name = content_hash(text)
            records[name] = text
            columns.append(stored.replace(cells=stored.cells[:FIRST_ROWS], content_hash=name))
            await progress.advance(len(columns) / len(self.columns))
        return self.replace(columns=columns), records

    @property
    def is_inline(self) -> bool:
        """Whether its first rows are all its rows."""
        return self.count == len(self.columns[0].cells)

    @property
    def is_whole(self) -> bool:
        """Whether every row is stored, which is false only of a long table of format version 1."""
        return self.is_inline or all(column.content_hash for column in self.columns)

    def first_rows(self) -> Table:
        return Table(self.name, self.title, [column.first_rows() for column in self.columns])

    def from_records(self, records: Mapping[str, str]) -> Table:
        """Rebuild the table with every row, from its columns' records by hash."""
        if self.is_inline:
            return self.first_rows()
        columns = []
        for column in self.columns:
            text = records.get(column.content_hash or "", "")
            if content_hash(text) != column.content_hash:
                raise DamagedError(f"Column {column.name} is missing or altered.")
            record = restore(ColumnRecord, text)
            if record.count != self.count:
                raise DamagedError(f"Column {column.name} has another length than its table.")
            columns.append(column.from_record(record))
        return Table(self.name, self.title, columns)


class Inputs(Frozen):
    """The inputs that a reader must know to judge a result's numbers."""

    start: str
    end: str
    mask: str
    satellites: str
    gateways: str
    element_ages: str
    what_ifs: list[str]
    real_outages: list[str] = Field([], description="Those that meet the window.")

    def in_words(self) -> dict[str, str]:
        """Return the text of each input, by the label that a reader sees."""
        return {
            "window": f"{self.start} to {self.end}",
            "satellites": self.satellites,
            "gateways": self.gateways,
            "mask": self.mask,
            "element ages": self.element_ages,
            "what-ifs": "; ".join(self.what_ifs) or "none",
        } | ({"real outages": "; ".join(self.real_outages)} if self.real_outages else {})


class Provenance(Frozen):
    tool: str
    arguments: dict[str, JsonValue] = Field(description="As given: to run on another scene.")
    resolved: dict[str, JsonValue] = Field(description="Complete and absolute: to verify.")
    scene_hash: str
    compared_scene_hash: str | None = None
    sides: tuple[str, str] | None = Field(
        None, description='Of a comparison: each a scenario\'s id, "baseline" or "current".'
    )
    engine_version: str
    revisions: dict[str, int] = Field({}, description="Of each analysis that it ran. Absent: 1.")


class Result(Artifact):
    kind: ClassVar[Kind] = "result"

    format: Literal["subpoint.result"] = "subpoint.result"
    version: int = 3
    provenance: Provenance
    digest: str
    inputs: Inputs
    first_inputs: Inputs | None = Field(None, description="A comparison's; `inputs` is the second.")
    headline: str
    figures: list[Figure]
    details: dict[str, JsonValue]
    tables: list[StoredTable]
    charts: list[Chart]
    insights: list[Insight]
    warnings: list[str]

    def figure_named(self, typed: str) -> Figure:
        """Return the key figure that a typed key or label means, or raise with those there are."""
        key = figure_named(typed, {figure.key: figure.label for figure in self.figures})
        if key is None:
            known = listed([f"{figure.label} ({figure.key})" for figure in self.figures], 20)
            raise InputError(
                f"That result has no figure “{shortened(typed)}”. It has {known or 'none'}."
            )
        return next(figure for figure in self.figures if figure.key == key)

    def __repr__(self) -> str:
        """Describe the result briefly, since a notebook shows this."""
        tables = ", ".join(f"{table.name} ({table.count:,})" for table in self.tables)
        return f"<Result {self.id}: {self.headline} Tables: {tables}>"

    def __str__(self) -> str:
        return self.headline

    @property
    def finding(self) -> str:
        """The headline as cards and reports show it, in the units of the key figures."""
        return headline_for_people(self.headline, self.figures)

    @property
    def summary(self) -> dict[str, JsonValue]:
        figures: dict[str, JsonValue] = {figure.key: figure.value for figure in self.figures}
        return figures | self.details

    @property
    def side_labels(self) -> list[str]:
        """The labels of a comparison's two sides, or none for any other result."""
        call = self.provenance
        sides = ("first", "second") if call.compared_scene_hash else ()
        return [str(call.resolved.get(side, side)) for side in sides]

    @property
    def labelled_inputs(self) -> list[tuple[str, Inputs]]:
        """The inputs of each side with its label. A result that is no comparison has one side."""
        if not self.side_labels:
            return [("", self.inputs)]
        first, second = self.side_labels
        both = [
            (f"First side, {first}", self.first_inputs),
            (f"Second side, {second}", self.inputs),
        ]
        return [(label, inputs) for label, inputs in both if inputs]

    @property
    def own_what_ifs(self) -> list[str]:
        """The what-ifs that the analysis added for itself, such as an outage that it was given."""
        applied = self.details.get("what_ifs")
        if not isinstance(applied, list):
            return []
        return [str(text) for text in applied if text not in self.inputs.what_ifs]

    def input_rows(self) -> list[tuple[str, str]]:
        """List the inputs of each side and the analysis's own what-ifs, each with its label."""
        rows = [
            (f"{side}: {what}" if side else what.capitalize(), text)
            for side, inputs in self.labelled_inputs
            for what, text in inputs.in_words().items()
        ]
        return rows + [("For this analysis alone", text) for text in self.own_what_ifs]

    def table(self, name: str | None) -> StoredTable:
        """Return the table of this name, or the main table if no name is given."""
        for table in self.tables:
            if name in (None, table.name):
                return table
        raise unknown_name("table", name or "", (table.name for table in self.tables))

    def own_part_of(self, computed: Sequence[Table]) -> list[Table]:
        """Return recomputed tables with only the columns and digits that this result stored."""
        by_name = {table.name: table for table in computed}
        return [
            by_name[stored.name].with_only(
                {column.name: column.decimals for column in stored.columns}
            )
            for stored in self.tables
            if stored.name in by_name
        ]

    def gist(self) -> str:
        return self.headline

    def topic(self) -> str:
        return self.provenance.tool

    def scene_hashes(self) -> list[str]:
        return list(filter(None, (self.provenance.scene_hash, self.provenance.compared_scene_hash)))

    def column_hashes(self) -> list[str]:
        return [c.content_hash for table in self.tables for c in table.columns if c.content_hash]


def _without_means(record: dict[str, Any]) -> dict[str, Any]:
    """Migrate a result of version 1, which held 300 rows and each column's mean.

    `Results.table` computes the other rows.
    """
    tables = [
        table | {"columns": [{k: c[k] for k in c if k != "mean"} for c in table["columns"]]}
        for table in record["tables"]
    ]
    return record | {"tables": tables}


def _with_todays_call(record: dict[str, Any]) -> dict[str, Any]:
    """Migrate a result of version 2, by lifting its call to the arguments of today's tool."""
    call = record["provenance"]
    lifted = {key: lifted_arguments(call["tool"], call[key]) for key in ("arguments", "resolved")}
    return record | {"provenance": call | lifted}


MIGRATIONS["subpoint.result", 1] = _without_means
MIGRATIONS["subpoint.result", 2] = _with_todays_call


WITHHELD = "Withheld: it was written with a note that has been forgotten since."


class ModelSummary(Artifact):
    """A text that a model wrote about results, for which no engine vouches."""

    kind: ClassVar[Kind] = "summary"

    format: Literal["subpoint.summary"] = "subpoint.summary"
    version: int = 2
    model: str
    text: str
    notes_seen: list[str] = Field([], description="A mark of each note entry that its turn had.")
    is_withheld: bool = Field(False, description="One of those has been forgotten since.")
    results: list[str]
    ungrounded: list[str] = Field([], description="Its figures that matched no computed value.")

    @property
    def caveat(self) -> str:
        figures = ", ".join(self.ungrounded)
        return figures and f"These figures match nothing that an engine computed: {figures}."

    def gist(self) -> str:
        """Return what lists, searches and tools give of it. Only its card has a withheld text."""
        return WITHHELD if self.is_withheld else self.text.replace("**", "")

    def topic(self) -> str:
        return "summary"


MIGRATIONS["subpoint.summary", 1] = fields_added
