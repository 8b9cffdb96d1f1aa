"""`track_pass`: one pass as a sky plot and a pointing table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from subpoint.analysis.corrections import (
    DRAGLESS_STATES,
    HORIZON_STEPS,
    OWN_GATEWAYS,
    STATED_LINKS,
    TRUE_RISE,
)
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.link import remarks
from subpoint.analysis.link.choice import best_pairing
from subpoint.analysis.link.pass_course import (
    candidate_passes,
    course_text,
    from_its_rise,
    with_hidden_ends_cut,
)
from subpoint.analysis.link.pointing import PointingOptions, Tuning, pointing_along, transmitters_of
from subpoint.analysis.phrases import window_text
from subpoint.analysis.places import labelled
from subpoint.analysis.study import Study, Window
from subpoint.core.arguments import argument
from subpoint.core.arrays import exact_sum
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError, LimitError, MissingInputError, Offer
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.values import (
    GatewayNames,
    SatelliteNames,
    Seconds,
)
from subpoint.core.wording import counted, figure, listed, shortened
from subpoint.geometry.look import looks_from
from subpoint.geometry.pass_columns import Passes
from subpoint.geometry.rotator import Commands
from subpoint.planning.model.network import MEGABITS_IN_GB
from subpoint.planning.model.throughput import rates_along
from subpoint.radio.design import LinkDesign
from subpoint.radio.link import Budgets, carried_mbps, doppler_khz
from subpoint.results import table
from subpoint.results.chart import Plot, SkyPlot
from subpoint.results.findings import Figure, Findings, Insight, known_figures
from subpoint.scene.gateway import Gateway
from subpoint.scene.link_questions import asking_about_links
from subpoint.scene.links import Pairing, conditions_at
from subpoint.scene.profile import Radio

MOST_ROWS = 200_000

_MOST_POINTS = 400
_OFFERED = 4
_KEYHOLE_DEG_S = 3


@dataclass(frozen=True)
class TrackedPass:
    """One pass, sampled at its rise, at every whole step, at its peak and at its set."""

    study: Study
    found: Passes
    times_s: Floats
    azimuth_deg: Floats
    elevation_deg: Floats
    range_km: Floats
    range_rate_km_s: Floats
    azimuth_rate_deg_s: Floats

    @property
    def gateway(self) -> Gateway:
        return labelled(self.study, [self.study.gateways[self.found.site[0]]])[0]

    @property
    def satellite_id(self) -> int:
        return int(self.study.fleet.ids[self.found.satellite[0]])

    @property
    def satellite(self) -> str:
        return self.study.fleet.names[int(self.found.satellite[0])]

    @property
    def title(self) -> str:
        return f"{shortened(self.satellite)} over {shortened(self.gateway.name)}"

    @property
    def radios(self) -> tuple[Radio, ...]:
        return self.study.scene.profile_of(self.satellite_id).radios

    def finely(self) -> "TrackedPass":
        """Return the same pass, sampled at 1,000 even times and at its peak."""
        times_s = np.unique(
            [*np.linspace(self.times_s[0], self.times_s[-1], 1000), *self.found.peak_s]
        )
        return _sampled(self.study, self.found, times_s)

    @property
    def own_study(self) -> Study:
        """The study of this pass's satellite and gateway alone."""
        satellites, gateways = frozenset([self.satellite_id]), frozenset([self.gateway.id])
        return replace(self.study, satellite_ids=satellites, gateway_ids=gateways)

    def budgets(self, design: LinkDesign) -> tuple[Budgets, Floats]:
        """Return the budgets at each time and the rate carried, with the what-ifs applied."""
        share, *fades_db = np.zeros((1 + len(design.links), len(self.times_s)))
        for now in conditions_at(self.study.scene.system, self.gateway.id):
            during = slice(*self.times_s.searchsorted(now.interval))
            share[during] = now.rate_share
            for link, fade_db in zip(design.links, fades_db, strict=True):
                fade_db[during] = now.fade_db(design, link, self.elevation_deg[during])
        budgets = [
            (link, link.budget(design.sky, self.range_km, self.elevation_deg, fade_db))
            for link, fade_db in zip(design.links, fades_db, strict=True)
        ]
        return budgets, carried_mbps(budgets) * share

    @property
    def charted(self) -> slice:
        return slice(None, None, len(self.times_s) // _MOST_POINTS + 1)

    def columns(self) -> list[table.Column]:
        """Return the columns of time, azimuth, elevation, range and range rate."""
        return [
            table.times("time", "Time", self.times_s, 1),
            table.numbers("azimuth_deg", "Azimuth", self.azimuth_deg.round(3) % 360, "°", 3),
            table.numbers("elevation_deg", "Elevation", self.elevation_deg, "°", 3),
            table.numbers("range_km", "Range", self.range_km, "km", 3),
            table.numbers("range_rate_km_s", "Range rate", self.range_rate_km_s, "km/s", 4),
        ]

    def subject_columns(self) -> list[table.Column]:
        """Return columns that repeat the satellite's number and the gateway's name in every row."""
        same = np.zeros(len(self.times_s), np.intp)
        return [
            table.ids("satellite_id", "Number", self.study.fleet.ids[self.found.satellite][same]),
            table.categories("gateway", "Gateway", same, [self.gateway.name]),
        ]

    def sky_plot(self) -> SkyPlot:
        """Plot the pass in azimuth and elevation, with the site's elevation limit all around."""
        points = np.array([self.azimuth_deg, self.elevation_deg]).T.round(2)
        track = [tuple(point) for point in np.vstack([points[self.charted], points[-1]]).tolist()]
        sites, site = self.study.sites, int(self.found.site[0])
        around_deg = np.arange(0, 361, 3.0)
        limit = np.array([around_deg, sites.limit_deg(site, around_deg).round(2)]).T.tolist()
        return SkyPlot(
            title=f"{self.title}, {readable(self.times_s[0])}",
            tracks={self.satellite: track},
            limit=[tuple(point) for point in limit],
        )


async def chosen_pass(
    study: Study, number: int | None, step_s: float, progress: Progress
) -> TrackedPass:
    """Track the pass with this number, or else the highest.

    A pass that is under way at the start is followed from its rise.
    """
    study.require_satellites()
    study.require_gateways()
    if study.satellite_ids is None:
        study = replace(study, satellite_ids=frozenset(study.fleet.ids[:1].tolist()))
    passes = await candidate_passes(study, progress)
    if len(passes) < (number or 1):
        names = study.fleet.names
        who = f"{shortened(names[0])} has" if len(names) == 1 else "Those satellites have"
        raise InputError(
            f"{who} {counted(len(passes), 'pass')} there in "
            f"{window_text(study)}. Lengthen the window, lower the mask, or choose others. "
            f"{' '.join(study.failure_warnings())}".strip()
        )
    row = number - 1 if number else int(passes.max_elevation_deg.round(2).argmax())
    found = await from_its_rise(study, passes.take(slice(row, row + 1)), progress.part(1, 1))
    aos_s, peak_s, los_s = np.round([found.aos_s[0], found.peak_s[0], found.los_s[0]], 1)
    if (steps := np.ceil((los_s - aos_s) / step_s)) > MOST_ROWS:
        raise LimitError(
            f"That pass has {steps:,.0f} steps, and the limit is {MOST_ROWS:,}. Raise step_s, or "
            "lower hours."
        )
    steps_s = np.arange(np.ceil(aos_s / step_s), los_s / step_s) * step_s
    times_s = np.unique(np.r_[aos_s, steps_s, peak_s, los_s].round(1))
    return _sampled(study, found, times_s)


def _sampled(study: Study, found: Passes, times_s: Floats) -> TrackedPass:
    """Return a pass with its look angles at these times."""
    subjects = study.sites, int(found.site[0]), study.motion, int(found.satellite[0])
    return TrackedPass(study, found, times_s, *looks_from(*subjects, times_s))


@dataclass(frozen=True)
class _Carried:
    """The data that the scene's link carries in a pass, with its columns and remarks."""

    data_gb: float | None = None
    columns: Sequence[table.Column] = ()
    insights: Sequence[Insight] = ()
    warnings: Sequence[str] = ()


def _pairing(tracked: TrackedPass, given: dict[str, float]) -> Pairing | None:
    """Return the link that moves most data in the pass, in the given frequency's band if any."""
    fine, site = tracked.finely(), tracked.study.gateways[tracked.found.site[0]]
    return best_pairing(tracked.radios, site, given, (fine.range_km, fine.elevation_deg))


def _carried(tracked: TrackedPass, pairing: Pairing | None, given: dict[str, float]) -> _Carried:
    """Work out the data that a tracked pass carries, or say why that is not known."""
    study, found = tracked.study, tracked.found
    if not pairing:
        text = "The satellite and the gateway have no band in common."
        return _Carried(0, insights=[Insight(title="No link", text=text, tone="caution")])
    link = pairing.link(given)
    if not link.rate_mbps:
        lacking = "gateway's antenna" if pairing.has_budget else "satellite's radio and its rate"
        text = f"Describe the {lacking} in this band to see what the pass can carry."
        return _Carried(insights=[Insight(title="No data volume", text=text)])
    sent = rates_along(study, pairing.gateway, link, found.satellite, found.aos_s, found.los_s)
    data_gb = exact_sum(sent.megabits) / MEGABITS_IN_GB
    if not (design := link.design):
        text = f"The radio's {link.rate_mbps:,g} Mbit/s hold through the pass, with no link budget."
        return _Carried(data_gb, insights=[Insight(title="A fixed rate", text=text)])
    budgets, rate_mbps = tracked.budgets(design)
    columns = [
        table.numbers("margin_db", "Margin", budgets[0][1]["margin"].values, "dB", 2),
        table.numbers("rate_mbps", "Rate", rate_mbps, "Mbit/s", 4),
    ]
    warnings = remarks.budget_warnings([link])
    warnings += [] if len(sent.row) else ["The link does not close in this pass."]
    sky = Insight(title="Weather", text=f"The pass carries this {design.weather}.")
    return _Carried(data_gb, columns, [sky, *remarks.link_insights([design])], warnings)


def _of_the_radio(tracked: TrackedPass, pairing: Pairing | None) -> Tuning:
    """Return the tuning of the radio in use or, with no band in common, of the only radio."""
    only = tracked.radios[0] if len(tracked.radios) == 1 else None
    radio = pairing.radio if pairing else only
    return Tuning.of(radio.band, radio.hardware) if radio else Tuning()


def _tuning_insight(tuning: Tuning, choices: Sequence[Tuning]) -> Insight:
    """Say which frequencies the Doppler shift is for, or how to give one if none is known."""
    if tuning.is_known:
        ways = (("down", tuning.down_ghz), ("up", tuning.up_ghz))
        text = listed([f"{ghz:.10g} GHz {way}" for way, ghz in ways if ghz])
        name = f"{shortened(tuning.name)}: " if tuning.name else ""
        return Insight(title="Doppler", text=f"The shift is for {name}{text}.")
    text = "No frequency is stated, so the table has the range rate alone. Give frequency_ghz."
    if choices:
        text = f"Choose a transmitter: {listed([choice.label for choice in choices], 8)}."
    return Insight(title="No Doppler shift", text=text)


def _rotator_parts(commands: Commands | None) -> tuple[list[table.Column], list[Insight]]:
    """Return the columns and the insight for a rotator's commands, if there are any."""
    if not commands:
        return [], []
    columns = [
        table.numbers("rotator_azimuth_deg", "Rotator azimuth", commands.azimuth_deg, "°", 3),
        table.numbers("rotator_elevation_deg", "Rotator elevation", commands.elevation_deg, "°", 3),
    ]
    text = f"The rotator stays within {figure(commands.error_deg, 1)}° of the satellite."
    text += " It goes past 90° of elevation." if commands.is_flipped else ""
    text += " It meets its azimuth stop, and swings round." if commands.swings else ""
    return columns, [Insight(title="Rotator", text=text)]


class TrackParameters(PointingOptions, Window):
    satellites: SatelliteNames | None = argument(None, otherwise="the first", stand_in="all")
    gateways: GatewayNames | None = argument(None, otherwise="any")
    pass_number: int | None = argument(
        None, ge=1, description="From start.", otherwise="the next", synonyms="pass"
    )
    step_s: Seconds = argument(10, ge=0.1, le=86_400, synonyms="step, every, sample")


async def _track_pass(study: Study, parameters: TrackParameters, runtime: Runtime) -> Findings:
    """Report one pass's look angles, Doppler shift, rotator commands and data volume."""
    tracked = await chosen_pass(
        study, parameters.pass_number or 1, parameters.step_s, runtime.progress
    )
    found = with_hidden_ends_cut(tracked.study, tracked.found)
    given = parameters.model_dump(include={"frequency_ghz"}, exclude_none=True)
    pairing, carried = None, _Carried()
    try:
        with asking_about_links(tracked.own_study):
            pairing = _pairing(tracked, given)
            carried = _carried(tracked, pairing, given)
    except MissingInputError as question:
        # Pointing needs no radio, so only the volume is left out.
        carried = _Carried(insights=[Insight(title="No data volume", text=str(question))])
    scene, number = study.scene, tracked.satellite_id
    tuning = parameters.tuning(scene, number, _of_the_radio(tracked, pairing))
    subjects = tracked.study, int(found.site[0]), int(found.satellite[0])
    along = pointing_along(*subjects, tracked.times_s, tuning, refraction=parameters.refraction)
    tracked = replace(tracked, elevation_deg=along.looks.elevation_deg)
    tuned = along.doppler_columns()
    doppler = tuned[:1] if tuning.down_ghz else []
    commands, insights = _rotator_parts(along.commands)
    choices = [] if tuning.is_known else transmitters_of(scene, number)
    insights.insert(0, _tuning_insight(tuning, choices))
    shift_khz = np.abs(doppler_khz(tracked.range_rate_km_s, tuning.down_ghz or np.nan)).max()
    optional, unknown = known_figures(
        ("max_doppler_khz", "Greatest Doppler", shift_khz, "kHz", 1),
        ("data_gb", "Can carry", carried.data_gb, "GB", 3),
    )
    slew = table.numbers("azimuth_rate_deg_s", "Azimuth rate", tracked.azimuth_rate_deg_s, "°/s", 3)
    columns = [*tracked.columns(), *tuned, *commands, slew, *tracked.subject_columns()]
    pointing = table.Table("pointing", "Pointing", [*columns, *carried.columns])
    shown = pointing.take(tracked.charted)
    drawn = map(
        shown.column, ("elevation_deg", *(c.name for c in [*doppler, *carried.columns[1:]]))
    )
    curves = [Plot.of("line", column.title, shown.columns[0], column) for column in drawn]
    minutes, slew_deg_s = found.duration_s[0] / 60, np.abs(tracked.azimuth_rate_deg_s).max()
    if slew_deg_s > _KEYHOLE_DEG_S:
        text = f"Azimuth turns at up to {slew_deg_s:,.1f}° a second, which a mount may not follow."
        insights.append(Insight(title="Near the zenith", text=text, tone="caution"))
    if not commands and (np.abs(np.diff(tracked.azimuth_deg)) > 180).any():
        text = "The azimuth wraps between 360° and 0° during the pass."
        insights.append(Insight(title="Crosses north", text=text))
    if found.cut_start[0] or found.cut_end[0]:
        text = "The window, an outage or an angle to keep clear cuts this pass short."
        insights.append(Insight(title="Part of a pass", text=text))
    return Findings(
        headline=f"{tracked.title} {course_text(found)}",
        figures=[
            Figure.of("max_elevation_deg", "Peak elevation", found.max_elevation_deg[0], "°", 1),
            Figure.of("duration_min", "Duration", minutes, "min", 1),
            Figure.of("min_range_km", "Least range", tracked.range_km.min(), "km"),
            *optional,
        ],
        details=unknown,
        tables=[pointing],
        charts=[tracked.sky_plot(), *curves],
        insights=[*insights, *carried.insights],
        warnings=[*carried.warnings, *tracked.study.failure_warnings()],
        offers=[
            Offer(shortened(choice.label, 40), "track_pass", call | {"transmitter": choice.label})
            for call in [parameters.model_dump(mode="json", exclude_none=True)]
            for choice in choices[:_OFFERED]
        ],
    )


TRACK_PASS = Analysis(
    name="track_pass",
    listed_under="find_passes",
    title="Pass track",
    description=(
        "Follow one pass of a satellite over a gateway, as a sky plot and a pointing table. "
        "It gives azimuth, elevation, range, Doppler and the frequencies to tune at each step."
    ),
    caption="Track a pass",
    synonyms=(
        "track, sky plot, pointing, point antenna, azimuth, az el, look angle, Doppler, "
        "rotator, point, azel, ephemeris table, steer, elevation profile, tune, where point"
    ),
    examples=("Pointing angles for the next pass over Troll",),
    parameters=TrackParameters,
    run=_track_pass,
    corrections=(
        HORIZON_STEPS,
        STATED_LINKS,
        "No frequency gives no Doppler shift.",
        TRUE_RISE,
        OWN_GATEWAYS,
        DRAGLESS_STATES,
    ),
)
