"""Builds the planner's problem from a study and its arguments, and makes the plan."""

from dataclasses import replace

import numpy as np

from subpoint.analysis.declaration import Runtime
from subpoint.analysis.passes.usable import (
    less_outages,
    passes_in_view,
    permitted,
    refuse_past_pass_limit,
)
from subpoint.analysis.planning.parameters import PlanParameters, PlanRules
from subpoint.analysis.planning.questions import require_needs_and_prices
from subpoint.analysis.study import Study
from subpoint.core.arrays import int64s
from subpoint.core.intervals import Spans
from subpoint.core.progress import Progress
from subpoint.geometry.pass_columns import Passes
from subpoint.planning.model.batteries import batteries_of, require_power
from subpoint.planning.model.carry_over import committed
from subpoint.planning.model.network import Network
from subpoint.planning.model.notice import held_until_s
from subpoint.planning.model.problem import Problem, build_problem
from subpoint.planning.planner import Plan, make_plan
from subpoint.planning.solvers.optimiser import Replan
from subpoint.scene.mutations import RaisedMask

MOST_PASSES = 2_000_000


async def problem_of(
    study: Study, parameters: PlanRules, progress: Progress, tool: str = ""
) -> Problem:
    """Return the problem. An analysis that will solve it gives its name, and may be asked more."""
    study.require_satellites()
    await progress.advance(0)
    refuse_past_pass_limit(study, MOST_PASSES, "A plan")
    network = Network(study, dict(parameters), parameters.needs_rates, is_solved=bool(tool))
    if tool:
        require_needs_and_prices(network, tool)
        network.batteries = await batteries_of(study, progress.part(0, 0))
        require_power(study, network.batteries, "transmit_w")
    found = await passes_in_view(study, progress.part(0, 0.855))
    found, overruns = _covering_bookings(network, found, network.tolerance_s)
    # No tolerance lets a contact point nearer to the Sun or the arc than its gateway allows.
    found = await permitted(study, found, progress.part(0.855, 0.855))
    found = await less_outages(study, found, progress.part(0.855, 0.9))
    return replace(await build_problem(network, found, progress), overruns=overruns)


def _covering_bookings(network: Network, passes: Passes, tolerance_s: float) -> tuple[Passes, int]:
    """Stretch each pass over a committed contact that it misses by at most the tolerance.

    That is for fresh elements. What a raised mask takes away is really lost. A contact inside a
    notice period cannot move, so it is covered however far it overruns; those are counted.
    """
    scope, sites = network.scope, len(network.site_of)
    masked = {
        mutation.gateway for mutation in scope.scene.mutations if isinstance(mutation, RaisedMask)
    }
    frozen_s = held_until_s(network, network.told_s)
    is_wanted = len(passes) and (tolerance_s or (frozen_s > network.start_s).any())
    booked = [
        (scope.fleet.index_of[c.satellite_id] * sites + network.site_of[c.gateway], *c[:2])
        for c in (committed(network) if is_wanted else ())
        if c.satellite_id in scope.fleet.index_of and c.gateway in network.site_of.keys() - masked
    ]
    if not booked:
        return passes, 0
    pair, start_s, end_s = int64s(booked).T
    is_frozen = start_s < frozen_s[(pair % sites).astype(np.intp)]
    reach_s = np.maximum(np.where(is_frozen, end_s - start_s - 1, 0), tolerance_s)
    own_pair = int64s(passes.satellite) * sites + passes.site
    rises = Spans.of(own_pair, int64s(np.ceil(passes.aos_s)), 0).start
    order = np.argsort(rises, kind="stable")
    latest = Spans.of(pair, start_s + int64s(reach_s), 0).start
    rows = order[np.searchsorted(rises[order], latest, "right") - 1]
    is_near = (own_pair[rows] == pair) & (passes.aos_s[rows] <= start_s + reach_s)
    is_near &= passes.los_s[rows] >= np.maximum(end_s - reach_s, start_s)
    overrun_s = np.maximum(passes.aos_s[rows] - start_s, end_s - passes.los_s[rows])
    aos_s, los_s = passes.aos_s.copy(), passes.los_s.copy()
    np.minimum.at(aos_s, rows[is_near], start_s[is_near])
    np.maximum.at(los_s, rows[is_near], end_s[is_near])
    return replace(passes, aos_s=aos_s, los_s=los_s), int((overrun_s[is_near] > tolerance_s).sum())


async def plan_study(
    study: Study, parameters: PlanParameters, runtime: Runtime, tool: str, replan: Replan = "keep"
) -> Plan:
    """Return the scene's plan: its committed contacts, and the best schedule around those.

    `tool` names the analysis, for the offers of any question.
    """
    study.require_satellites()
    study.require_gateways()
    problem = await problem_of(
        study, parameters, runtime.progress.part(0, 0.2, "Searching for passes"), tool
    )
    planning = runtime.part(0.2, 1, "Planning")
    return await make_plan(problem, planning, committed(problem.network), replan)
