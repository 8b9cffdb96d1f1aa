"""`resilience`: every gateway lost in turn, ranked by the harm that re-planning cannot undo."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from subpoint.analysis.corrections import (
    DRAGLESS_STATES,
    FASTER_BAND,
    FEES,
    FURTHER_SEARCHES,
    HORIZON_STEPS,
    ONE_ENGINE_FOR_PLANS,
    PROVIDERS_LIMITS,
    REMOVED_GATEWAYS,
    SEARCHES,
    STATED_CROSSLINKS,
    STATED_LINKS,
    STATED_TERMS,
)
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.planning.charts import bars
from subpoint.analysis.planning.parameters import (
    PlanParameters,
    mask_of_the_plan,
)
from subpoint.analysis.planning.problem import plan_study
from subpoint.analysis.planning.remarks import assumptions, plan_warnings, volumes
from subpoint.analysis.planning.totals import PlanTotals
from subpoint.analysis.study import Study
from subpoint.core.errors import LimitError
from subpoint.core.wording import counted, figure, listed
from subpoint.geometry.passes import estimate_pass_count
from subpoint.planning.model.carry_over import as_prior
from subpoint.planning.planner import Plan, ReplanStart, plan_around
from subpoint.planning.solvers.formulation import MOST_OPTIONS, fits_the_solver
from subpoint.planning.solvers.optimiser import Replan, Score
from subpoint.planning.solvers.warm_start import WarmStart
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight

MOST_GATEWAYS = 200
# From this size on, the re-plans repay the workers, which can start during the first plan.
_PASSES_FOR_WORKERS = 100_000


class _Loss(NamedTuple):
    score: Score
    site: int
    lost_min: float
    still_lost_min: float
    still_lost_gb: float
    extra_cost: float
    silenced: int
    worst_gap_min: float
    gap_percent: float


class _WholeNetwork(NamedTuple):
    """The plan with every gateway, from which each re-plan starts."""

    plan: Plan
    totals: PlanTotals
    replan_start: ReplanStart
    warm_start: WarmStart | None


async def _resilience(study: Study, parameters: PlanParameters, runtime: Runtime) -> Findings:
    """Re-plan without each gateway in turn, and rank the gateways by the score that is left."""
    sites = len(study.gateways)
    if sites > MOST_GATEWAYS:
        raise LimitError(
            f"Resilience plans once for each gateway, and takes at most {MOST_GATEWAYS}, not "
            f"{sites:,}. Narrow the gateways."
        )
    study.require_satellites()
    study.require_gateways()
    runtime = replace(runtime, warm_start=WarmStart())
    passes = estimate_pass_count(study.motion, study.sites, *study.window_s)
    # The first plan takes as long as this many re-plans, which at a large size only fill gaps.
    replans = 20 if passes > MOST_OPTIONS else 3
    first = replans / (replans + sites)
    if passes > _PASSES_FOR_WORKERS and runtime.pool and not runtime.spread:
        runtime.pool.start_ahead(sites)
    base = await plan_study(study, parameters, runtime.part(0, first), "resilience", "best")
    network, labels = base.problem.network, study.gateway_labels
    before, priors = PlanTotals(network, base.contacts), as_prior(network, base.contacts)
    replan: Replan = "best" if fits_the_solver(base.problem.bookable) else "keep"
    replan_start = await ReplanStart.of(
        base.problem, priors, replan, None, runtime.progress.part(first, first)
    )
    losses = await runtime.part(first, 1).map(
        _without,
        _WholeNetwork(base, before, replan_start, runtime.warm_start),
        [(site,) for site in range(sites)],
        [f"Without {label}" for label in labels],
    )
    losses.sort(key=lambda loss: (loss.score, -loss.lost_min, labels[loss.site]))

    worst, names = losses[0], [labels[loss.site] for loss in losses]
    share = 100 * worst.still_lost_min / before.minutes if before.minutes else 0
    data, no_data = volumes(network, ("worst_lost_gb", "Data lost with it", worst.still_lost_gb))
    harm = {
        "Plan unchanged": [loss.lost_min for loss in losses],
        "Re-planned": [loss.still_lost_min for loss in losses],
    }
    return Findings(
        headline=f"Losing {names[0]} does most harm: {_harm(worst, network.objective, share)}."
        if base.contacts
        else "The plan has no contacts, so losing a gateway costs nothing.",
        figures=[
            Figure.of("baseline_min", "Contact time", before.minutes, "min", 1),
            Figure.of("worst_lost_min", "Worst loss, re-planned", worst.still_lost_min, "min", 1),
            Figure.of("worst_lost_percent", "Share of the plan", share, "%", 1),
            *data,
        ],
        tables=[_table(losses, names)],
        charts=[bars("Contact time lost", "Gateway", names, "min", harm)],
        insights=[*_insights(losses, names, replan), *assumptions(network)],
        warnings=plan_warnings(study, base),
        details={"worst_gateway": names[0], "ranked_by": base.objective.what} | no_data,
    )


async def _without(whole: _WholeNetwork, site: int, runtime: Runtime) -> _Loss:
    """Plan again without one gateway, and return what its loss costs."""
    base, before = whole.plan, whole.totals
    plan = replace(base, unchanged=base.contacts)
    if (before.spans.site == site).any():
        problem = base.problem.only(base.problem.opportunities.site != site)
        left = await whole.replan_start.without(site, problem, runtime.progress)
        runtime = replace(runtime, warm_start=whole.warm_start)
        plan = await plan_around(problem, left, runtime, is_quick=True)
    after = PlanTotals(before.network, plan.contacts)
    return _Loss(
        base.optimiser.score(plan.contacts),
        site,
        before.minutes - sum(contact.end_s - contact.start_s for contact in plan.unchanged) / 60,
        before.minutes - after.minutes,
        before.data_gb - after.data_gb,
        after.cost - before.cost,
        int(((before.satellite_minutes > 0) & (after.satellite_minutes == 0)).sum()),
        float(after.longest_gap_min.max()),
        plan.objective.gap_percent,
    )


def _harm(loss: _Loss, objective: str, share: float) -> str:
    """Word what a gateway's loss costs in the objective's terms. `share` is the time lost, in %."""
    match objective:
        case "data_volume":
            return f"{figure(loss.still_lost_gb, 1)} GB stay lost after re-planning"
        case "worst_gap":
            return f"after re-planning, the worst gap is {figure(-loss.score[0] / 60, 1)} minutes"
        case "least_cost" if loss.score[0] < 0:
            return (
                f"after re-planning, needs fall short by {figure(-loss.score[0] / 60, 1)} minutes"
            )
        case "least_cost" if math.isnan(loss.extra_cost):
            return f"meeting every need then takes {figure(-loss.still_lost_min, 1)} minutes more"
        case "least_cost":
            return f"meeting every need then costs {figure(loss.extra_cost, 2)} more"
    return f"{figure(loss.still_lost_min)} minutes ({share:.1f}%) stay lost after re-planning"


def _table(losses: list[_Loss], names: list[str]) -> table.Table:
    """Tabulate what each gateway's loss costs before and after re-planning, in the order given."""

    def column(name: str, title: str, unit: str, decimals: int) -> table.Column:
        return table.numbers(name, title, [getattr(loss, name) for loss in losses], unit, decimals)

    columns = [
        table.integers("rank", "Rank", np.arange(len(losses)) + 1),
        table.texts("gateway", "Gateway", names),
        column("lost_min", "Lost, plan unchanged", "min", 1),
        table.numbers(
            "won_back_min", "Won back", [e.lost_min - e.still_lost_min for e in losses], "min", 1
        ),
        column("still_lost_min", "Lost, re-planned", "min", 1),
        column("still_lost_gb", "Data lost, re-planned", "GB", 1),
        column("extra_cost", "Change in cost", "", 2),
        table.integers(
            "silenced", "Satellites left without a contact", [loss.silenced for loss in losses]
        ),
        column("worst_gap_min", "Worst gap", "min", 1),
        column("gap_percent", "Optimality gap", "%", 2),
    ]
    return table.Table("gateways", "Gateways by harm", columns)


