"""`site_gateways`: which candidates add most, once their passes are scheduled with the rest."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any, Literal, NamedTuple

import numpy as np

from subpoint.analysis.corrections import (
    DRAGLESS_STATES,
    FASTER_BAND,
    HORIZON_STEPS,
    ONE_ENGINE_FOR_PLANS,
    STATED_CROSSLINKS,
    STATED_LINKS,
    STATED_TERMS,
)
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.planning.charts import bars, site_columns, sites_map
from subpoint.analysis.planning.parameters import OBJECTIVES, PlanRules, planning_rule
from subpoint.analysis.planning.problem import problem_of
from subpoint.analysis.planning.remarks import amount, assumptions, plan_warnings
from subpoint.analysis.planning.totals import PlanTotals
from subpoint.analysis.study import Study
from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, LimitError, MissingInputError, Offer
from subpoint.core.values import Frozen, GatewayName
from subpoint.core.wording import counted, listed
from subpoint.formats.sites.gateways import read_gateways
from subpoint.planning.model.carry_over import as_prior
from subpoint.planning.model.options import Options
from subpoint.planning.model.problem import Problem
from subpoint.planning.planner import Plan, make_plan
from subpoint.planning.solvers.lagrangian import LagrangianSearch
from subpoint.planning.solvers.most_time import MostTime
from subpoint.results import table
from subpoint.results.chart import Chart
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.edits import add_gateways, put_constellation, replace_gateways
from subpoint.scene.gateway import Gateway
from subpoint.scene.lookup import find_gateway
from subpoint.scene.scene import Scene

MOST_CANDIDATES = 500

# Options planned in one round, over all the candidates that it tries in full.
_WORK = 30_000
_MOST_TRIES = 60


class _CandidateFields(Frozen):
    """The candidates' arguments, in a base class listed last so that a form starts with them."""

    text: str | None = argument(
        None,
        description="The candidates: a gateway list, or cities, one to a line.",
        names="sites",
        otherwise="the what-if gateways",
        control="file",
    )
    count: int = argument(
        3,
        ge=1,
        le=20,
        description="How many to add.",
        synonyms="best, top, choose, pick, more, new, add",
    )


class SitingParameters(PlanRules, _CandidateFields):
    objective: Literal["contact_time", "data_volume"] = argument("contact_time", choices=OBJECTIVES)
    antennas_like: GatewayName | None = planning_rule(
        None, description="The gateway whose hardware a candidate without any gets."
    )


class _Step(NamedTuple):
    site: int
    plan: Plan


