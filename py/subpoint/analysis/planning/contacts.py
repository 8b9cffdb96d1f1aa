"""`plan_contacts`: the best schedule, and how far from the best it can be."""

from collections.abc import Iterator

import numpy as np
from pydantic import JsonValue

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
from subpoint.analysis.planning import changes as changed
from subpoint.analysis.planning.charts import contacts_timeline, satellites_by
from subpoint.analysis.planning.parameters import (
    REPLAN,
    PlanParameters,
    mask_of_the_plan,
    planning_rule,
)
from subpoint.analysis.planning.problem import plan_study
from subpoint.analysis.planning.reasons import unbooked_table
from subpoint.analysis.planning.remarks import (
    LOOSE_PERCENT,
    amount,
    assumptions,
    loose_bound,
    money,
    plan_warnings,
    sky_of,
    volumes,
)
from subpoint.analysis.planning.totals import PlanTotals, shortfalls_table
from subpoint.analysis.study import Study
from subpoint.core.wording import counted, figure, listed
from subpoint.planning.model.carry_over import as_prior, committed
from subpoint.planning.planner import Plan
from subpoint.planning.solvers.least_cost import LeastCost
from subpoint.planning.solvers.optimiser import ObjectiveValue, Replan
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight

_GAIN = "gain_over_first_come_percent"


class ContactParameters(PlanParameters):
    replan: Replan = planning_rule(
        "keep",
        "Re-plan",
        description=f"With a committed plan. {REPLAN}",
        hint="With a committed plan: keep each contact that still works, or seek the best.",
    )


async def _plan_contacts(study: Study, parameters: ContactParameters, runtime: Runtime) -> Findings:
    """Plan the contacts, and compare them with the bound, first-come booking and any commit."""
    plan = await plan_study(
        study, parameters, runtime.part(0, 0.9), "plan_contacts", parameters.replan
    )
    network, objective = plan.problem.network, plan.objective
    totals = PlanTotals(network, plan.contacts)
    priors = committed(network)
    changes = changed.changes_between(priors, as_prior(network, plan.contacts)) if priors else []
    unbooked = unbooked_table(plan)
    await runtime.progress.advance(0.95)
    first_come = plan.evaluate(plan.first_come)
    against_first_come = _against_first_come(plan, first_come)
    shortfalls = None
    if isinstance(plan.optimiser, LeastCost):
        unmet = shortfalls_table(plan.optimiser, plan.contacts)
        shortfalls = unmet.sorted_by("-shortfall_min", "satellite_id", "day")
    amounts = [("cost", "Cost" if totals.is_priced.all() else "Cost, where priced", totals.cost)]
    if network.bill.commitments:
        amounts.append(("unused_commitment_cost", "Committed, unused", totals.unused_cost))
    costs, unknown = money(*amounts)
    data, no_data = volumes(network, ("data_gb", "Data", totals.data_gb))
    unknown |= no_data
    fees = changed.cancelling_fees(study.scene, changes, network.told_s)
    figures = [
        Figure.of("contacts", "Contacts", len(plan.contacts)),
        Figure.of("contact_min", "Contact time", totals.minutes, "min", 1),
        *data,
        *costs,
        Figure.of("gap_percent", "Optimality gap", objective.gap_percent, "%", 2),
        against_first_come,
    ]
    if against_first_come.key != _GAIN:
        unknown[_GAIN] = None
    tables = [totals.contacts_table()]
    if network.objective == "worst_gap":
        figures.insert(0, Figure.of("worst_gap_min", "Worst gap", objective.value, "min", 1))
    if shortfalls is not None:
        short_min = shortfalls.column("shortfall_min").values.sum()
        figures.insert(0, Figure.of("shortfall_min", "Shortfall", short_min, "min", 1))
        tables.append(shortfalls)
    if priors:
        figures += changed.change_figures(changes)
        tables.append(changed.changes_table(study.scene, changes))
    tables += [unbooked, totals.satellites_table(), totals.antennas_table()]
    kinds = {change.contact.id: change.kind for change in changes}
    spread = satellites_by("Contact time", "min", totals.satellite_minutes[~network.is_left_out])
    return Findings(
        headline=_headline(plan, totals, changes, shortfalls),
        figures=figures,
        tables=tables,
        charts=[contacts_timeline(totals, kinds), spread] if plan.contacts else [],
        insights=list(_insights(plan, totals, first_come, unbooked, fees, shortfalls)),
        warnings=plan_warnings(study, plan),
        details=_details(plan, first_come)
        | unknown
        | ({"cancelling_fees": round(fees, 2)} if changes else {}),
    )


