"""`plan_imaging`: which satellite images which target, and why the others are left out."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.imaging.charts import images_map, images_timeline
from subpoint.analysis.imaging.deliveries import (
    deliveries_of,
    deliveries_table,
    delivery_figures,
    delivery_sentence,
)
from subpoint.analysis.imaging.margins import least_margin_figure
from subpoint.analysis.imaging.mission import Mission, plan_mission
from subpoint.analysis.imaging.parameters import MissionParameters
from subpoint.analysis.imaging.questions import require_mission
from subpoint.analysis.phrases import counted_changes
from subpoint.analysis.planning.parameters import mask_of_the_plan
from subpoint.analysis.planning.remarks import plan_warnings
from subpoint.analysis.study import Study, satellite_columns
from subpoint.core.arrays import dot, exact_sum, unit
from subpoint.core.constants import Flags, Indices
from subpoint.core.wording import counted, figure, listed
from subpoint.geometry.footprint import sun_direction_ecef
from subpoint.planning.imaging.planner import ImagingPlan
from subpoint.planning.imaging.slews import lines_of_sight
from subpoint.planning.imaging.windows import Obstacle
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.imaging import CommittedImage

_REASONS = {
    Obstacle.NO_SENSOR: "No satellite has its sensor",
    Obstacle.OTHER_TIME: "Its time window lies outside the plan",
    Obstacle.OUT_OF_REACH: "No satellite comes within its angle off nadir in time",
    Obstacle.DARK: "The Sun is too low whenever it is in reach",
    Obstacle.SATELLITE_DOWN: "The satellites that reach it are down",
    Obstacle.TOO_BRIEF: "No window is long enough for its image",
    Obstacle.BUSY: "Other images, or the slews, take the time",
    Obstacle.RECORDER: "The recorder has no room for it",
    Obstacle.BATTERY: "The battery cannot power it",
    Obstacle.NO_WEIGHT: "Its weight is zero",
}
_LOOSE_PERCENT = 10


async def _plan_imaging(study: Study, parameters: MissionParameters, runtime: Runtime) -> Findings:
    """Plan the images, and report those taken, the targets left out and the optimality gap."""
    require_mission(study)
    mission = await plan_mission(study, parameters, runtime.part(0, 0.97), "plan_imaging")
    plan = mission.imaging
    assert plan
    problem, targets = plan.problem, plan.problem.request.targets
    is_left_out = (problem.weights > 0) | (plan.obstacle == Obstacle.NO_WEIGHT)
    asked, total = int(is_left_out.sum()), exact_sum(problem.weights)
    is_left_out[problem.rule.candidates.target[plan.chosen]] = False
    gap_percent = 100 * (1 - plan.weight / plan.bound) if plan.bound else 0
    share_percent = 100 * plan.weight / total if total else None
    changes = _changes(problem.request.committed, mission.planned)
    figures = [
        Figure.of("images", "Images", len(plan.chosen)),
        Figure.of("weight_percent", "Weight taken", share_percent, "%", 2),
        Figure.of("left_out", "Targets left out", is_left_out.sum()),
        Figure.of("gap_percent", "Optimality gap", gap_percent, "%", 2),
    ]
    tables = [_images_table(mission, plan, changes), _left_out_table(plan, is_left_out)]
    if gap_percent < 1e-6:
        quality = ", the most possible"
    elif gap_percent < _LOOSE_PERCENT:
        quality = f", within {max(gap_percent, 0.01):.2f}% of the bound"
    else:
        quality = ". The bound is too loose to say how good that is"
    verb = "is" if len(plan.chosen) == 1 else "are"
    headline = (
        f"{len(plan.chosen):,} of {counted(asked, 'target')} {verb} imaged, with "
        f"{figure(share_percent or 0, 1)}% of the weight{quality}."
        if asked
        else "Every target already has a committed image outside this plan."
    )
    if problem.request.committed:
        counts = {kind: [*changes.values()].count(kind) for kind in ("moved", "new", "cancelled")}
        headline += f" Against the committed images: {counted_changes(counts)}."
        figures += [Figure.of(kind, kind.capitalize(), count) for kind, count in counts.items()]
        tables.append(_changes_table(study, problem.request.committed, mission.planned, changes))
    if mission.contacts and plan.chosen.size:
        deliveries = deliveries_of(mission)
        headline += f" {delivery_sentence(study, deliveries)}"
        figures += delivery_figures(study, deliveries)[:2]
        tables.append(deliveries_table(mission, deliveries, "deliveries"))
    timeline = [images_timeline(study, plan)] if len(plan.chosen) else []
    return Findings(
        headline=headline,
        figures=figures,
        statistics=least_margin_figure(mission),
        tables=tables,
        charts=[images_map(study, plan, is_left_out), *timeline],
        insights=list(_insights(mission, plan, is_left_out, len(targets) - asked)),
        warnings=plan_warnings(study, mission.contacts)
        if mission.contacts
        else study.failure_warnings(),
        details={
            "targets": asked,
            "weight": plan.weight,
            "total_weight": total,
            "bound": round(plan.bound, 3),
            "greedy_weight": round(plan.greedy_weight, 6),
            "step_s": problem.step_s,
        },
    )


def _changes(before: Sequence[CommittedImage], after: Sequence[CommittedImage]) -> dict[str, str]:
    """Say for each target whether its image is kept, moved, new or cancelled."""
    old, kinds = {image.target: image for image in before}, {}
    for image in after:
        was = old.pop(image.target, None)
        is_same = was and was.satellite_id == image.satellite_id
        is_same = was and is_same and abs(was.start_s - image.start_s) < 0.002
        kinds[image.target] = "kept" if is_same else "moved" if was else "new"
    return kinds | dict.fromkeys(old, "cancelled")


def _changes_table(
    study: Study,
    before: Sequence[CommittedImage],
    after: Sequence[CommittedImage],
    changes: dict[str, str],
) -> table.Table:
    """Tabulate the targets whose image changed, with its satellite and start before and after."""
    names = [name for name, kind in changes.items() if kind != "kept"]
    columns = [
        table.texts("target", "Target", names),
        table.texts("change", "Change", [changes[name] for name in names]),
    ]
    for key, title, images in (("former_", "Former ", before), ("", "", after)):
        own = [*map({image.target: image for image in images}.get, names)]
        satellites = [study.fleet.name_of(i.satellite_id) if i else "" for i in own]
        starts_s = [image.start_s if image else np.nan for image in own]
        columns.append(table.texts(f"{key}satellite", f"{title}satellite".capitalize(), satellites))
        columns.append(table.times(f"{key}start", f"{title}start".capitalize(), starts_s))
    return table.Table("changes", "Changes", columns).sorted_by("change", "target")


def _images_table(mission: Mission, plan: ImagingPlan, changes: dict[str, str]) -> table.Table:
    """Tabulate each planned image's times, pointing angles, Sun elevation and slew."""
    study, rule, targets = mission.study, plan.problem.rule, plan.problem.request.targets
    taken = rule.candidates.take(plan.chosen)
    start_s, end_s = plan.problem.resources.times_s(plan.chosen)
    middle_s, sites = (start_s + end_s) / 2, targets.sites.take(taken.target)
    sight, nadir = lines_of_sight(study.motion, taken.satellite, sites.ecef_km, middle_s)
    velocity = study.motion.paired_states_teme(middle_s, taken.satellite)[1].T
    right = unit(np.cross(nadir, velocity, axis=0))
    roll_deg = np.degrees(np.arctan2(dot(sight, right), dot(sight, nadir)))
    pitch_deg = np.degrees(np.arcsin(dot(sight, np.cross(right, nadir, axis=0))))
    sun_deg = np.degrees(
        np.arcsin(dot(sun_direction_ecef(middle_s), sites.axes[2, :3]).clip(-1, 1))
    )
    decimals = 3 if (np.append(start_s, end_s).round(3) % 1).any() else 0
    columns = [
        *satellite_columns(study, taken.satellite),
        table.categories("target", "Target", taken.target, targets.name),
        table.times("start", "Start", start_s, decimals),
        table.times("end", "End", end_s, decimals),
        _weights(plan, taken.target),
        table.numbers(
            "off_nadir_deg", "Off nadir, at most", rule.pointing.off_nadir_deg[plan.chosen], "°", 2
        ),
        table.numbers("roll_deg", "Roll", roll_deg, "°", 2),
        table.numbers("pitch_deg", "Pitch", pitch_deg, "°", 2),
        table.numbers("sun_elevation_deg", "Sun elevation", sun_deg, "°", 1),
        table.numbers("slew_deg", "Slew", plan.turns_deg, "°", 2),
        table.numbers("slew_s", "Slew and settling", [i.slew_s for i in mission.planned], "s", 3),
        table.numbers("lat_deg", "Latitude", sites.lat_deg, "°", 5),
        table.numbers("lon_deg", "Longitude", sites.lon_deg, "°", 5),
    ]
    if plan.problem.request.committed:
        kinds = [changes[image.target] for image in mission.planned]
        columns.append(table.texts("change", "Change", kinds))
    return table.Table("images", "Images", columns).sorted_by("start", "satellite_id")