def _insights(losses: list[_Loss], names: list[str], replan: Replan) -> list[Insight]:
    insights = []
    named = list(zip(names, losses, strict=True))
    if sole := [
        f"{name} ({counted(loss.silenced, 'satellite')})" for name, loss in named if loss.silenced
    ]:
        text = f"After re-planning, some satellites have no contact left without {listed(sole)}."
        insights.append(
            Insight(title="Satellites left without a contact", text=text, tone="caution")
        )
    name, best = max(named, key=lambda pair: pair[1].lost_min - pair[1].still_lost_min)
    if best.lost_min > best.still_lost_min:
        won_min = figure(best.lost_min - best.still_lost_min, 1)
        text = f"Without {name}, it wins back {won_min} of {figure(best.lost_min)} minutes."
        insights.append(Insight(title="Where re-planning helps most", text=text))
    if idle := [name for name, loss in named if not loss.lost_min]:
        insights.append(
            Insight(title="Not used", text=f"The plan books nothing at {listed(idle)}.")
        )
    if replan == "keep":
        text = (
            "At this size, each re-plan keeps the other gateways' contacts and fills around them."
        )
        insights.append(Insight(title="A large problem", text=text))
    return insights


RESILIENCE_OF_PLANS = Analysis(
    name="resilience",
    listed_under="outage_impact",
    title="Resilience",
    description=(
        "Lose every gateway in turn, and rank them by the harm that is left after re-planning, "
        "or by the service that users lose."
    ),
    synonyms=(
        "resilience, single point of failure, SPOF, most critical, weakest link, depend most, "
        "redundancy, robust, which gateway hurt most, most important gateway, vulnerable, each "
        "gateway fail, critical, rank gateway, rely most, afford lose, N-1, worst gateway lose,"
        " weakest, bottleneck, criticality, one by one, each in turn, biggest risk, cannot "
        "lose, essential, matter most, important"
    ),
    examples=("Which station is our single point of failure?",),
    pins={},
    parameters=PlanParameters,
    run=_resilience,
    corrections=(
        HORIZON_STEPS,
        REMOVED_GATEWAYS,
        FEES,
        SEARCHES,
        FASTER_BAND,
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        STATED_CROSSLINKS,
        DRAGLESS_STATES,
        PROVIDERS_LIMITS,
        FURTHER_SEARCHES,
    ),
    defaults=mask_of_the_plan,
)
