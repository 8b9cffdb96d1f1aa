"""What a constellation and its gateways offer to users."""

from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.errors import Offer
from subpoint.core.values import Frozen, GatewayNames, Reference
from subpoint.core.wording import shortened
from subpoint.scene import edits
from subpoint.scene.lookup import find_constellation
from subpoint.scene.scene import Scene
from subpoint.tools.builtin.radios import GROUP
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.terms import allowed_gateways, in_a_phrase
from subpoint.tools.tool import tool


class ServiceTerms(Frozen):
    constellation: Reference = argument(names="constellation")
    serves_users: bool | None = argument(
        None,
        description="An outage is then judged by the service lost.",
        choices={
            "true": "Yes, serves users, serves customers",
            "false": "No, serves no users, no users",
        },
    )
    crosslinks: bool | None = argument(
        None,
        choices={
            "true": "Yes, has crosslinks, with crosslinks",
            "false": "No, has no crosslinks, no crosslinks, without crosslinks, bent pipe",
        },
    )
    gateways: GatewayNames | None = argument(
        None, emptied=["all"], description='The only ones that it may use. Or "all".'
    )
    capacity_mbps: float | None = argument(
        None, ge=0, le=1e9, description="Of a satellite. 0 for no limit.", emptied=0
    )


def service_terms(scene: Scene, reference: str) -> dict[str, Any]:
    """Return a constellation's service terms, as arguments of `set_service`."""
    own = find_constellation(scene, reference)
    stated = own.model_dump(
        include={"serves_users", "crosslinks", "capacity_mbps"}, exclude_none=True
    )
    gateways = (
        ["all"]
        if own.gateways is None
        else [scene.gateway_labels[gateway] for gateway in own.gateways]
    )
    return {"constellation": own.name, "gateways": gateways} | stated


@tool(GROUP, "A constellation's service", present=service_terms, listed_under="coverage")
async def set_service(context: Context, args: ServiceTerms) -> Outcome:
    """State whether a constellation serves users and has crosslinks, and its gateways and capacity.

    Synonyms: has crosslink, no crosslink, is bent pipe, serves user, satellite capacity
    Examples: Polar has no crosslinks
    """
    scene = context.scene
    old, given = find_constellation(scene, args.constellation), args.model_dump(exclude_none=True)
    changes = {name: value for name, value in given.items() if name != "constellation"}
    if args.gateways is not None:
        changes["gateways"] = allowed_gateways(scene, args.gateways)
    if args.capacity_mbps == 0:
        changes["capacity_mbps"] = None
    after = edits.put_constellation(scene, old.replace(**changes))
    now, name = service_terms(after, old.name), shortened(old.name)
    if after.hash == scene.hash:
        return Outcome(f"Nothing changed in the service of {name}.", now)
    said = in_a_phrase(ServiceTerms, {n: given[n] or None for n in changes})
    return Outcome(
        f"Set the service of {name}: {said}.",
        now,
        offers=[Offer("Service", "service")],
        scene=after,
    )
