"""The analyses that rest on a contact plan."""

from typing import Any

from subpoint.analysis.declaration import Analysis

PLANNING: list[Analysis[Any]] = []