def _weights(plan: ImagingPlan, targets: Indices) -> table.Column:
    """Return a column of these targets' weights, with no more decimals than any needs."""
    weights = plan.problem.weights
    decimals = next((n for n in range(6) if np.allclose(weights, weights.round(n), 0, 1e-9)), 6)
    return table.numbers("weight", "Weight", weights[targets], "", decimals)


def _left_out_table(plan: ImagingPlan, is_left_out: Flags) -> table.Table:
    """Tabulate the targets that get no image, with the reason for each, highest weight first."""
    targets, rows = plan.problem.request.targets, np.flatnonzero(is_left_out)
    columns = [
        table.categories("target", "Target", rows, targets.name),
        _weights(plan, rows),
        table.categories(
            "reason", "Reason", plan.obstacle[rows], [*map(_REASONS.__getitem__, Obstacle)]
        ),
        table.numbers("lat_deg", "Latitude", np.array(targets.lat_deg)[rows], "°", 5),
        table.numbers("lon_deg", "Longitude", np.array(targets.lon_deg)[rows], "°", 5),
    ]
    return table.Table("left_out", "Targets left out", columns).sorted_by("-weight", "target")


def _insights(
    mission: Mission, plan: ImagingPlan, is_left_out: Flags, done: int
) -> Iterator[Insight]:
    """Say which targets are left out or covered, how good the plan is, and what is unstated."""
    if is_left_out.any():
        counts = Counter(plan.obstacle[is_left_out].tolist())
        texts = [f"{_REASONS[reason]}: {count:,}." for reason, count in counts.most_common()]
        text = " ".join(texts) if texts[1:] else f"{_REASONS[next(iter(counts))]}."
        yield Insight(title=f"{counted(counts.total(), 'target')} left out", text=text)
    thinned = (
        " The targets are too crowded to try every start, so the bound leaves the turns out."
        if plan.problem.unthinned
        else ""
    )
    yield Insight(
        title="Optimality",
        text=f"The images weigh {plan.weight:,.10g}. With starts every {plan.problem.step_s:g} s"
        f"{' and these contacts' if mission.contacts else ''}, no plan weighs more than "
        f"{round(plan.bound, 3):,.10g} (by Lagrangian relaxation).{thinned} Taking the heaviest "
        f"targets first gives {round(plan.greedy_weight, 3):,.10g}.",
        tone="good" if plan.weight >= 0.98 * plan.bound else "note",
    )
    if done:
        text = "Their committed images lie outside this plan, and they are not planned again."
        yield Insight(title=f"{counted(done, 'target')} already covered", text=text)
    study, payloads = mission.study, plan.problem.request.payloads
    for title, stated, lack in (
        ("No limit from power", mission.batteries, "No power system is stated"),
        ("No limit from storage", mission.downlinks, "No data rate of a payload is stated"),
    ):
        ids = [int(study.fleet.ids[n]) for n, own in enumerate(payloads) if own and n not in stated]
        if ids:
            whom = listed(study.profile_names(ids)) if stated else "any imager"
            yield Insight(title=title, text=f"{lack} for {whom}.")


PLAN_IMAGING = Analysis(
    name="plan_imaging",
    title="Imaging plan",
    caption="Plan imaging",
    description="Plan which satellite images which target.",
    synonyms=(
        "plan imaging, plan image, imaging plan, imaging schedule, schedule image, schedule "
        "imaging, tasking, task satellite, collection plan, acquisition plan, image target, "
        "photograph target, how many target, which target, replan imaging, plan collection, "
        "plan target, schedule target, cover target"
    ),
    examples=("Plan tomorrow's imaging",),
    pins={},
    parameters=MissionParameters,
    run=_plan_imaging,
    is_operational=True,
    defaults=mask_of_the_plan,
)