async def _site_gateways(study: Study, parameters: SitingParameters, runtime: Runtime) -> Findings:
    """Choose the candidates that raise the objective most: by every set if few, else greedily."""
    study, candidates, warnings = with_candidates(study, parameters)
    problem = await problem_of(
        study, parameters, runtime.progress.part(0, 0.15, "Searching for passes"), "site_gateways"
    )
    search = _Search(problem, candidates)
    base = await search.plan((), None, runtime.part(0.15, 0.2, "Planning"))
    count = min(parameters.count, len(candidates))
    alone = await search.estimates(base, candidates, runtime.part(0.2, 0.3, "Screening"))
    tries = min(
        _MOST_TRIES,
        max(2, _WORK // max(1, len(search.at(()).opportunities) + count * search.typical)),
    )
    is_exhaustive = math.comb(len(candidates), count) <= max(count * tries, 20 if tries > 3 else 0)
    if is_exhaustive:
        candidates = await search.best_set(base, count, runtime.part(0.3, 0.8, "Trying sets"))
    choosing = runtime.part(0.8 if is_exhaustive else 0.3, 1)
    steps = await search.one_by_one(base, candidates, count, tries, alone, choosing)

    plans = [base, *(step.plan for step in steps)]
    values = np.array([plan.objective.value for plan in plans])
    objective, names = plans[-1].objective, [study.gateway_labels[step.site] for step in steps]
    gain = float(values[-1] - values[0])
    percent = 100 * gain / values[0] if values[0] else None
    method = (
        "Every set of that size was planned in full."
        if is_exhaustive
        else f"Sites were added one at a time. In each round, every candidate was scheduled around "
        f"the plan so far, and the best {min(tries, len(candidates))} were planned in full. "
        "Another set may do slightly better."
    )
    charts: list[Chart] = [sites_map(study, list(alone), [step.site for step in steps])]
    if steps:
        gains = {"Gain": np.diff(values)}
        charts.append(bars("Gain after scheduling", "Site", names, objective.unit, gains))
    return Findings(
        headline=f"Adding {listed(names)} raises the {objective.what} by {amount(objective, gain)}"
        + (f" ({percent:.1f}%)" if percent else "")
        + f", the best of {counted(len(alone), 'candidate')}."
        if steps
        else f"No candidate raises the {objective.what}.",
        figures=[
            Figure.of("before", "Without them", values[0], objective.unit, 1),
            Figure.of("after", "With them", values[-1], objective.unit, 1),
            Figure.of("gain", "Gain", gain, objective.unit, 1),
            Figure.of("gain_percent", "Relative gain", percent, "%", 1),
        ],
        tables=[_chosen_table(steps, plans), _candidates_table(problem, alone, objective.unit)],
        charts=charts,
        insights=[
            Insight(
                title="How they were chosen",
                text=f"{method} Each gain counts the sites above it as built.",
            ),
            *assumptions(problem.network),
        ],
        warnings=[*warnings, *plan_warnings(study, plans[-1])],
        details={"chosen": [*names], "objective": objective.what, "objective_unit": objective.unit},
    )


def with_candidates(
    study: Study, parameters: SitingParameters
) -> tuple[Study, list[int], list[str]]:
    """Add the candidates to the study, and return it with their site indices and any warnings.

    The committed contacts are ignored, since siting compares the best that each network can do.
    """
    scene, warnings = study.scene, []
    if scene.plan:
        scene = scene.replace(plan=scene.plan.replace(contacts=(), start_s=None))
    ids = {gateway.id for gateway in scene.gateways if gateway.injected and gateway.enabled}
    if parameters.text and parameters.text.strip():
        read = read_gateways(parameters.text)
        warnings = [
            f"Candidate on line {rejection.line} left out: {rejection.reason}"
            for rejection in read.rejected[:5]
        ]
        if len(read.rejected) > 5:
            warnings.append(f"{len(read.rejected) - 5:,} more candidates were left out.")
        warnings += read.warnings
        scene = add_gateways(scene, [gateway.replace(enabled=True) for gateway in read.gateways])
        ids = {gateway.id for gateway in scene.gateways[-len(read.gateways) :]}
    if not ids:
        raise InputError(
            "There are no candidates. Give a gateway list as text, or add gateways as what-ifs."
        )
    if len(ids) > MOST_CANDIDATES:
        raise LimitError(f"Siting takes at most {MOST_CANDIDATES} candidates, not {len(ids):,}.")
    scene = _with_hardware(scene, ids, parameters)
    # An account's quota says nothing of a site's worth.
    lifted = {"max_contacts": 0, "max_booked_min": 0, "max_ahead_s": 0}
    scene = scene.replace(gateways=[gateway.replace(**lifted) for gateway in scene.gateways])
    # A constellation that is limited to certain gateways may use whatever is built for it.
    limited = [group for group in scene.constellations if group.gateways is not None]
    for group in limited:
        scene = put_constellation(
            scene, group.replace(gateways=sorted({*(group.gateways or ()), *ids}))
        )
    study = replace(study, scene=scene, gateway_ids=study.gateway_ids and study.gateway_ids | ids)
    return study, [n for n, gateway in enumerate(study.gateways) if gateway.id in ids], warnings


def _with_hardware(scene: Scene, ids: set[str], parameters: SitingParameters) -> Scene:
    """Return the scene in which the candidates without antennas have those of another gateway."""
    bare = {gateway.id for gateway in scene.gateways if gateway.id in ids and not gateway.dishes}
    if parameters.antennas_like:
        model = find_gateway(scene, parameters.antennas_like)
        dishes = [dish.replace(antenna=None) for dish in model.dishes if dish.antenna in (None, 1)]
        return replace_gateways(
            scene, *(g.replace(dishes=dishes) for g in scene.gateways if g.id in bare)
        )
    models: dict[object, Gateway] = {g.dishes: g for g in reversed(scene.gateways) if g.dishes}
    profiles = [constellation.profile for constellation in scene.constellations] + [
        own.profile for own in scene.profiles
    ]
    has_hardware = any(radio.hardware for profile in profiles for radio in profile.radios)
    if bare and models and has_hardware and parameters.objective == "data_volume":
        raise MissingInputError(
            "Which antennas would the candidates have? The data that they add depends on it. "
            "Name a gateway as antennas_like.",
            [
                Offer(
                    f"Like those of {gateway.name}", "site_gateways", {"antennas_like": gateway.id}
                )
                for gateway in [*models.values()][:4]
            ],
        )
    return scene


class _Search:
    def __init__(self, problem: Problem, candidates: list[int]) -> None:
        self._problem, self._candidates = problem, candidates
        self.typical = int(np.isin(problem.opportunities.site, candidates).sum()) // len(candidates)

    def at(self, added: Sequence[int]) -> Problem:
        """Return the problem in which these candidates are built, and no others."""
        unbuilt = [site for site in self._candidates if site not in added]
        return self._problem.only(~np.isin(self._problem.opportunities.site, unbuilt))

    async def plan(self, added: Sequence[int], before: Plan | None, runtime: Runtime) -> Plan:
        """Plan with the added sites, starting from the plan before so that it is never worse."""
        priors = as_prior(self._problem.network, before.contacts) if before else []
        return await make_plan(self.at(added), runtime, priors, "best", is_quick=True)

    async def estimates(self, plan: Plan, sites: list[int], runtime: Runtime) -> dict[int, float]:
        """Estimate what each site adds with whole passes if no other contact moves."""
        options = self._problem.bookable.within_budgets()
        held = [contact._replace(held="kept") for contact in plan.contacts]
        options = options.take(np.isin(options.site, sites)).around(held)
        values: list[float] = []
        await runtime.fold(_filled_at, (plan, options), [(site,) for site in sites], values.append)
        had = plan.objective.value
        return {site: value - had for site, value in zip(sites, values, strict=True)}

    async def best_set(self, base: Plan, count: int, runtime: Runtime) -> list[int]:
        sets = list(combinations(self._candidates, count))
        return list((await self._best_of(sets, base, runtime))[0])

    async def _best_of(
        self, sets: Sequence[Sequence[int]], before: Plan, runtime: Runtime
    ) -> tuple[Sequence[int], Plan]:
        """Plan with each set of added sites, and return the first best set with its plan."""
        tried = await runtime.map(_planned_with, (self, before), [(sites,) for sites in sets])
        best = max(range(len(sets)), key=lambda at: tried[at][0])
        problem, parts = self.at(sets[best]), tried[best][1]
        return sets[best], Plan(problem, before.optimiser, **parts)

    async def one_by_one(
        self,
        plan: Plan,
        sites: list[int],
        count: int,
        tries: int,
        gains: dict[int, float],
        runtime: Runtime,
    ) -> list[_Step]:
        """Add up to `count` sites greedily, and stop early if none raises the objective.

        Each round plans in full only the `tries` sites with the highest estimated gains.
        """
        steps: list[_Step] = []
        for turn in range(count):
            choosing = runtime.part(turn / count, (turn + 1) / count, f"Choosing site {turn + 1}")
            built = [step.site for step in steps]
            left = [site for site in sites if site not in built]
            if turn and len(left) > tries:
                gains = await self.estimates(plan, left, choosing.part(0, 0.3))
            likeliest = sorted(left, key=lambda site: -gains[site])[:tries]
            sets = [[*built, site] for site in likeliest]
            added, best = await self._best_of(sets, plan, choosing.part(0.3, 1))
            if best.objective.value <= plan.objective.value:
                break
            steps.append(_Step(added[-1], best))
            plan = best
        return steps


async def _filled_at(shared: tuple[Plan, Options], site: int, runtime: Runtime) -> float:
    """Return the value of a plan once one site's passes are booked around its contacts."""
    plan, options = shared
    assert isinstance(plan.optimiser, MostTime)
    own = options.take((options.site == site) & ~options.is_held)
    search = LagrangianSearch(own, plan.optimiser.gains(own.columns))
    return plan.evaluate(await search.plan(runtime.progress)).value


async def _planned_with(
    shared: tuple[_Search, Plan], added: Sequence[int], runtime: Runtime
) -> tuple[float, dict[str, Any]]:
    """Return the value of the plan with these sites, and its fields less the bulky problem."""
    plan = await shared[0].plan(added, shared[1], runtime)
    known = "problem", "optimiser"
    return plan.objective.value, {k: v for k, v in vars(plan).items() if k not in known}


def _chosen_table(steps: list[_Step], plans: list[Plan]) -> table.Table:
    """Tabulate what each chosen site adds. `plans` has the base plan, then one for each step."""
    network, unit = plans[0].problem.network, plans[0].objective.unit
    values = np.array([plan.objective.value for plan in plans])
    totals = [PlanTotals(network, plan.contacts) for plan in plans]
    columns = [
        table.integers("rank", "Rank", np.arange(len(steps)) + 1),
        *site_columns(network.scope, [step.site for step in steps]),
        table.numbers("gain", "Gain", np.diff(values), unit, 1),
        table.numbers("total", "Total with it", values[1:], unit, 1),
        table.numbers("added_min", "Time added", np.diff([a.minutes for a in totals]), "min", 1),
        table.numbers("added_gb", "Data added", np.diff([a.data_gb for a in totals]), "GB", 1),
        table.numbers("added_cost", "Cost added", np.diff([a.cost for a in totals]), "", 2),
        table.numbers(
            "gap_percent", "Optimality gap", [p.objective.gap_percent for p in plans[1:]], "%", 2
        ),
    ]
    return table.Table("sites", "Sites to add", columns)


def _candidates_table(problem: Problem, gains: dict[int, float], unit: str) -> table.Table:
    """Tabulate each candidate's gain when added alone, and its pass time, highest gain first."""
    passes, sites = problem.passes, list(gains)
    in_view_s = np.bincount(
        passes.site, passes.end_s - passes.start_s, len(problem.network.site_of)
    )
    columns = [
        *site_columns(problem.network.scope, sites),
        table.numbers("gain_alone", "Gain alone, nothing moved", list(gains.values()), unit, 1),
        table.numbers("pass_min", "Pass time, unscheduled", in_view_s[sites] / 60, "min", 1),
    ]
    return table.Table("candidates", "All candidates", columns).sorted_by("-gain_alone", "site")


SITING_FOR_PLANS = Analysis(
    name="site_gateways",
    listed_under="outage_impact",
    title="Siting",
    description=(
        "Choose the best gateways to add from a list of candidates. Gives each one's gain after "
        "scheduling, and a map."
    ),
    caption="Site new gateways",
    synonyms=(
        "siting, where build, where put gateway, where next gateway, candidate, best location, "
        "best new gateway, which build, more gateway, where add, where new gateway, expand "
        "network, recommend gateway, best gateway add, worth building, next gateway, worth "
        "adding, candidate gateway, which candidate"
    ),
    examples=("Where should we build the next 2 ground stations?",),
    pins={},
    parameters=SitingParameters,
    run=_site_gateways,
    corrections=(
        HORIZON_STEPS,
        "The candidates' masks, bands and terms are read from more forms of list.",
        "Candidates of one name are told apart by their providers.",
        FASTER_BAND,
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        STATED_CROSSLINKS,
        DRAGLESS_STATES,
    ),
)
