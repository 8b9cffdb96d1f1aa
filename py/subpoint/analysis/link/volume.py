"""`data_budget`: how much each satellite can send down in a day."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from subpoint.analysis.corrections import DRAGLESS_STATES, HORIZON_STEPS, OWN_GATEWAYS, STATED_LINKS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.link import remarks
from subpoint.analysis.link.daily import daily_volumes
from subpoint.analysis.link.parameters import Downlink
from subpoint.analysis.passes.usable import refuse_past_pass_limit, usable_passes
from subpoint.analysis.phrases import fleet_text, percent_text, window_text
from subpoint.analysis.study import Study, Window, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.constants import DAY_S, Floats
from subpoint.core.errors import InputError
from subpoint.core.values import (
    Frozen,
    Hours,
    Name,
    References,
    validated,
)
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.planning.model.downlinks import Downlinks
from subpoint.planning.model.network import MEGABITS_IN_GB
from subpoint.results import table
from subpoint.results.chart import Series, line_plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.link_questions import asking_about_links
from subpoint.scene.links import BandLink, pairings
from subpoint.scene.lookup import find_gateway

MOST_PASSES = 500_000


class _VolumeSubjects(Frozen):
    """The subjects, in a base class that is listed last so that a form starts with them."""

    satellites: References | None = None
    gateways: References | None = None
    hours: Hours = 0


class VolumeParameters(Window, Downlink, _VolumeSubjects):
    hours: Hours = Field(168, gt=0)
    site_rain: tuple[Name, ...] = argument(
        (),
        description='Rain rate and height by gateway, like "Singapore 120 5".',
        section="More options",
    )
    overhead_percent: float = argument(
        0,
        ge=0,
        lt=100,
        description="Of the rate, for framing.",
        synonyms="overhead, framing",
        section="More options",
    )


def _own_rain(study: Study, parameters: VolumeParameters) -> dict[str, dict[str, Any]]:
    """Read the rain that a call gives for single sites, by gateway id."""
    own = {}
    for typed in parameters.site_rain:
        name, *numbers = typed.rsplit(maxsplit=2)
        if len(numbers) < 2:
            raise InputError(
                f"site_rain: write “{shortened(typed)}” as a gateway, its rain rate in mm/h and "
                "its rain height in km, like “Singapore 120 5”."
            )
        given = dict(zip(("rain_rate_mm_h", "rain_height_km"), numbers, strict=True))
        own[find_gateway(study.scene, name).id] = validated(Downlink, given).overrides
    return own


def _downlinks(
    study: Study, given: dict[str, Any], own_rain: dict[str, dict[str, Any]]
) -> Downlinks:
    """Find the study's links, and ask for the hardware that a given setting presumes."""
    downlinks = Downlinks(study, given, own_rain, needs_rates=True, tool="data_budget")
    of_a_budget = own_rain or given.keys() - {"rate_mbps", "frequency_ghz"}
    if of_a_budget and downlinks.links and not downlinks.has_budget.any():
        # The call gives weather or hardware, which a fixed rate would ignore.
        radios = study.scene.profile_of(int(study.fleet.ids[0])).radios
        with asking_about_links(study, "data_budget", given.get("frequency_ghz")):
            for site in study.gateways:
                for pairing in pairings(radios, site, 1, given.get("frequency_ghz")):
                    pairing.design(given)
    return downlinks


