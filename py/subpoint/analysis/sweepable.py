"""The analyses of one scene. A line here gives one its tool, command and form, and sweeps."""

from typing import Any

from subpoint.analysis.approaches import CLOSE_APPROACHES
from subpoint.analysis.coverage.coverage import COVERAGE
from subpoint.analysis.coverage.revisit import REVISIT
from subpoint.analysis.declaration import Analysis
from subpoint.analysis.eclipses import FIND_ECLIPSES
from subpoint.analysis.imaging.plan import PLAN_IMAGING
from subpoint.analysis.imaging.power import POWER_BUDGET
from subpoint.analysis.latency.delay import LATENCY
from subpoint.analysis.lifetime.lifetime import ORBIT_LIFETIME
from subpoint.analysis.link.budget import LINK_BUDGET
from subpoint.analysis.link.tracking import TRACK_PASS
from subpoint.analysis.link.volume import DATA_BUDGET
from subpoint.analysis.passes.listing import FIND_PASSES
from subpoint.analysis.passes.sun_outages import SUN_OUTAGES
from subpoint.analysis.planning.contacts import PLAN_CONTACTS
from subpoint.analysis.planning.delivery import DATA_DELIVERY
from subpoint.analysis.planning.gaps_and_use import GAPS_AND_USE
from subpoint.analysis.planning.outage import OUTAGE_IMPACT
from subpoint.analysis.service.objective import RESILIENCE, SITE_GATEWAYS
from subpoint.analysis.service.service import SERVICE

_DECLARED: list[Analysis[Any]] = [
    FIND_PASSES,
    PLAN_CONTACTS,
    OUTAGE_IMPACT,
    RESILIENCE,
    SITE_GATEWAYS,
    DATA_DELIVERY,
    GAPS_AND_USE,
    PLAN_IMAGING,
    POWER_BUDGET,
    COVERAGE,
    SERVICE,
    REVISIT,
    LATENCY,
    LINK_BUDGET,
    DATA_BUDGET,
    TRACK_PASS,
    FIND_ECLIPSES,
    SUN_OUTAGES,
    CLOSE_APPROACHES,
    ORBIT_LIFETIME,
]

SWEEPABLE = {analysis.name: analysis for analysis in _DECLARED}
