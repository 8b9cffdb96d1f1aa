"""The analyses that rest on a contact plan."""

from typing import Any

from subpoint.analysis.declaration import Analysis
from subpoint.analysis.planning.contacts import PLAN_CONTACTS

PLANNING: list[Analysis[Any]] = [PLAN_CONTACTS]
