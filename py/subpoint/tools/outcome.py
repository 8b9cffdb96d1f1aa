"""What a tool gives back, and how callers and models each read it."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from subpoint.bookings.record import Deed, OperationsRecord
from subpoint.core.errors import Offer
from subpoint.core.limits import FIRST_ROWS
from subpoint.scene.scene import Scene
from subpoint.scene.view import View
from subpoint.tools.history import History
from subpoint.tools.recording import Recording

if TYPE_CHECKING:
    from subpoint.library.result import Result, StoredTable
    from subpoint.results.table import Cell

_FIRST_ROWS_FOR_MODELS = 12

_MEDIA_TYPES = {
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "html": "text/html",
    "ics": "text/calendar",
    "json": "application/json",
    "md": "text/markdown",
    "oem": "text/plain",
    "png": "image/png",
    "svg": "image/svg+xml",
    "tle": "text/plain",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xml": "application/xml",
    "zip": "application/zip",
}


@dataclass(frozen=True)
class Download:
    title: str
    extension: str
    content: str | bytes

    @property
    def filename(self) -> str:
        stem = re.sub(r"[\W_]+", "-", self.title[:200].lower())[:60].strip("-")
        return f"{stem or 'subpoint'}.{self.extension}"

    @property
    def label(self) -> str:
        return f"Download {self.filename}"

    @property
    def media_type(self) -> str:
        return _MEDIA_TYPES[self.extension.rpartition(".")[2]]

    def as_json(self) -> dict[str, str]:
        if isinstance(self.content, str):
            return {"filename": self.filename, "text": self.content}
        return {"filename": self.filename, "base64": base64.b64encode(self.content).decode()}


@dataclass(frozen=True)
class Outcome:
    message: str
    data: Mapping[str, Any] = field(default_factory=dict)
    lines: Sequence[str] = ()
    """Lines of text that tell a reader what `data` holds."""
    warnings: Sequence[str] = ()
    offers: Sequence[Offer] = ()
    scene: Scene | None = None
    view: View | None = None
    history: History | None = None
    """Only undo and redo give a history. Other changes are recorded for them."""
    recording: Recording | None = None
    """Only undo and redo give a recording, so that what is undone is not replayed."""
    scenario_id: str | None = None
    """A wholly new scene comes with the id of the scenario that it is, or "" for none."""
    record: OperationsRecord | None = None
    """The operations record, if it has changed, or if it comes with a wholly new scene."""
    deed: Deed | None = None
    """The record's log is to say this. The record is then saved at once, or the call fails."""
    then: Offer | None = None
    """A call that follows at once, when this edit has been made."""
    result: "Result | None" = None
    artifacts: Sequence[str] = ()
    """The ids of other artifacts to show."""
    download: Download | None = None
    saved_as: str = ""
    """The name of a long file that went to the caller in pieces, in place of a download."""
    files: Sequence[Download] = ()
    """These are the files that the export steps of a workflow wrote."""

    def for_caller(self) -> dict[str, Any]:
        """Return the outcome as plain data for a script, with its files, provenance and charts."""
        content = self._content(FIRST_ROWS)
        if self.download:
            content |= self.download.as_json()
        if self.files:
            content["files"] = [file.as_json() for file in self.files]
        if result := self.result:
            content["provenance"] = result.provenance.model_dump(mode="json")
            content["charts"] = [{"kind": c.kind, "title": c.title} for c in result.charts]
        return content

    def for_model(self) -> dict[str, Any]:
        """Return the outcome as brief data for a model, without files or the offer to undo."""
        content = self._content(_FIRST_ROWS_FOR_MODELS)
        content["offers"] = [o for o in content.get("offers", ()) if o["label"] != "Undo"]
        if self.download or self.files:
            content.setdefault("note", "The operator has a button that downloads this file.")
        return {key: value for key, value in content.items() if value != []}

    def _content(self, first_rows: int) -> dict[str, Any]:
        """Return the outcome as plain data, with this many rows of each table of its result."""
        content = {"message": self.message, **self.data, "warnings": list(self.warnings)}
        if self.offers:
            content["offers"] = [offer.as_json() for offer in self.offers]
        if self.download or self.saved_as:
            content["filename"] = self.download.filename if self.download else self.saved_as
        if self.result and self.result.first_inputs:
            content["first_inputs"] = self.result.first_inputs.model_dump()
        if result := self.result:
            content |= {
                "id": result.id,
                "digest": result.digest,
                "summary": result.summary,
                "inputs": result.inputs.model_dump(),
                "warnings": [*result.warnings, *self.warnings],
                "insights": [f"{insight.title}: {insight.text}" for insight in result.insights],
                "tables": {table.name: _first(table, first_rows) for table in result.tables},
            }
        return content


def _first(table: "StoredTable", most: int) -> "dict[str, int | list[dict[str, Cell]]]":
    return {"count": table.count, "rows": table.first_rows().take(slice(most)).rows()}
