"""What a provider charges. The planner, the cards and the estimates share these formulas."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from subpoint.core.intervals import Interval, meets
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene


def has_prices(gateway: Gateway) -> bool:
    return gateway.price_per_min is not None or bool(gateway.price_per_pass)


def is_own(gateway: Gateway) -> bool:
    """Return whether a gateway has neither a provider nor prices, so that its use is free."""
    return not (gateway.provider or has_prices(gateway))


def with_terms(gateway: Gateway, terms: Mapping[str, Any]) -> Gateway:
    """Return the gateway with these terms. None takes a term away."""
    defaults = {n: Gateway.model_fields[n].default for n, value in terms.items() if value is None}
    changes = {**terms, **defaults}
    if terms.get("price_per_pass") and gateway.price_per_min is None:
        changes.setdefault("price_per_min", 0)
    return gateway.replace(**changes) if changes else gateway


def as_given(gateway: Gateway) -> dict[str, Any]:
    """Return a gateway's fields as plain JSON, with None for prices that nobody gave."""
    unknown = {} if has_prices(gateway) else {"price_per_pass": None}
    return gateway.model_dump(mode="json") | unknown


def account_of(gateway: Gateway) -> tuple[str, str]:
    """Return a key that gateways on one bill share. A gateway with no provider has its own."""
    return (folded(gateway.provider), "") if gateway.provider else ("", gateway.id)


def committed_min_per_month(gateways: Iterable[Gateway], account: tuple[str, str]) -> float:
    """Return an account's committed minutes, which not each of its gateways may state."""
    stated = (gateway for gateway in gateways if gateway.committed_min_per_month)
    return max((g.committed_min_per_month for g in stated if account_of(g) == account), default=0)


def billed_s(gateway: Gateway, seconds: float) -> float:
    rounded_s = 60 * math.ceil(seconds / 60) if gateway.round_up else seconds
    return max(rounded_s, 60 * gateway.minimum_min)


def contact_price(gateway: Gateway, seconds: float) -> float:
    return (gateway.price_per_min or 0) * billed_s(gateway, seconds) / 60 + gateway.price_per_pass


def cancelling_fee(gateway: Gateway, seconds: float, lead_s: float) -> float:
    """Return the fee for cancelling a contact `lead_s` before its start.

    Inside the cancelling period a contact is billed in full.
    """
    is_late = max(lead_s, 0) < gateway.cancel_period_s and has_prices(gateway)
    return max(gateway.price_to_cancel, contact_price(gateway, seconds) if is_late else 0.0)


def is_fee_waived(scene: Scene, gateway_id: str, antenna: int, span_s: Interval) -> bool:
    """Return whether the provider's own outage meets the contact, so that cancelling it is free."""
    down = scene.system.antenna_downtime(gateway_id, antenna)
    return meets(down, *span_s)


def fee_to_cancel(
    scene: Scene, gateway_id: str, antenna: int, span_s: Interval, told_s: float
) -> float:
    """Return what cancelling a contact costs, if its provider is told at `told_s`."""
    gateway = next((gateway for gateway in scene.gateways if gateway.id == gateway_id), None)
    if not gateway or is_fee_waived(scene, gateway_id, antenna, span_s):
        return 0.0
    return cancelling_fee(gateway, span_s[1] - span_s[0], span_s[0] - told_s)