def _problem(plan: Plan) -> str:
    """Say in words which plans the bound holds for."""
    booked = (
        "whole passes or any parts of them" if plan.problem.network.is_partial else "whole passes"
    )
    held = sum(bool(contact.held) for contact in plan.contacts)
    around = f", around the {counted(held, 'contact')} that must stay" if held else ""
    return f"plans that book {booked}{around}"


def _against_first_come(plan: Plan, theirs: ObjectiveValue) -> Figure:
    """Make the figure that compares the plan with first come, first served.

    A cost and a shortfall have no ratio, so the shortfall then stands alone.
    """
    ours, objective = plan.objective, plan.problem.network.objective
    if ours.what != theirs.what and theirs.whole:
        return Figure.of("first_come_short_min", "First-come falls short", theirs.value, "min", 1)
    label, sign = "Over first-come", 1
    if objective in ("least_cost", "worst_gap"):
        label, sign = f"{ours.what.split()[-1].capitalize()} below first-come", -1
    is_known = theirs.value and ours.what == theirs.what
    percent = sign * 100 * (ours.value - theirs.value) / theirs.value if is_known else None
    return Figure.of(_GAIN, label, percent, "%", 1)


def _headline(
    plan: Plan,
    totals: PlanTotals,
    changes: list[changed.ContactChange],
    shortfalls: table.Table | None,
) -> str:
    objective, passes = plan.objective, len(plan.problem.passes.start_s)
    booked = f"{counted(len(plan.contacts), 'contact')} from {counted(passes, 'pass')}"
    has_money = plan.problem.network.bill.has_money and totals.is_priced.all()
    spent = figure(totals.cost, 2) if has_money else f"{figure(totals.minutes)} minutes"
    match plan.problem.network.objective:
        case "data_volume":
            outcome = f"bring down {figure(totals.data_gb, 1)} GB{sky_of(totals.network)}"
        case "worst_gap":
            outcome = f"hold the worst gap to {figure(objective.value, 1)} minutes"
        case "least_cost" if shortfalls is not None and len(shortfalls):
            short = counted(len(set(shortfalls.column("satellite_id").cells())), "satellite")
            outcome = f"{'cost' if has_money else 'take'} {spent} and leave {short} short"
        case "least_cost":
            outcome = f"meet every need {'for' if has_money else 'in'} {spent}"
        case _:
            outcome = f"give {figure(totals.minutes)} minutes"
    if changes:
        return f"{booked} {outcome}: {changed.in_words(changes)} against the committed plan."
    if not plan.contacts:
        return f"No contact is booked, from {counted(passes, 'pass')}."
    gap = objective.gap_percent
    quality = f"within {max(gap, 0.01):.2f}% of the bound" if gap > 1e-6 else "the best possible"
    parts = "parts of passes" if plan.problem.network.is_partial else "whole passes"
    if gap >= LOOSE_PERCENT:
        return f"{booked} {outcome} with {parts}. The bound is too loose to say how good that is."
    if objective.whole and gap > 1e-6:
        spare = amount(objective, objective.value - objective.bound)
        return f"{booked} {outcome}. No plan of {parts} makes up more than {spare} of that."
    return f"{booked} {outcome}, {quality} with {parts}."


