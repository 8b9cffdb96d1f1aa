"""`sweep`: the trade between designs, and its Pareto front."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field, JsonValue

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.study import Study, Window
from subpoint.analysis.sweep.constraints import Constraint
from subpoint.analysis.sweep.designs import (
    Design,
    DesignRanges,
    ask_for_a_design,
    designs_of,
    starting_point,
)
from subpoint.analysis.sweep.evaluation import (
    analysis_named,
    crosslinks_of_designs,
    evaluate_designs,
)
from subpoint.analysis.sweep.window import long_enough_hours, too_short
from subpoint.analysis.sweepable import SWEEPABLE
from subpoint.core.arguments import argument
from subpoint.core.constants import Flags, Floats, Indices
from subpoint.core.errors import InputError
from subpoint.core.limits import ECLIPSE_DAYS
from subpoint.core.times import iso
from subpoint.core.values import (
    Frozen,
    Hours,
    Name,
)
from subpoint.core.wording import counted, figure, listed
from subpoint.results import table
from subpoint.results.chart import Chart, Plot, WorldMap
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.results.scales import on_one_scale
from subpoint.scene import edits
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene

_MOST_MAPS = 6
_MOST_OFFERS = 8
# Where an analysis is not listed, more of its first figure is better.
_USUAL_GOALS = {
    "revisit": ("min time_average_gap_min",),
    "latency": ("min mean_rtt_ms", "max reachable_percent"),
    "close_approaches": ("min approaches",),
    "find_passes": ("max pass_minutes",),
    "sun_outages": ("min outage_minutes",),
    "plan_contacts": ("max contact_min",),
    "plan_imaging": ("max weight_percent",),
    "power_budget": ("max power_margin_percent",),
}
_COSTS = ("min satellites", "min altitude_km", "max mask_deg")

Goal = tuple[table.Column, int]
"""A goal is a column, with 1 if more of it is better or -1 if less is."""


class _SweptAnalysis(Frozen):
    """The swept analysis, in a base class that is listed last so that a form starts with it."""

    analysis: Name = argument(
        "coverage",
        json_schema_extra=lambda schema: schema.update(enum=[*SWEEPABLE]),
        names="analysis",
        choices={"orbit_lifetime": "Orbit lifetime, lifetime"},
    )


class _SweepOptions(Frozen):
    arguments: dict[str, Any] = argument(
        {}, "Settings", description="The analysis's own.", control="none"
    )
    constraints: tuple[Name, ...] = argument(
        (), description='Like "longest gap under 90 min, service over 99%".'
    )
    goals: tuple[Name, ...] = argument(
        (),
        description='Like "max coverage_percent, min satellites".',
        otherwise="to suit",
        section="More options",
    )
    keep_fleet: bool = argument(
        False,
        "Keep the fleet",
        description="Add each design to the fleet, as a shell.",
        section="More options",
    )


class SweepParameters(Window, _SweepOptions, DesignRanges, _SweptAnalysis):
    hours: Hours = Field(24, gt=0, description="Left out, it is long enough for the analysis.")

    def usual_hours(self, scene: Scene) -> float:
        """Return the default window in hours, lengthened if the sparsest design needs more."""
        designs = designs_of(Study.of(scene, self, ECLIPSE_DAYS), self)
        fewest = min(design.walker.satellites for design in designs)
        altitude_km = min(design.walker.altitude_km for design in designs)
        analysis = analysis_named(self.analysis)
        return max(self.hours, long_enough_hours(analysis, self.arguments, fewest, altitude_km))


async def _sweep(study: Study, parameters: SweepParameters, runtime: Runtime) -> Findings:
    """Run one analysis on every design, and compare their figures."""
    analysis, designs = analysis_named(parameters.analysis), designs_of(study, parameters)
    for goal in parameters.goals:
        _sense(goal)
    constraints = [Constraint.of(constraint) for constraint in parameters.constraints]
    scene = study.scene
    if not (parameters.keep_fleet or analysis.name == "close_approaches"):
        for constellation in scene.constellations:
            scene = edits.remove_constellation(scene, constellation)
    taken = {"start", "hours", "mask_deg", "gateways"} & analysis.parameters.model_fields.keys()
    shared = parameters.model_dump(mode="json", include=taken, exclude_none=True)
    if twice := parameters.arguments.keys() & {"start", "hours"}:
        raise InputError(f"Give {listed(sorted(twice))} to the sweep itself, not in arguments.")
    arguments = shared | parameters.arguments
    found = await evaluate_designs(scene, designs, analysis.name, arguments, runtime)

    measured = _figure_columns(found)
    shapes = _design_columns(designs)
    taken = {shape.name for shape in shapes}
    columns = {column.name: column for column in [*measured, *shapes]}
    usual = _USUAL_GOALS.get(analysis.name, (f"max {measured[0].name}",))
    goals = [_goal(typed, columns) for typed in parameters.goals or (*usual, *_COSTS)]
    goals = goals[:1] + [goal for goal in goals[1:] if len(set(goal[0].cells())) > 1]
    scores = np.nan_to_num([sign * column.values for column, sign in goals], nan=-np.inf).T
    meets = np.logical_and.reduce([constraint.met_by(columns) for constraint in constraints])
    # A design that fails a constraint wins nothing, unless all do.
    competes = np.broadcast_to(meets | ~meets.any(), len(designs))
    is_optimal = competes & pareto_optimal(np.where(competes[:, None], scores, -np.inf))
    ranked = np.lexsort([*-scores.T[::-1], ~is_optimal])
    front, best = [designs[index] for index in ranked if is_optimal[index]], int(ranked[0])
    if constraints:
        sizes = [columns[name].values for name in ("altitude_km", "satellites")]
        ranked = np.lexsort([np.argsort(ranked), *(size * meets for size in sizes), ~meets])
    smallest = designs[ranked[0]] if constraints and meets.any() else None

    names = table.texts("design", "Design", [design.name for design in designs])
    flags = table.flags("unbeaten", "Pareto-optimal", is_optimal)
    lead = goals[0][0]
    rest = [column for column in measured if column is not lead and column.name not in taken]
    leading = [] if lead.name in taken else [lead]
    met = [table.flags("meets", "Meets the constraints", meets)] if constraints else []
    listing = table.Table("designs", "Designs", [names, *met, flags, *leading, *shapes, *rest])
    value = None if np.isnan(lead.values[best]) else float(lead.values[best])
    result = "none" if value is None else f"{figure(value, lead.decimals)} {lead.unit}".strip()
    judged = listed([f"{'higher' if s > 0 else 'lower'} “{c.title}”" for c, s in goals], 9)
    return Findings(
        headline=_verdict(constraints, smallest, meets)
        + f"Of {counted(len(designs), 'design')}, {designs[best].name} does best on "
        f"“{lead.title}”, with {result.replace(' %', '%').replace(' °', '°')}; {len(front)} "
        f"{'is' if len(front) == 1 else 'are'} Pareto-optimal.",
        figures=[
            Figure.of("best", f"Best: {lead.title}", value, lead.unit, lead.decimals),
            Figure.of("designs", "Designs", len(designs)),
            Figure.of("unbeaten", "Pareto-optimal", len(front)),
            *([Figure.of("meeting", "Meet the constraints", meets.sum())] if constraints else []),
        ],
        tables=[listing.take(ranked)],
        charts=[
            _trade_chart(goals, shapes, names, is_optimal, ranked),
            *_maps([(designs[index], found[index]) for index in ranked], lead.title),
        ],
        insights=[
            Insight(
                title="Pareto-optimal designs",
                text=f"{listed([best.name for best in front], 4)}. No other is as good in every "
                f"way and better in one, where better is {judged}.",
                tone="good",
            ),
            *([] if parameters.designs else [starting_point(study)]),
            *crosslinks_of_designs(designs, analysis.name, arguments),
        ],
        warnings=[*too_short(study, analysis.name, columns), *_warnings(designs, found)],
        details={"offers": _offers(study, [*dict.fromkeys([*filter(None, [smallest]), *front])])}
        | ({"smallest": smallest and smallest.name} if constraints else {}),
    )


def _verdict(constraints: Sequence[Constraint], smallest: Design | None, meets: Flags) -> str:
    """Say which design is the smallest that meets the constraints, if there are any."""
    if not constraints:
        return ""
    wanted = listed([f"“{constraint.text}”" for constraint in constraints], 9)
    if not smallest:
        return f"No design meets {wanted}. "
    size = counted(smallest.walker.satellites, "satellite")
    return (
        f"{smallest.name}, with {size}, is the smallest of the {meets.sum()} that "
        f"meet{'s' * int(meets.sum() == 1)} {wanted}. "
    )


def pareto_optimal(scores: Floats) -> Flags:
    """Flag the designs that no other dominates, from (designs, goals) scores to maximise."""
    rival, own = scores[:, None], scores[None]
    beats = (rival >= own).all(axis=2) & (rival > own).any(axis=2)
    return np.asarray(~beats.any(axis=0))


def _sense(typed: str) -> int:
    """Return 1 for a typed goal that is to be maximised, and -1 for one to be minimised."""
    words = typed.lower().split()
    if len(words) != 2 or words[0][:3] not in ("max", "min"):
        raise InputError(f"Write the goal “{typed[:60]}” like “max coverage_percent”.")
    return 1 if words[0].startswith("max") else -1


def _goal(typed: str, columns: dict[str, table.Column]) -> Goal:
    """Read a goal such as "max coverage_percent" as a figure's values and a direction."""
    name = typed.lower().split()[-1]
    if name not in columns:
        raise unknown_name("figure", name, columns)
    return columns[name], _sense(typed)


