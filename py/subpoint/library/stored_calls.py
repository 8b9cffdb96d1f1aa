"""Lifts the calls that results and workflows hold to the arguments of today's tools."""

from typing import Any

_PLANS = (
    "plan_contacts",
    "check_plan",
    "outage_impact",
    "resilience",
    "data_delivery",
    "gaps_and_use",
)
_WITH_A_GAIN = ("set_radio", "link_budget", "data_budget")
_GROUND = {"mask_deg", "gateways"}
_RETIRED = {
    **{tool: {"count_left_out"} for tool in _PLANS},
    "site_gateways": {"count_left_out", "daily_need_min", "tolerance_s"},
    "latency": {"any_gateway"},
    "find_eclipses": _GROUND,
    "close_approaches": _GROUND,
    "orbit_lifetime": _GROUND,
}
"""Versions 1.0 and 1.1 took these arguments, by tool, which no longer exist."""


def lifted_arguments(tool: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of a call from version 1.0 or 1.1, as today's tool takes them."""
    retired = _RETIRED.get(tool, set())
    lifted = {name: arguments[name] for name in arguments if name not in retired}
    # A call that relied on a documented meaning now states it.
    if tool in _WITH_A_GAIN and lifted.get("tx_gain_dbi") is not None:
        lifted["tx_pointing"] = "steered"
    if lifted.get("objective") == "least_cost" and lifted.get("daily_need_min") is None:
        lifted["daily_need_min"] = 20
    if tool in ("sweep", "compare_scenarios") and isinstance(lifted.get("arguments"), dict):
        lifted["arguments"] = lifted_arguments(lifted.get("analysis"), lifted["arguments"])
    return lifted
