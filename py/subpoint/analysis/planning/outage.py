"""`outage_impact`: what the what-ifs cost a plan, and what re-planning wins back."""

import math
from collections.abc import Iterator, Sequence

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
    STATED_LINKS,
    STATED_TERMS,
)
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.imaging.deliveries import images_in_an_outage
from subpoint.analysis.imaging.mission import fills_with_images, plan_mission
from subpoint.analysis.own_outage import OwnOutage
from subpoint.analysis.planning import changes as changed
from subpoint.analysis.planning.charts import bars, contacts_timeline
from subpoint.analysis.planning.parameters import (
    REPLAN,
    PlanParameters,
    planning_rule,
    rest_of_the_plan,
)
from subpoint.analysis.planning.problem import plan_study, problem_of
from subpoint.analysis.planning.remarks import (
    amount,
    assumptions,
    loose_bound,
    money,
    plan_warnings,
    sky_of,
    volumes,
)
from subpoint.analysis.planning.totals import PlanTotals
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError, MissingInputError
from subpoint.core.times import iso, readable
from subpoint.core.values import (
    Moment,
)
from subpoint.core.wording import counted, figure
from subpoint.planning.model.carry_over import as_prior, committed
from subpoint.planning.planner import Plan, make_plan
from subpoint.planning.solvers.optimiser import Replan
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.mutations import Mutation
from subpoint.scene.scene import Scene

_NOTABLE_SLACK = 0.05
"""A plan's distance from its bound is worth a warning from this share of the loss."""
_STATES = ("Baseline", "Plan unchanged", "Re-planned")


class OutageParameters(PlanParameters, OwnOutage):
    notice: Moment | None = planning_rule(
        None,
        description="Nothing moves before it.",
        otherwise="the outage's start",
        needs="gateway",
    )
    replan: Replan | None = planning_rule(
        None,
        "Re-plan",
        description=f"{REPLAN}",
        otherwise="keep if a plan is committed, else sparing",
        hint="With a committed plan: keep each contact that still works, or seek the best.",
    )


