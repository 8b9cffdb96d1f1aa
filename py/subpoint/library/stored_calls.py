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
_GROUND = {"mask_deg", "gateways"}
_RETIRED = {
    **{tool: {"count_left_out"} for tool in _PLANS},
    "site_gateways": {"count_left_out", "daily_need_min", "tolerance_s"},
    "latency": {"any_gateway"},
    "find_eclipses": _GROUND,
    "close_approaches": _GROUND,
    "orbit_lifetime": _GROUND,
}
"""By tool, the arguments that versions 1.0 and 1.1 took and that no longer exist."""


def lifted_arguments(tool: Any, arguments: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of a call from version 1.0 or 1.1, as today's tool takes them."""
    retired = _RETIRED.get(tool, set())
    lifted = {name: arguments[name] for name in arguments if name not in retired}
    if tool in ("sweep", "compare_scenarios") and isinstance(lifted.get("arguments"), dict):
        lifted["arguments"] = lifted_arguments(lifted.get("analysis"), lifted["arguments"])
    return lifted
