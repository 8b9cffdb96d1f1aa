"""What a plan asks for, where its objective needs an input that nothing states."""

from collections.abc import Sequence

from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.wording import figure, listed
from subpoint.planning.model.network import Network
from subpoint.scene.billing import is_own

_OFFERED_NEEDS_MIN = (10, 20, 60)


def require_needs_and_prices(network: Network, tool: str) -> None:
    """Ask for what the objective `least_cost` needs. `tool` names the analysis that asks."""
    if network.objective != "least_cost":
        return
    if names := lacking(network, network.daily_needs_min):
        offers = [
            Offer(f"{n} minutes a day", tool, {"daily_need_min": n}) for n in _OFFERED_NEEDS_MIN
        ]
        raise MissingInputError(
            f"How many minutes of contact a day are needed for {listed(names)}? The least cost "
            "depends on it. Give daily_need_min, here or in the satellites' profile.",
            [*offers, Offer("Enter it…", "set_satellite_profile", {"satellites": names}, True)],
        )
    _require_prices(network, tool)


def _require_prices(network: Network, tool: str) -> None:
    """Raise `MissingInputError` if some gateways have prices and a usable one has none."""
    bill, scope = network.bill, network.scope
    is_usable = network.downlinks.is_allowed.sum(axis=0) > 0
    unpriced = [g for n, g in enumerate(scope.gateways) if is_usable[n] and not bill.is_known[n]]
    if not (bill.has_money and unpriced):
        return
    others = [gateway for gateway in scope.gateways if gateway not in unpriced]
    offers = [
        Offer("Enter the price…", "set_gateway_terms", {"gateway": unpriced[0].id}, True),
        Offer("Plan without them", tool, {"gateways": [other.id for other in others]}),
    ]
    if highest := max((g.price_per_min or 0 for g in others if not is_own(g)), default=0):
        label = f"Assume {figure(highest, 2)} a minute"
        offers.append(Offer(label, tool, {"assumed_price_per_min": highest}))
    names = listed([scope.scene.gateway_labels[gateway.id] for gateway in unpriced])
    raise MissingInputError(
        f"What does the provider charge at {names}? Other gateways have prices, so the least cost "
        "depends on it. Set its terms, or give assumed_price_per_min.",
        offers,
    )


def lacking(network: Network, values: Sequence[float | None]) -> list[str]:
    """Return the names of the satellites that can be propagated and whose value is None."""
    rows = zip(network.satellite_ids, values, network.is_left_out.tolist(), strict=True)
    return network.scope.profile_names(
        [n for n, value, is_out in rows if value is None and not is_out]
    )