async def _outage_impact(study: Study, parameters: OutageParameters, runtime: Runtime) -> Findings:
    """Compare the baseline plan with what the what-ifs leave of it, and with a re-plan."""
    study = study.on(parameters.applied_to(study.scene))
    without, assessed = _what_is_assessed(study)
    baseline = await plan_study(
        study.on(without), parameters, runtime.part(0, 0.5), "outage_impact"
    )
    priors = as_prior(baseline.problem.network, baseline.contacts)
    notice_s = _notice_s(study, parameters, assessed)
    problem = await problem_of(
        study, parameters, runtime.progress.part(0.5, 0.6, "Searching for passes"), "outage_impact"
    )
    replanning = runtime.part(0.6, 0.95, "Re-planning")
    # A committed plan need not be the best, and improving on it must not count as won back.
    replan = parameters.replan or ("keep" if committed(problem.network) else "sparing")
    plan = await make_plan(problem, replanning, priors, replan, notice_s)

    network = problem.network
    before = PlanTotals(baseline.problem.network, baseline.contacts)
    left, after = PlanTotals(network, plan.unchanged), PlanTotals(network, plan.contacts)
    states = before, left, after
    changes = changed.changes_between(priors, as_prior(network, plan.contacts))
    # A provider waives the fee for its own outage, but not for a satellite's.
    survived = {contact.id for contact in plan.unchanged}
    chosen = [change for change in changes if change.contact.id in survived]
    told_s = network.told_at_s(notice_s)
    spent = after.cost - left.cost + changed.cancelling_fees(study.scene, chosen, told_s)
    fees = changed.cancelling_fees(study.scene, changes, told_s)
    costs, unknown = money(
        ("lost_value", "No longer billed", before.cost - left.cost),
        ("won_back_value", "Spent on re-planning", spent),
        ("extra_cost", "Change in the bill", after.cost + fees - before.cost),
    )
    data, no_data = volumes(
        network,
        ("lost_gb", "Data lost", before.data_gb - left.data_gb),
        ("won_back_gb", "Data won back", after.data_gb - left.data_gb),
    )
    images = await _images(study.on(without), parameters, baseline, plan, runtime.part(0.95, 0.99))
    satellites = _satellites_table(states)
    by_satellite = {
        _STATES[1]: satellites.column("lost_min").values,
        _STATES[2]: satellites.column("still_lost_min").values,
    }
    names = [str(name) for name in satellites.column("satellite").cells()]
    hit = names[: int((satellites.column("still_lost_min").values > 0).sum())] or names
    lost = {"Contact time lost": [before.minutes - state.minutes for state in states[1:]]}
    charts = [
        bars("Contact time lost against the baseline", "Plan", _STATES[1:], "min", lost),
        contacts_timeline(after, {change.contact.id: change.kind for change in changes}),
    ]
    if hit:
        charts.append(bars("Contact time lost", "Satellite", hit[:10], "min", by_satellite))
    return Findings(
        headline=_headline(study, states) + images.headline,
        figures=[
            Figure.of("lost_min", "Time lost", before.minutes - left.minutes, "min", 1),
            Figure.of("won_back_min", "Time won back", after.minutes - left.minutes, "min", 1),
            *data,
            *images.figures,
            *costs,
        ],
        tables=[
            _states_table(states, fees),
            changed.changes_table(
                study.scene, [change for change in changes if change.kind != "kept"]
            ),
            satellites,
            after.contacts_table(),
            *images.tables,
        ],
        charts=charts,
        insights=[
            *_insights(plan, states, satellites, changes, notice_s, fees),
            *images.insights,
            *assumptions(network),
        ],
        warnings=[
            *plan_warnings(study, plan),
            *study.what_ifs_outside(),
            *_slack_warnings(baseline, plan, replan),
        ],
        details={
            "baseline_min": round(before.minutes, 1),
            "unchanged_min": round(left.minutes, 1),
            "replanned_min": round(after.minutes, 1),
            "cancelling_fees": round(fees, 2),
            "replanning_cost": None if math.isnan(spent) else round(spent, 2),
            **unknown,
            **no_data,
            "gap_percent": round(plan.objective.gap_percent, 2),
            "notice": iso(notice_s),
            "what_ifs": [*study.scene.describe_what_ifs()],
            **{kind: changed.counts(changes)[kind] for kind in changed.KINDS},
        },
    )


async def _images(
    before: Study, parameters: OutageParameters, baseline: Plan, plan: Plan, runtime: Runtime
) -> Findings:
    """Find what the outage does to the baseline's images, if any fill a recorder."""
    if not fills_with_images(before):
        return Findings("", [], [])
    try:
        mission = await plan_mission(before, parameters, runtime, "outage_impact", baseline)
    except MissingInputError as question:
        return Findings(
            "", [], [], insights=[Insight(title="Images are left out", text=str(question))]
        )
    return images_in_an_outage(mission, plan.problem.network, plan.unchanged, plan.contacts)


def _slack_warnings(baseline: Plan, plan: Plan, replan: Replan) -> Iterator[str]:
    """Warn if a second search may find what the first one missed, with or without the outage."""
    if replan == "keep" or plan.problem.network.objective not in ("contact_time", "data_volume"):
        return
    objective = baseline.objective
    slack = objective.bound - objective.value
    loss = objective.value - plan.evaluate(plan.unchanged).value
    if slack > _NOTABLE_SLACK * loss > 0:
        yield (
            f"The baseline's plan is not proved best: its {objective.what} could be "
            f"{amount(objective, slack)} higher. So part of what is won back may come from a "
            "better search alone. Commit a plan, or use replan=keep, to count only what fills free "
            "time."
        )


def _what_is_assessed(study: Study) -> tuple[Scene, Sequence[Mutation]]:
    """Return the scene without its what-ifs, or else without its coming outages; and those."""
    scene = study.scene
    if scene.has_what_ifs:
        return scene.baseline, scene.mutations
    if not (coming := scene.outages_during(study.start_s)):
        raise InputError("There is no outage to assess. Name a gateway, or add a what-if first.")
    return scene.replace(
        outages=[outage for outage in scene.outages if outage not in coming]
    ), coming


