"""`data_delivery`: what the plan means for the data aboard."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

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
from subpoint.analysis.imaging.deliveries import (
    deliveries_of,
    deliveries_table,
    delivery_figures,
    delivery_sentence,
)
from subpoint.analysis.imaging.mission import Mission, fills_with_images, plan_mission
from subpoint.analysis.imaging.parameters import ImagingRules
from subpoint.analysis.planning.parameters import (
    PlanParameters,
    mask_of_the_plan,
)
from subpoint.analysis.planning.problem import plan_study
from subpoint.analysis.planning.questions import lacking
from subpoint.analysis.planning.remarks import assumptions, plan_warnings, sky_of
from subpoint.analysis.study import Study, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Floats
from subpoint.core.errors import MissingInputError, Offer
from subpoint.core.intervals import Interval, intersection
from subpoint.core.values import Frozen
from subpoint.core.wording import counted, figure, listed
from subpoint.planning.model.network import MEGABITS_IN_GB, Network
from subpoint.planning.model.recorder import Recorder, age_percentiles_s
from subpoint.planning.planner import Plan
from subpoint.planning.solvers.most_data import by_satellite
from subpoint.results import table
from subpoint.results.chart import Plot, Series, line_plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.lookup import satellite_label

_PERCENTS = (10, 25, 50, 75, 90, 95, 99)
_EXAMPLE = {"generation_mbps": 1, "storage_gb": 32}
_UNITS = {"generation_mbps": "Mbit/s", "storage_gb": "GB"}
_LINES = 2
_SAMPLES = 289
_AGES_RESTART = (
    "The data that the committed plan left aboard counts as made at the window's start, so it is "
    "older than the ages say."
)


class _DataFields(Frozen):
    """The data's arguments, in a base class listed last so that a form starts with them."""

    generation_mbps: float | None = argument(
        None,
        ge=0,
        le=1e6,
        description="Where a satellite states none.",
        synonyms="generate, produce, generation",
    )
    storage_gb: float | None = argument(
        None,
        gt=0,
        le=1e9,
        description="Where a satellite states none.",
        synonyms="storage, recorder, memory",
    )
    initial_gb: float = argument(
        0, ge=0, le=1e9, description="Aboard each at the start.", synonyms="initial, already aboard"
    )


class DeliveryParameters(ImagingRules, PlanParameters, _DataFields):
    needs_rates: ClassVar[bool] = True


def _recorders(study: Study, parameters: DeliveryParameters) -> tuple[list[float], list[float]]:
    """Return each satellite's generation and storage, and ask for any that nothing states."""
    network = Network(study, dict(parameters), needs_rates=True)
    generation_mbps, storage_gb = (
        [profile.own_or(name, getattr(parameters, name)) for profile in network.profiles]
        for name in ("generation_mbps", "storage_gb")
    )
    generation_mbps = [
        image_mbps or own
        for image_mbps, own in zip(network.image_mbps, generation_mbps, strict=True)
    ]
    unstated = {"generation_mbps": generation_mbps, "storage_gb": storage_gb}
    lacks = {name: who for name, own in unstated.items() if (who := lacking(network, own))}
    if lacks:
        names = list(dict.fromkeys(name for who in lacks.values() for name in who))
        example = {name: _EXAMPLE[name] for name in lacks}
        shown = " and ".join(f"{value} {_UNITS[name]}" for name, value in example.items())
        raise MissingInputError(
            f"How much data is generated and stored aboard {listed(names)}? Give "
            f"{' and '.join(lacks)}, here or in the satellites' profile.",
            [
                Offer("Enter it…", "set_satellite_profile", {"satellites": names}, True),
                Offer(f"Use an example: {shown}", "data_delivery", example),
            ],
        )
    return [rate or 0 for rate in generation_mbps], [size or math.inf for size in storage_gb]


async def _data_delivery(
    study: Study, parameters: DeliveryParameters, runtime: Runtime
) -> Findings:
    """Plan the contacts, and follow each recorder's data, and any images, to the ground."""
    study.require_satellites()
    generation_mbps, capacity_gb = _recorders(study, parameters)
    has_images = bool(fills_with_images(study, parameters.generation_mbps))
    share = 0.4 if has_images else 0.85
    plan = await plan_study(study, parameters, runtime.part(0, share), "data_delivery")
    mission = None
    if has_images:
        imaging = runtime.part(share, 0.85)
        mission = await plan_mission(study, parameters, imaging, "data_delivery", plan)
    findings = await _recorded(
        study, parameters, plan, mission, (generation_mbps, capacity_gb), runtime
    )
    if not mission:
        return findings
    deliveries = deliveries_of(mission)
    return replace(
        findings,
        headline=f"{findings.headline} {delivery_sentence(study, deliveries)}",
        figures=[*findings.figures, *delivery_figures(study, deliveries)],
        tables=[*findings.tables, deliveries_table(mission, deliveries, "images")],
    )


