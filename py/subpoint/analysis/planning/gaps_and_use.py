"""`gaps_and_use`: each satellite's longest gap under the plan, and each antenna's load."""

import numpy as np

from subpoint.analysis.corrections import (
    DRAGLESS_STATES,
    FASTER_BAND,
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
from subpoint.analysis.planning.charts import bars, satellites_by
from subpoint.analysis.planning.parameters import (
    PlanParameters,
    mask_of_the_plan,
)
from subpoint.analysis.planning.problem import plan_study
from subpoint.analysis.planning.remarks import plan_warnings
from subpoint.analysis.planning.totals import PlanTotals
from subpoint.analysis.study import Study
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.planning.solvers.shortest_gap import longest_gaps
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight

_SATURATED_PERCENT = 80


async def _gaps_and_use(study: Study, parameters: PlanParameters, runtime: Runtime) -> Findings:
    """Report the plan's gaps and loads, and whether antennas or geometry set the worst gap."""
    plan = await plan_study(study, parameters, runtime.part(0, 0.95), "gaps_and_use")
    network = plan.problem.network
    totals = PlanTotals(network, plan.contacts)
    is_counted = ~network.is_left_out | network.is_left_out.all()
    gap_min = totals.longest_gap_min
    floor_min = longest_gaps(network, plan.problem.bookable.columns)[0] / 60
    floor = table.numbers("unavoidable_gap_min", "Gap with every pass booked", floor_min, "min", 1)
    satellites = totals.satellites_table(floor).sorted_by("-longest_gap_min", "satellite_id")
    antennas, names = totals.antennas_table(), totals.antenna_names
    load = antennas.column("load_percent").values
    busiest = np.argsort(-load, kind="stable")
    by_load = [names[antenna] for antenna in busiest.tolist()]
    worst, median_gap_min = int(gap_min.argmax()), np.median(gap_min[is_counted])
    name = shortened(study.fleet.names[worst])
    headline = f"The longest gap is {figure(gap_min[worst])} minutes, for {name}."
    if names:
        headline += f" The busiest antenna is {shortened(names[busiest[0]])}, at {load.max():.0f}%."

    insights = []
    if gap_min[worst] > (longest_floor_min := floor_min[is_counted].max()):
        hint = ", and the objective “Worst gap” shortens it" * (network.objective != "worst_gap")
        text = (
            f"With every pass booked, no gap would exceed {figure(longest_floor_min)} minutes. "
            f"The rest comes from sharing antennas{hint}."
        )
        insights.append(Insight(title="Antennas set the worst gap", text=text))
    else:
        text = "No plan shortens it. A gateway in another place would."
        insights.append(Insight(title="Geometry sets the worst gap", text=text))
    if full := [
        names[antenna] for antenna in busiest.tolist() if load[antenna] >= _SATURATED_PERCENT
    ]:
        title = f"{counted(len(full), 'antenna')} at {_SATURATED_PERCENT}% or more"
        insights.append(Insight(title=title, text=f"{listed(full)}.", tone="caution"))
    if idle := [name for name, share in zip(names, load, strict=True) if not share]:
        insights.append(
            Insight(title=f"{counted(len(idle), 'antenna')} idle", text=f"{listed(idle)}.")
        )
    return Findings(
        headline=headline,
        figures=[
            Figure.of("worst_gap_min", "Longest gap", gap_min[worst], "min", 1),
            Figure.of("median_gap_min", "Median longest gap", median_gap_min, "min", 1),
            Figure.of("peak_load_percent", "Busiest antenna", load.max(initial=0), "%", 1),
            Figure.of("mean_load_percent", "Mean load", load.mean() if names else None, "%", 1),
        ],
        tables=[satellites, antennas.take(busiest)],
        charts=[
            satellites_by("Longest gap", "min", gap_min[is_counted]),
            bars(
                "Load, with set-up and tear-down", "Antenna", by_load, "%", {"Load": load[busiest]}
            ),
        ],
        insights=insights,
        warnings=plan_warnings(study, plan),
    )


GAPS_AND_USE = Analysis(
    name="gaps_and_use",
    listed_under="plan_contacts",
    title="Gaps and use",
    description="Find each satellite's longest gap under the plan, and each antenna's load.",
    caption="Gaps and antenna use",
    synonyms=(
        "longest gap, contact gap, without contact, utilisation, utilization, antenna use, "
        "antenna load, how busy, idle, gap, silence, silent, occupancy, loading, duty cycle, "
        "usage, no contact, out of contact, underused, overused, overloaded, busiest, spare "
        "antenna, without talking, without ground"
    ),
    examples=("How busy are the antennas?",),
    pins={},
    parameters=PlanParameters,
    run=_gaps_and_use,
    corrections=(
        HORIZON_STEPS,
        REMOVED_GATEWAYS,
        SEARCHES,
        FASTER_BAND,
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        DRAGLESS_STATES,
        PROVIDERS_LIMITS,
        FURTHER_SEARCHES,
    ),
    defaults=mask_of_the_plan,
)
