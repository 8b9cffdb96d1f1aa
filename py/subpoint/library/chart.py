"""A saved chart, which remembers how it was made."""

from typing import ClassVar, Literal

from pydantic import Field

from subpoint.library.artifact import Artifact, Kind
from subpoint.library.records import MIGRATIONS, fields_added
from subpoint.results.chart import Chart
from subpoint.results.drawing import Drawing


class SavedChart(Artifact):
    kind: ClassVar[Kind] = "chart"

    format: Literal["subpoint.chart"] = "subpoint.chart"
    version: int = 2
    chart: Chart
    result: str = Field(description="The result that it shows, which holds the tool call.")
    recipe: int | Drawing = Field(description="Which of its charts (from 1), or how to draw one.")
    headline: str = ""

    def gist(self) -> str:
        return self.headline

    def topic(self) -> str:
        """Return the kind of chart, which is the topic of its entry in the library."""
        return self.chart.kind

    def artifact_ids(self) -> list[str]:
        return [self.result]


MIGRATIONS["subpoint.chart", 1] = fields_added
