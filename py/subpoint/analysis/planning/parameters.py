"""The arguments that every analysis of a plan takes."""

import math
from collections.abc import Mapping
from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from subpoint.analysis.study import Window
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.limits import ANALYSIS_DAYS
from subpoint.core.times import from_unix
from subpoint.core.values import Moment, Seconds
from subpoint.planning.solvers.optimiser import WORTH_A_CHANGE_S
from subpoint.scene.bookings import Objective
from subpoint.scene.gateway import Price, TurnaroundS
from subpoint.scene.provider_limits import NO_LIMITS, limits_of
from subpoint.scene.scene import Scene

REPLAN = (
    "keep: hold every contact that still works. "
    f"sparing: give one up only to gain {WORTH_A_CHANGE_S} s. "
    "best: best objective, then fewest changes."
)

OBJECTIVES = {
    "contact_time": "Contact time, most minutes",
    "data_volume": "Data volume, most data, maximise data, throughput",
    "least_cost": "Least cost, cheapest, cheap, minimum cost, lowest cost, minimise cost, money",
    "worst_gap": "Worst gap, minimise gap, shortest gap, smallest gap, reduce gap",
}


planning_rule = partial(argument, section="Planning rules")
"""This declares an argument that a form folds away among a plan's rules."""


class PlanRules(Window):
    """The rules of a plan. What is left out is taken from the committed plan, if there is one."""

    needs_rates: ClassVar[bool] = False
    """Whether the analysis is about data, and so needs link rates whatever the objective."""

    objective: Objective | None = argument(
        None,
        description="least_cost meets each satellite's daily need.",
        otherwise="contact_time",
        choices=OBJECTIVES,
        hint="",
    )
    partial: bool | None = planning_rule(
        None,
        "Partial passes",
        description="Also book parts of passes.",
        otherwise="false",
        synonyms="partial, parts of passes",
    )
    setup_s: TurnaroundS | None = planning_rule(
        None, description="Replaces each gateway's own.", synonyms="setup, set up, prepass"
    )
    teardown_s: TurnaroundS | None = planning_rule(
        None, description="Replaces each gateway's own.", synonyms="teardown, tear down, postpass"
    )
    min_contact_s: Seconds | None = planning_rule(
        None,
        "Shortest contact",
        ge=0,
        le=2_678_400,
        otherwise="60",
        synonyms="shortest, shorter, minimum contact, at least",
    )
    assumed_price_per_min: Price | None = planning_rule(
        None,
        "Assumed price",
        description="A minute, at providers' gateways without prices.",
        synonyms="assumed price, assume price",
    )
    as_of: Moment | None = planning_rule(
        None,
        description="Notice periods and limits count from it. A re-plan changes nothing before it.",
        otherwise="now",
    )

    @classmethod
    def read_off_the_clock(cls, scene: Scene) -> tuple[str, ...]:
        has_periods = any(
            gateway.notice_s or gateway.cancel_period_s or limits_of(gateway) != NO_LIMITS
            for gateway in scene.gateways
        )
        return ("start", "as_of") if has_periods else ("start",)


class PlanParameters(PlanRules):
    """The rules of a plan that may meet daily needs, and may continue the committed plan."""

    daily_need_min: float | None = planning_rule(
        None,
        ge=0,
        le=1440,
        description="Minutes, where a satellite states none.",
        synonyms="need, daily, a day, per day",
    )
    tolerance_s: Seconds = planning_rule(
        30,
        ge=0,
        le=300,
        description="A committed contact stays as booked if it overruns its pass by no more.",
        synonyms="tolerance",
    )


def mask_of_the_plan(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    mask_deg = scene.plan.mask_deg if scene.plan else None
    return {} if mask_deg is None else {"mask_deg": mask_deg}


def rest_of_the_plan(scene: Scene, given: Mapping[str, Any], start: datetime) -> dict[str, Any]:
    """Return the committed plan's subjects and mask as arguments, and what is left of its time."""
    if not scene.plan:
        return {}
    plan = scene.plan.with_scope()
    satellites = [n for n in plan.satellite_ids or () if n in scene.system.fleet.index_of]
    gateways = [
        gateway_id
        for gateway_id in plan.gateway_ids or ()
        if gateway_id in scene.working_gateway_ids
    ]
    if plan.satellite_ids and not satellites and "satellites" not in given:
        raise InputError(
            "None of the committed plan's satellites is in the scene and switched on. Name the "
            "satellites to plan, or discard the plan."
        )
    subjects = {"satellites": satellites or None, "gateways": gateways or None}
    from_s = start.timestamp() if "start" in given else max(start.timestamp(), plan.start_s or 0)
    # Rounded up by less than a second, which a plan of whole seconds does not use.
    hours = min(math.ceil(((plan.end_s or 0) - from_s) / 0.36 - 1e-6) / 1e4, ANALYSIS_DAYS * 24)
    window = {"start": from_unix(from_s), "hours": hours} if hours > 0 else {}
    return mask_of_the_plan(scene, given, start) | subjects | window
