"""Every analysis. One line here gives it a tool, a command, a form and a workflow template."""

from typing import Any

from subpoint.analysis.declaration import Analysis
from subpoint.analysis.passes import FIND_PASSES
from subpoint.analysis.planning.catalogue import PLANNING

_DECLARED: list[Analysis[Any]] = [
    FIND_PASSES,
    *PLANNING,
]

ANALYSES = {analysis.name: analysis for analysis in _DECLARED}