def _notice_s(study: Study, parameters: OutageParameters, assessed: Sequence[Mutation]) -> int:
    """Return when the outage becomes known, in Unix seconds and not before the window starts.

    Unless a time of notice is given, it is the start of the first what-if that is not yet over.
    """
    if parameters.notice:
        return math.floor(max(parameters.notice.timestamp(), study.start_s))
    intervals = [getattr(mutation, "interval", (-math.inf, math.inf)) for mutation in assessed]
    starts_s = [start_s for start_s, end_s in intervals if end_s > study.start_s]
    return math.floor(max(min(starts_s, default=study.start_s), study.start_s))


def _states_table(states: tuple[PlanTotals, ...], fees: float) -> table.Table:
    """Tabulate the totals of the baseline, the unchanged plan and the re-plan, a row for each."""
    paid = [0, 0, fees] if fees or states[2].network.bill.has_money else [math.nan] * 3
    columns = [
        table.texts("state", "State", _STATES),
        table.integers("contacts", "Contacts", [len(state.contacts) for state in states]),
        table.numbers("contact_min", "Contact time", [state.minutes for state in states], "min", 1),
        table.numbers("data_gb", "Data", [state.data_gb for state in states], "GB", 1),
        table.numbers("cost", "Cost", [state.cost for state in states], "", 2),
        table.numbers("cancelling_fees", "Cancelling fees", paid, "", 2),
        table.numbers(
            "worst_gap_min", "Worst gap", [s.longest_gap_min.max() for s in states], "min", 1
        ),
    ]
    return table.Table("states", "Side by side", columns)


def _satellites_table(states: tuple[PlanTotals, ...]) -> table.Table:
    """Tabulate the satellites whose contact time changes, the worst hit first."""
    fleets = [state.network.scope.fleet for state in states]
    names = {
        int(n): name for fleet in fleets for n, name in zip(fleet.ids, fleet.names, strict=True)
    }
    ids = np.array(sorted(names), np.int64)

    def spread(state: int, values: Floats) -> Floats:
        full = np.zeros(len(ids))
        full[np.searchsorted(ids, fleets[state].ids)] = values
        return full

    before, left, after = (spread(n, state.satellite_minutes) for n, state in enumerate(states))
    gaps = [spread(n, state.longest_gap_min) for n, state in enumerate(states)]
    data = [spread(n, state.satellite_gb) for n, state in enumerate(states)]
    columns = [
        table.ids("satellite_id", "Number", ids),
        table.texts(
            "satellite", "Satellite", [names[satellite_id] for satellite_id in ids.tolist()]
        ),
        table.numbers("baseline_min", "Baseline", before, "min", 1),
        table.numbers("lost_min", "Lost, plan unchanged", before - left, "min", 1),
        table.numbers("still_lost_min", "Lost, re-planned", before - after, "min", 1),
        table.numbers("still_lost_gb", "Data lost, re-planned", data[0] - data[2], "GB", 2),
        table.numbers("baseline_gap_min", "Longest gap before", gaps[0], "min", 1),
        table.numbers("replanned_gap_min", "Longest gap, re-planned", gaps[2], "min", 1),
    ]
    is_changed = (before != left) | (before != after) | (np.abs(data[0] - data[2]) > 0)
    found = table.Table("satellites", "Worst-hit satellites", columns).take(is_changed)
    return found.sorted_by("-still_lost_min", "-still_lost_gb", "satellite_id")