async def _data_budget(study: Study, parameters: VolumeParameters, runtime: Runtime) -> Findings:
    """Report the data that each satellite can send down on its mean day and on its worst."""
    study.require_satellites()
    study.require_gateways()
    given, own_rain, progress = parameters.overrides, _own_rain(study, parameters), runtime.progress
    remarks.refuse_rain_out_of_range(given)
    downlinks = _downlinks(study, given, own_rain)
    refuse_past_pass_limit(study, MOST_PASSES, "A data budget")
    passes = await usable_passes(study, progress.part(0, 0.3, "Searching for passes"))
    closing = progress.part(0.3, 0.95, "Finding when the link closes")
    span_days = (study.end_s - study.start_s) / DAY_S
    days, whole_days = math.ceil(round(span_days, 9)) or 1, max(1, math.floor(round(span_days, 9)))
    fleet, sites = study.fleet, len(study.gateways)
    daily = await daily_volumes(study, downlinks, passes, days, closing)
    usable_s, links = study.motion.usable_span_s(*study.window_s), downlinks.links
    first_day, last_day = ((times_s - study.start_s) / DAY_S for times_s in usable_s)

    # A satellite counts only on the days on which it can be propagated.
    usable_days = np.where(last_day > first_day, last_day - first_day, np.nan)
    day = np.arange(whole_days)
    is_whole = (first_day[:, None] <= day + 1e-9) & (
        last_day[:, None] >= np.minimum(day + 1, span_days) - 1e-9
    )
    all_gb = daily.megabits / MEGABITS_IN_GB * (1 - parameters.overhead_percent / 100)
    mean_gb = all_gb.sum(axis=1) / usable_days
    daily_gb = np.where(is_whole, all_gb[:, :whole_days], np.nan)
    worst_gb = np.fmin.reduce(daily_gb, axis=1)
    link_min = table.numbers(
        "link_min", "Link time a day", daily.closed_s.sum(1) / 60 / usable_days, "min", 1
    )
    by_satellite = [
        *satellite_columns(study),
        table.numbers("mean_day_gb", "Mean day", mean_gb, "GB", 2),
        table.numbers("worst_day_gb", "Worst day", worst_gb, "GB", 2),
        link_min,
    ]
    by_day = [
        table.times("day", "Day from", study.start_s + DAY_S * day),
        table.numbers("mean_gb", "Mean satellite", _mean(daily_gb), "GB", 2),
        table.numbers("least_gb", "Worst satellite", np.fmin.reduce(daily_gb), "GB", 2),
    ]
    pass_s = np.bincount(passes.site, passes.duration_s, sites)
    link_s = daily.site_s
    by_gateway = [
        table.texts("gateway", "Gateway", study.gateway_labels),
        table.numbers("pass_min", "Pass time", pass_s / 60, "min", 1),
        table.numbers("link_min", "Link time", link_s / 60, "min", 1),
        table.numbers("closes_percent", "Link closes", 100 * link_s / (pass_s + 1e-9), "%", 1),
    ]
    closes_percent = round(100 * link_s.sum() / (pass_s.sum() + 1e-9), 3)
    each, counted_in = "" if len(fleet) == 1 else " each", int(np.isfinite(mean_gb).sum())
    who = fleet_text(study) if counted_in == len(fleet) else counted(counted_in, "satellite")
    typical_gb, least_gb = float(np.nan_to_num(_mean(mean_gb))), float(np.fmin.reduce(worst_gb))
    has_worst = span_days >= 1 and not math.isnan(least_gb)
    worst = f", and {figure(least_gb, 1)} GB on the worst day" if has_worst else ""
    amount = f"{figure(typical_gb, 1)} GB a day"
    if span_days < 1:
        amount = f"{figure(float(np.nan_to_num(_mean(mean_gb * usable_days))), 1)} GB in that time"
    lines, legend = (by_day[1:], "Of") if len(fleet) > 1 else (by_day[1:2], "")
    short = "The window is under a day, so the mean day is scaled up and there is no worst day."
    return Findings(
        headline=f"{_terms(study, links)} over {window_text(study)}, "
        f"{who} can{each} send down {amount} on average{worst}.",
        figures=[
            Figure.of("mean_day_gb", "Mean day, a satellite", typical_gb, "GB", 2),
            Figure.of("worst_day_gb", "Worst day", least_gb if worst else None, "GB", 2),
            Figure.of(
                "link_min", "Link time a day", np.nan_to_num(_mean(link_min.values)), "min", 1
            ),
            Figure.of("closes_percent", "Of pass time, closes", closes_percent, "%", 1),
        ],
        tables=[
            table.Table("satellites", "By satellite", by_satellite).sorted_by(
                "worst_day_gb", "satellite_id"
            ),
            table.Table("days", "By day", by_day),
            table.Table("gateways", "By gateway", by_gateway).sorted_by("-link_min", "gateway"),
        ],
        charts=[line_plot("Volume by day", Series.of(by_day[0]), lines, "Volume", legend)],
        insights=list(_insights(study, closes_percent, mean_gb, links, parameters)),
        warnings=[
            *remarks.budget_warnings(links),
            *study.failure_warnings(),
            *([short] if span_days < 1 else []),
        ],
    )