def _images_aboard(mission: Mission, satellite: int, start_s: int) -> tuple[list[Interval], float]:
    """Return the spans of a satellite's images from this time on, and the megabits then aboard."""
    images, downlink = mission.images.get(satellite, ()), mission.downlinks[satellite]
    spans_s = intersection((image.span_s for image in images), [(start_s, mission.study.end_s)])
    recorder = downlink.recorder(images)
    aboard = np.interp(start_s - downlink.origin_s, recorder.times_s[1:], recorder.levels[1:])
    return [(a - start_s, b - start_s) for a, b in spans_s], float(aboard)


async def _recorded(
    study: Study,
    parameters: DeliveryParameters,
    plan: Plan,
    mission: Mission | None,
    stated: tuple[list[float], list[float]],
    runtime: Runtime,
) -> Findings:
    """Follow each recorder through the plan. `stated` has their rates of filling and sizes."""
    generation_mbps, capacity_gb = stated
    network, own = plan.problem.network, by_satellite(plan.contacts)
    profiles, span_s = network.profiles, network.end_s - network.start_s
    first_s, last_s = (
        np.clip(times_s - network.start_s, 0, span_s)
        for times_s in study.motion.usable_span_s(*study.window_s)
    )
    is_counted, made = last_s > first_s, np.zeros(len(profiles))
    recorders, ages, own_percentiles_s, carried_gb = [], [], [], 0.0
    for satellite, (rate_mbps, storage_gb) in enumerate(
        zip(generation_mbps, capacity_gb, strict=True)
    ):
        phases = network.phases(own.get(satellite, ()), network.start_s)
        room, initial = storage_gb * MEGABITS_IN_GB, parameters.initial_gb * MEGABITS_IN_GB
        usable_s = float(first_s[satellite]), float(last_s[satellite])
        making_s = [usable_s]
        if usable_s[1] <= usable_s[0]:
            initial, making_s = 0, []
        elif mission and satellite in mission.downlinks:
            making_s, initial = _images_aboard(mission, satellite, network.start_s)
            carried_gb += 0 if parameters.initial_gb else initial / MEGABITS_IN_GB
        elif not initial:
            initial = network.aboard_megabits(satellite, rate_mbps, room)
            carried_gb += initial / MEGABITS_IN_GB
        recorders.append(Recorder.run(phases, rate_mbps, room, initial, making_s))
        made[satellite] = rate_mbps * sum(b - a for a, b in making_s) / MEGABITS_IN_GB
        ages.append(recorders[-1].ages())
        own_percentiles_s.append(age_percentiles_s(ages[-1], recorders[-1].dropped, (50, 95)))
        await runtime.progress.advance(0.85 + 0.1 * satellite / len(profiles))

    sent, stored, dropped, peak = (
        np.array([(r.sent[-1], r.levels[-1], r.dropped, r.levels.max()) for r in recorders]).T
        / MEGABITS_IN_GB
    )
    all_ages = np.concatenate(ages)
    of_all = (
        np.array(age_percentiles_s(all_ages, exact_sum(dropped) * MEGABITS_IN_GB, _PERCENTS)) / 60
    )
    of_sent = np.array(age_percentiles_s(all_ages[all_ages[:, 3] == 1], 0, _PERCENTS)) / 60
    median, late = (
        None if math.isnan(of_all[n]) else float(of_all[n]) for n in map(_PERCENTS.index, (50, 95))
    )
    own_min = np.array(own_percentiles_s) / 60
    satellites = [
        *satellite_columns(study),
        table.numbers("generated_gb", "Generated", made, "GB", 3),
        table.numbers("delivered_gb", "Delivered", sent, "GB", 3),
        table.numbers("stored_gb", "Aboard at the end", stored, "GB", 3),
        table.numbers("dropped_gb", "Dropped", dropped, "GB", 3),
        table.numbers(
            "peak_storage_percent", "Fullest", 100 * peak / np.array(capacity_gb), "%", 1
        ),
        table.numbers("age_p50_min", "Median age", own_min[:, 0], "min", 1),
        table.numbers("age_p95_min", "Age, 95th percentile", own_min[:, 1], "min", 1),
    ]
    percentiles = [
        table.integers("percentile", "Percentile", _PERCENTS),
        table.numbers("age_min", "Age, all data", of_all, "min", 1),
        table.numbers("delivered_age_min", "Age, delivered data only", of_sent, "min", 1),
    ]
    times_s = np.unique(np.linspace(0, span_s, _SAMPLES).round())
    levels_gb = (
        np.array([np.interp(times_s, r.times_s[1:], r.levels[1:]) for r in recorders])
        / MEGABITS_IN_GB
    )
    in_all_gb = np.cumsum(levels_gb, axis=0)[-1]
    storage = [
        table.times("time", "Time", network.start_s + times_s),
        table.numbers("stored_gb", "Aboard all satellites", in_all_gb, "GB", 2),
        table.numbers("fullest_gb", "Aboard the fullest", levels_gb.max(0), "GB", 2),
    ]
    initial_gb = parameters.initial_gb * int(is_counted.sum()) or round(carried_gb, 3)
    supply_gb = exact_sum(made) + initial_gb
    aged = (
        "Over half never arrives."
        if median is None
        else f"The median age is {figure(median)} minutes."
    )
    return Findings(
        headline=f"Of {figure(supply_gb, 1)} GB, {figure(exact_sum(sent), 1)} are delivered, "
        f"{figure(exact_sum(stored), 1)} are still aboard and "
        f"{figure(exact_sum(dropped), 1)} are dropped{sky_of(network)}. {aged}"
        if supply_gb
        else "The satellites generate no data.",
        figures=[
            Figure.of("generated_gb", "Generated", exact_sum(made), "GB", 1),
            Figure.of("delivered_gb", "Delivered", exact_sum(sent), "GB", 1),
            Figure.of("stored_gb", "Still aboard", exact_sum(stored), "GB", 1),
            Figure.of("dropped_gb", "Dropped", exact_sum(dropped), "GB", 1),
            Figure.of("age_p50_min", "Median age", median, "min", 1),
            Figure.of("age_p95_min", "Age, 95th percentile", late, "min", 1),
        ],
        tables=[
            table.Table("satellites", "By satellite", satellites).sorted_by(
                "-dropped_gb", "-stored_gb", "satellite_id"
            ),
            table.Table("ages", "Age of data", percentiles),
            table.Table("storage", "Storage over time", storage),
        ],
        charts=[
            _storage_chart(network, times_s, levels_gb, in_all_gb / max(is_counted.sum(), 1)),
            Plot.of("line", "Age of data by percentile", percentiles[0], percentiles[1]),
        ],
        insights=[*_insights(network, dropped), *assumptions(network)],
        warnings=[*plan_warnings(study, plan), *([_AGES_RESTART] if carried_gb else [])],
        details={"initial_gb": initial_gb},
    )