def _headline(study: Study, states: tuple[PlanTotals, ...]) -> str:
    before, left, after = states
    moves = changed.changes_between(*(as_prior(s.network, s.contacts) for s in (left, after)))
    moved = counted(sum(move.kind != "kept" for move in moves), "change")
    if left.minutes < before.minutes:
        lost, won = before.minutes - left.minutes, after.minutes - left.minutes
        return (
            f"With the plan unchanged, {figure(lost)} of {figure(before.minutes)} minutes are lost "
            f"({lost / before.minutes:.1%}). Re-planning {'wins back' if won >= 0 else 'gives up'} "
            f"{figure(abs(won), 1)} minutes, with {moved}."
        )
    if left.data_gb < before.data_gb:
        return (
            f"No contact is lost, but {figure(before.data_gb - left.data_gb, 1)} GB of data is"
            f"{sky_of(after.network)}. "
            f"Re-planning wins back {figure(after.data_gb - left.data_gb, 1)} GB, with {moved}."
        )
    gained = figure(after.minutes - left.minutes)
    if study.what_ifs_outside():
        return (
            f"Nothing is lost from {readable(study.start_s)} to {readable(study.end_s)}, but a "
            "what-if lies outside that window. Change the start or the duration to see its cost."
        )
    return (
        f"The what-ifs take nothing from the plan. Re-planning adds {gained} minutes, with {moved}."
    )


def _insights(
    plan: Plan,
    states: tuple[PlanTotals, ...],
    satellites: table.Table,
    changes: list[changed.ContactChange],
    notice_s: int,
    fees: float,
) -> Iterator[Insight]:
    objective, scene = plan.objective, plan.problem.network.scope.scene
    causes = scene.describe_what_ifs() or scene.describe_outages(plan.problem.network.start_s)
    side_by_side = (
        f"{name}: {counted(len(totals.contacts), 'contact')}, {figure(totals.minutes)} min"
        + ("." if math.isnan(totals.data_gb) else f", {figure(totals.data_gb)} GB.")
        for name, totals in zip(_STATES, states, strict=True)
    )
    yield Insight(
        title="Side by side",
        text=f"{'; '.join(causes[:5])}. {' '.join(side_by_side)}",
    )
    worst = [
        row for row in satellites.take(slice(3)).rows() if float(row["still_lost_min"] or 0) > 0
    ]
    if worst:
        text = "; ".join(
            f"{r['satellite']} loses {r['still_lost_min']} of {r['baseline_min']} min"
            for r in worst
        )
        yield Insight(title="Worst hit, after re-planning", text=f"{text}.", tone="caution")
    yield Insight(
        title="The new plan",
        text=f"{changed.in_words(changes)}. Contacts that start before {readable(notice_s)} do not "
        f"move. Its {objective.what} is {amount(objective, objective.value)}, against a bound of "
        f"{amount(objective, objective.bound)}.{loose_bound(objective)}"
        + (f" Re-planning costs {figure(fees, 2)} in cancelling fees." if fees else ""),
    )


OUTAGE_IMPACT = Analysis(
    name="outage_impact",
    title="Outage impact",
    description=(
        "Find what an outage costs the contact plan, and what re-planning wins back. Compares the "
        "baseline, the active what-ifs with the plan unchanged, and re-planned: minutes, data, "
        "money, worst-hit satellites and changed contacts. With no what-if, it assesses the real "
        "outages to come. By default it covers the rest of a committed plan."
    ),
    synonyms=(
        "what lose, impact, outage cost, what happen, affected, effect, win back, recover, how "
        "bad, damage, hurt, consequence, suppose down, suppose fail, suppose offline, suppose "
        "out, suppose lose, how much lose, cost us, cost lose, lose without, day without, "
        "manage without, live without, suppose without, what without, worst hit, hit hardest,"
        " suffer, miss, exposure, implication, cope, survive, how much worse, what cost, what "
        "the hit, fallout, knock on, contacts lose, blast radius, what does do to, shortfall"
    ),
    examples=("Svalbard is down tonight: what do we lose?",),
    pins={"gateway": "gateway"},
    for_users=("service", {}),
    parameters=OutageParameters,
    run=_outage_impact,
    corrections=(
        HORIZON_STEPS,
        REMOVED_GATEWAYS,
        "A what-if outside the window is named as such.",
        FEES,
        SEARCHES,
        "won_back_value is what re-planning spends, with the cancelling fees added.",
        FASTER_BAND,
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        DRAGLESS_STATES,
        PROVIDERS_LIMITS,
        "The change in the bill has the fees for the contacts that a satellite's outage cancels.",
        FURTHER_SEARCHES,
    ),
    is_operational=True,
    defaults=rest_of_the_plan,
)