def _mean(values: Floats) -> Any:
    """Return the mean over the satellites that have a value."""
    count = np.isfinite(values).sum(axis=0)
    return np.nansum(values, axis=0) / np.where(count, count, np.nan)


def _terms(study: Study, links: Sequence[BandLink]) -> str:
    """Say at what rates and in what weather the links run, as the opening of a headline."""
    designs = [link.design for link in links if link.design]
    rates = sorted({link.rate_mbps for link in links if link.rate_mbps})
    if not rates:
        return "With no band in common"
    is_adaptive = any(design.downlink.symbol_rate_mbaud for design in designs)
    top_mbps = round(rates[-1]) if is_adaptive and rates[-1] > 100 else rates[-1]
    text = f"At {'up to ' * (is_adaptive or len(rates) > 1)}{top_mbps:,.6g} Mbit/s"
    weather = remarks.weather_text(study.scene, links)
    return f"{text}, {weather}," if weather else text


def _insights(
    study: Study,
    closes_percent: float,
    mean_gb: Floats,
    links: Sequence[BandLink],
    p: VolumeParameters,
) -> Iterator[Insight]:
    designs = [link.design for link in links if link.design]
    if designs and not closes_percent:
        text = (
            "It keeps its margin at no elevation of any pass. A link budget shows by how "
            "much it misses."
        )
        yield Insight(title="The link does not close", text=text, tone="caution")
    elif designs and closes_percent < 99.9:
        text = (
            f"The link keeps its margin for {percent_text(closes_percent)} of the pass time. "
            "A lower rate closes for longer, and may carry more."
        )
        yield Insight(title="Pass time left unused", text=text)
    if mute := [study.fleet.names[satellite] for satellite in np.flatnonzero(mean_gb == 0)]:
        title, text = f"{counted(len(mute), 'satellite')} with no link time", f"{listed(mute, 3)}."
        yield Insight(title=title, text=text, tone="caution")
    if len(study.fleet) > 1 or study.profiles[0].generation_mbps is not None:
        text = (
            "Each satellite is taken to have data, and to find a free antenna. A contact "
            "plan knows better."
        )
        yield Insight(title="An upper bound", text=text)
    if fixed := [link for link in links if link.rate_mbps and not link.design]:
        rates = listed([*{f"{link.band} at {link.rate_mbps:,g} Mbit/s": None for link in fixed}])
        whose = "this call's" if p.rate_mbps else "the scene's, as in plans"
        text = (
            f"No link budget stands behind these bands: {rates}. The rates are {whose}, and "
            "hold through every pass."
        )
        yield Insight(title="Fixed rates", text=text)
    yield from remarks.link_insights(designs)


DATA_BUDGET = Analysis(
    name="data_budget",
    listed_under="link_budget",
    title="Data budget",
    description=(
        "Find how much each satellite can send down on the mean day and the worst, counting only "
        "the time when the link closes."
    ),
    synonyms=(
        "data budget, how much data, data volume, downlink capacity, gigabyte, GB per day, "
        "throughput, how much downlink, downlink volume, download per day, data per day, daily "
        "data, how many GB, GB, terabyte, volume, dump"
    ),
    examples=("How much data can we downlink per day?",),
    parameters=VolumeParameters,
    run=_data_budget,
    corrections=(HORIZON_STEPS, STATED_LINKS, OWN_GATEWAYS, DRAGLESS_STATES),
)