def _figure_columns(found: Sequence[Findings]) -> list[table.Column]:
    """Return a column for each figure or statistic that any design has, with a row per design."""
    figures = [[*findings.figures, *findings.statistics] for findings in found]
    kinds = {figure.key: figure for own in figures for figure in own}
    values = [{figure.key: figure.value for figure in own} for own in figures]
    return [
        table.numbers(
            key, kind.label, np.array([v.get(key) for v in values], float), kind.unit, kind.decimals
        )
        for key, kind in kinds.items()
    ]


def _design_columns(designs: Sequence[Design]) -> list[table.Column]:
    """Return columns of the designs' Walker parameters and masks, and node times if they differ."""
    walkers = [design.walker for design in designs]
    inclinations_deg = [walker.resolved_inclination_deg() for walker in walkers]
    nodes = {
        name: np.array([getattr(walker, f"{name.lower()}_hours") for walker in walkers], float)
        for name in ("LTAN", "LTDN")
    }
    return [
        table.integers("satellites", "Satellites", [walker.satellites for walker in walkers]),
        table.integers("planes", "Planes", [walker.planes for walker in walkers]),
        table.integers("phasing", "Phasing", [walker.phasing for walker in walkers]),
        table.numbers(
            "altitude_km", "Altitude", [walker.altitude_km for walker in walkers], "km", 1
        ),
        table.numbers("inclination_deg", "Inclination", inclinations_deg, "°", 2),
        table.numbers("mask_deg", "Mask", np.array([d.mask_deg for d in designs], float), "°", 1),
        *(
            table.numbers(f"{name.lower()}_hours", name, hours, "hours", 2)
            for name, hours in nodes.items()
            if len(np.unique(hours)) > 1
        ),
    ]


