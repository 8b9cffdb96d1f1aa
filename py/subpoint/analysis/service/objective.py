"""`resilience` and `site_gateways` get their objective "service" here.

Their modules in `analysis/planning/` judge by a contact plan, and know nothing of users.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal

from pydantic import create_model

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.planning.parameters import OBJECTIVES, PlanParameters
from subpoint.analysis.planning.resilience import RESILIENCE_OF_PLANS
from subpoint.analysis.planning.siting import SITING_FOR_PLANS, SitingParameters, with_candidates
from subpoint.analysis.service.fleets import serving_constellations
from subpoint.analysis.service.parameters import Users, mask_of_the_fleet
from subpoint.analysis.service.ranking import candidates_by_service, gateways_by_service
from subpoint.analysis.study import Study
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.results.findings import Findings
from subpoint.scene.scene import Scene

_CHOICES = OBJECTIVES | {"service": "Service to users, service, customers, users"}

_OfResilience = Literal["contact_time", "data_volume", "least_cost", "worst_gap", "service"]
_OfSiting = Literal["contact_time", "data_volume", "service"]

# A subclass may not widen the type of a field, so these models are put together at run time.
ResilienceWithUsers = create_model(
    "ResilienceWithUsers",
    __base__=(Users, PlanParameters),
    objective=(_OfResilience | None, argument(None, otherwise="contact_time", choices=_CHOICES)),
)
SitingWithUsers = create_model(
    "SitingWithUsers",
    __base__=(Users, SitingParameters),
    objective=(_OfSiting, argument("contact_time", choices=_CHOICES)),
)


def _means_service(scene: Scene, given: Mapping[str, Any]) -> bool:
    """Return whether a call asks for service, names users, or is of a fleet that serves them."""
    if "objective" in given:
        return bool(given["objective"] == "service")
    return bool(given.get("places") or given.get("region") or serving_constellations(scene))


def _with_service(
    of_plans: Analysis[Any],
    parameters: type[Any],
    of_service: Callable[[Study, Any, Runtime], Awaitable[Findings]],
) -> Analysis[Any]:
    """Return an analysis that runs `of_service` for that objective, and `of_plans` for others."""

    async def run(study: Study, given: Any, runtime: Runtime) -> Findings:
        if given.objective == "service":
            return await of_service(study, given, runtime)
        if given.places or given.region:
            raise InputError("Places and a region are for the objective “service”.")
        return await of_plans.run(study, given, runtime)

    def defaults(scene: Scene, given: Mapping[str, Any], start: datetime) -> Mapping[str, Any]:
        if _means_service(scene, given):
            return {"objective": "service"} | mask_of_the_fleet(scene, given)
        return of_plans.defaults(scene, given, start) if of_plans.defaults else {}

    for_users = of_plans.name, {"objective": "service"}
    return replace(of_plans, parameters=parameters, run=run, defaults=defaults, for_users=for_users)


async def _choose_sites(study: Study, given: Any, runtime: Runtime) -> Findings:
    study, candidates, warnings = with_candidates(study, given)
    found = await candidates_by_service(study, given, candidates, given.count, runtime)
    return replace(found, warnings=[*warnings, *found.warnings])


RESILIENCE = _with_service(RESILIENCE_OF_PLANS, ResilienceWithUsers, gateways_by_service)
SITE_GATEWAYS = _with_service(SITING_FOR_PLANS, SitingWithUsers, _choose_sites)
