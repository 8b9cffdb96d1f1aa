"""The analyses that rest on a contact plan."""

from typing import Any

from subpoint.analysis.declaration import Analysis
from subpoint.analysis.planning.contacts import PLAN_CONTACTS
from subpoint.analysis.planning.delivery import DATA_DELIVERY
from subpoint.analysis.planning.gaps_and_use import GAPS_AND_USE
from subpoint.analysis.planning.outage import OUTAGE_IMPACT
from subpoint.analysis.planning.resilience import RESILIENCE
from subpoint.analysis.planning.siting import SITE_GATEWAYS

PLANNING: list[Analysis[Any]] = [
    PLAN_CONTACTS,
    OUTAGE_IMPACT,
    RESILIENCE,
    SITE_GATEWAYS,
    DATA_DELIVERY,
    GAPS_AND_USE,
]