def _storage_chart(network: Network, times_s: Floats, levels_gb: Floats, mean_gb: Floats) -> Plot:
    """Plot the data aboard the fullest satellites, and the fleet's mean, against time."""
    fullest = np.argsort(-levels_gb.max(1).round(3), kind="stable")[:_LINES].tolist()
    fleet = network.scope.fleet
    lines = {"Fleet mean": mean_gb} if len(levels_gb) > 1 else {}
    for index in fullest:
        name = satellite_label(network.scope.scene, int(fleet.ids[index]))
        lines[f"{name} ({len(lines) + 1})" if name in lines else name] = levels_gb[index]
    columns = [table.numbers("", name, line_gb, "GB", 2) for name, line_gb in lines.items()]
    title = "Data aboard: the mean, and the fullest satellites"
    x = Series.times("Time", network.start_s + times_s)
    return line_plot(title, x, columns, "Aboard", "Satellite")


def _insights(network: Network, dropped_gb: Floats) -> Iterator[Insight]:
    order = np.argsort(-dropped_gb.round(3), kind="stable")[: np.count_nonzero(dropped_gb.round(3))]
    if len(order):
        names = listed([network.scope.fleet.names[satellite] for satellite in order.tolist()])
        text = f"{names}. More storage, or the objective “Worst gap”, would drop less."
        yield Insight(
            title=f"Storage fills up on {counted(len(order), 'satellite')}",
            text=text,
            tone="caution",
        )
    yield Insight(
        title="Undelivered data counts",
        text="Data still aboard counts at the age that it has reached, so the percentiles are "
        "lower bounds. Dropped data never arrives, so a percentile that falls in it "
        "is given as none.",
    )


DATA_DELIVERY = Analysis(
    name="data_delivery",
    listed_under="plan_contacts",
    title="Data delivery",
    description=(
        "Follow each satellite's data through the contact plan. Gives storage over time, data "
        "dropped, the age of data at delivery, and each image's time from request to ground."
    ),
    synonyms=(
        "data delivery, data age, data latency, recorder, onboard storage, storage fill, "
        "overflow, data dropped, backlog, how old data, timeliness, fresh data, drop data, lose"
        " data, stale, run out storage, storage, memory full, buffer, deliver, data reach "
        "ground, SSR, fill level, mass memory, age data, how stale, how long data wait, how "
        "long before data, data sit, data wait, onboard, image reach ground, image delivered, "
        "request to ground"
    ),
    examples=("Will the recorders overflow tomorrow?",),
    pins={},
    parameters=DeliveryParameters,
    run=_data_delivery,
    corrections=(
        HORIZON_STEPS,
        REMOVED_GATEWAYS,
        SEARCHES,
        FASTER_BAND,
        "A satellite generates no data while it cannot be propagated.",
        ONE_ENGINE_FOR_PLANS,
        STATED_LINKS,
        STATED_TERMS,
        "Generation and storage are asked for if nothing states them.",
        DRAGLESS_STATES,
        PROVIDERS_LIMITS,
        FURTHER_SEARCHES,
    ),
    defaults=mask_of_the_plan,
)
