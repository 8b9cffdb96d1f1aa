"""Every analysis. One line here gives it a tool, a command, a form and a workflow template."""

from typing import Any

from subpoint.analysis.approaches import CLOSE_APPROACHES
from subpoint.analysis.coverage.revisit import REVISIT
from subpoint.analysis.coverage.shares import COVERAGE
from subpoint.analysis.declaration import Analysis
from subpoint.analysis.eclipses import FIND_ECLIPSES
from subpoint.analysis.latency.delay import LATENCY
from subpoint.analysis.passes import FIND_PASSES
from subpoint.analysis.planning.catalogue import PLANNING

_DECLARED: list[Analysis[Any]] = [
    FIND_PASSES,
    *PLANNING,
    COVERAGE,
    REVISIT,
    LATENCY,
    FIND_ECLIPSES,
    CLOSE_APPROACHES,
]

ANALYSES = {analysis.name: analysis for analysis in _DECLARED}