def _trade_chart(
    goals: list[Goal],
    shapes: list[table.Column],
    names: table.Column,
    is_optimal: Flags,
    order: Indices,
) -> Plot:
    """Plot the first goal against what varies between designs, marking the Pareto-optimal ones."""
    lead = goals[0][0]
    varied = [shape for shape in shapes if shape is not lead and len(set(shape.cells())) > 1]
    against = next(iter([*varied, *(column for column, _ in goals[1:]), shapes[0]]))
    status = table.categories("status", "Trade-off", is_optimal, ("Dominated", "Pareto-optimal"))
    rows = table.Table("", "", [against, lead, status, names]).take(order)
    x, y, color, label = rows.columns
    title = f"{lead.title} against {against.title.lower()}"
    return Plot.of("scatter", title, x, y, color=color, label=label)


def _maps(ranked: list[tuple[Design, Findings]], title: str) -> list[Chart]:
    """Return the best designs' maps, on the colour scale of all the designs."""
    maps = {
        design.name: [chart for chart in found.charts if isinstance(chart, WorldMap) and chart.heat]
        for design, found in ranked
    }
    titles = [chart.title for charts in maps.values() for chart in charts]
    if not titles:
        return []
    title = "Time covered" if title == "Coverage" else title
    wanted = title if title in titles else titles[0]
    chosen = [(name, own) for name, charts in maps.items() for own in charts if own.title == wanted]
    heats = [world_map.heat for _, world_map in chosen if world_map.heat]
    values = np.array([value for heat in heats for value in heat.values], float)
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    shown = [
        chart.replace(title=f"{name}: {wanted.lower()}") for name, chart in chosen[:_MOST_MAPS]
    ]
    return [*on_one_scale(shown, low if low < high else 0, high or 1)]


def _warnings(designs: Sequence[Design], found: Sequence[Findings]) -> list[str]:
    """Gather the designs' warnings, with each kind given once, told by its opening words."""
    kinds: dict[str, list[tuple[str, str]]] = {}
    for design, findings in zip(designs, found, strict=True):
        for warning in findings.warnings:
            kinds.setdefault(warning[:40], []).append((design.name, warning))
    return [
        f"{kind[0][0]}{f' (and {len(kind) - 1} more)' if kind[1:] else ''}: {kind[0][1]}"
        for kind in list(kinds.values())[:5]
    ]


def _offers(study: Study, front: Sequence[Design]) -> list[JsonValue]:
    """Return an offer to load each of the first designs into the scene."""
    taken = {constellation.name for constellation in study.scene.constellations}
    return [
        {
            "label": f"Load {design.name}",
            "tool": "add_walker",
            "arguments": {"name": design.name + (" (swept)" if design.name in taken else "")}
            | design.walker.model_dump(mode="json", exclude_defaults=True)
            | {"epoch": iso(study.start_s)},
        }
        for design in front[:_MOST_OFFERS]
    ]


SWEEP = Analysis(
    name="sweep",
    listed_under="compare_scenarios",
    title="Design sweep",
    description=(
        "Run an analysis on every combination of planes, altitudes, inclinations, local times and "
        "masks, or on named Walker designs. Gives the trade-off, and the Pareto-optimal designs."
    ),
    synonyms=(
        "sweep, trade study, trade off, parametric, Pareto, vary, design space, try altitude, "
        "try ltan, try inclination, try plane, trade, different altitude, range of"
    ),
    examples=("Sweep altitudes from 500 to 800 km",),
    pins={},
    parameters=SweepParameters,
    run=_sweep,
    defaults=ask_for_a_design,
    most_days=ECLIPSE_DAYS,
    packages=("rustworkx",),
    corrections=("A design has the profile and crosslinks of the constellation that it varies.",),
)