def _insights(
    plan: Plan,
    totals: PlanTotals,
    first_come: ObjectiveValue,
    unbooked: table.Table,
    fees: float,
    shortfalls: table.Table | None,
) -> Iterator[Insight]:
    network, objective = plan.problem.network, plan.objective
    if shortfalls is not None and len(shortfalls):
        rows = shortfalls.take(slice(5)).rows()
        named = "; ".join(f"{row['satellite']} by {row['shortfall_min']} min" for row in rows)
        more = f"; and {len(shortfalls) - len(rows):,} more" if len(shortfalls) > len(rows) else ""
        yield Insight(title="Needs that are not met", text=f"Short: {named}{more}.", tone="caution")
    text = (
        f"The {objective.what} is {amount(objective, objective.value)}. Among {_problem(plan)}, "
        f"none does better than {amount(objective, objective.bound)} (by {plan.bound_by})."
        f"{loose_bound(objective)} "
        f"First-come booking gives a {first_come.what} of {amount(first_come, first_come.value)}."
    )
    if objective.whole:
        text += (
            f" The optimality gap is a share of all needs, {amount(objective, objective.whole)}."
        )
    if network.is_partial:
        whole = plan.evaluate(plan.whole.contacts)
        text += f" Whole passes alone give a {whole.what} of {amount(whole, whole.value)}."
    yield Insight(
        title="Optimality", text=text, tone="good" if objective.gap_percent < 2 else "note"
    )
    if network.bill.commitments:
        unused_s = network.bill.unused_s(totals.spans.site, totals.spans.seconds)
        text = " ".join(
            f"{due.name}: {figure((due.owed_s - left_s) / 60)} minutes are billed, against this "
            f"plan's share of {figure(due.owed_s / 60)}."
            for due, left_s in zip(network.bill.commitments[:8], unused_s, strict=False)
        )
        yield Insight(
            title="Committed minutes", text=text, tone="caution" if totals.unused_cost else "note"
        )
    if fees:
        yield Insight(
            title="Cancellation fees",
            text=f"The cancelled contacts cost {figure(fees, 2)} in fees.",
            tone="caution",
        )
    unserved = np.flatnonzero((totals.satellite_minutes == 0) & ~network.is_left_out).tolist()
    if unserved and shortfalls is None:
        names = listed([network.scope.fleet.names[satellite] for satellite in unserved])
        hint = "The objectives “Least cost” and “Worst gap” spread the time over the satellites."
        if network.objective == "worst_gap":
            hint = "Those that no gateway can serve are left out of the worst gap."
        yield Insight(
            title=f"{counted(len(unserved), 'satellite')} without a contact",
            text=f"{names}. {hint}",
            tone="caution",
        )
    if len(unbooked):
        reasons = unbooked.column("reason")
        counts = np.bincount(reasons.values)
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
        text = " ".join(f"{reasons.labels[code]}: {counts[code]:,}." for code in commonest)
        yield Insight(title=f"{counted(len(unbooked), 'pass')} not booked", text=text)
    yield from assumptions(network)


def _details(plan: Plan, first_come: ObjectiveValue) -> dict[str, JsonValue]:
    """Return a plan's objective, value and bound, for the summary of its result."""
    objective, network = plan.objective, plan.problem.network
    details: dict[str, JsonValue] = {
        "objective": objective.what,
        "objective_unit": objective.unit,
        "objective_value": round(objective.value, 3) + 0.0,
        "bound": round(objective.bound, 3) + 0.0,
        "bound_of": _problem(plan),
        "bound_by": str(plan.bound_by),
        "first_come_value": round(first_come.value, 3) + 0.0,
        "passes": len(plan.problem.passes.start_s),
    }
    if network.is_partial:
        whole = plan.evaluate(plan.whole.contacts, plan.whole.bound)
        details["whole_passes_value"] = round(whole.value, 3) + 0.0
        details["whole_passes_bound"] = round(whole.bound, 3) + 0.0
    return details


PLAN_CONTACTS = Analysis(
    name="plan_contacts",
    title="Contact plan",
    description=(
        "Plan conflict-free contacts on the gateways' antennas. Gives the optimality gap, the gain "
        "over first-come booking and why each pass is unbooked. With a committed plan, re-plans "
        "and lists the contacts kept, shifted, cancelled and new."
    ),
    caption="Plan contacts",
    synonyms=(
        "plan, schedule, contact plan, replan, book contact, deconflict, allocate antenna, "
        "timetable, book pass, schedule downlink, schedule contact, schedule pass, plan pass, "
        "optimise contact, assign, optimise, rota, sched, book, redo plan, redo schedule, new "
        "plan, solve"
    ),
    examples=("Schedule tomorrow's contacts at least cost",),
    pins={},
    parameters=ContactParameters,
    run=_plan_contacts,
    corrections=(
        HORIZON_STEPS,
        REMOVED_GATEWAYS,
        "Every reason for unbooked passes is counted.",
        FEES,
        SEARCHES,
        "A shortfall's optimality gap is a share of all needs, and a cost is not set against "
        "first-come's shortfall.",
        FASTER_BAND,
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        DRAGLESS_STATES,
        PROVIDERS_LIMITS,
        FURTHER_SEARCHES,
    ),
    is_operational=True,
    defaults=mask_of_the_plan,
)
