"""`sun_outages`: when the Sun stands behind a satellite, as a gateway sees it."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np

from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.link.pointing import transmitters_of
from subpoint.analysis.passes.usable import passes_in_view
from subpoint.analysis.phrases import fleet_text, minutes_text, window_text
from subpoint.analysis.study import Study, Window, satellite_columns
from subpoint.core.arguments import argument
from subpoint.core.constants import DAY_S, EARTH_RATE_RAD_S, Flags, Floats, Indices
from subpoint.core.errors import InputError, MissingInputError, Offer
from subpoint.core.limits import ECLIPSE_DAYS
from subpoint.core.progress import Progress
from subpoint.core.times import readable
from subpoint.core.wording import counted, figure, listed, named_or_counted, shortened
from subpoint.geometry.conditions import lowest_points
from subpoint.geometry.sky import GEOSTATIONARY_RADIUS_KM, Sky
from subpoint.motion.fleet import motion_of
from subpoint.motion.frames import teme_to_ecef
from subpoint.motion.protocol import Motion
from subpoint.radio.hardware import USUAL_GHZ, DishM, FrequencyGhz, band_at, setting
from subpoint.radio.sun_noise import Beam, beam_of, sun_noise_k
from subpoint.results import table
from subpoint.results.chart import MOST_MARKS, Plot
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.gateway import Gateway
from subpoint.scene.links import dishes_of, unlike_antennas
from subpoint.scene.lookup import find_satellites
from subpoint.scene.profile import band_key
from subpoint.scene.scene import Scene

_Bands = tuple[tuple[str, float | None], ...]

_NAME = "sun_outages"
_YEAR_HOURS = 365 * 24
_KEPT_WITHIN_DEG = 0.25
"""An orbit that is left alone gains this much inclination in four months."""
_NOTABLE_DRIFT_DEG = 0.25
"""The Sun takes a minute to cross this much longitude."""


class SunOutageParameters(Window):
    separation_deg: float | None = argument(
        None,
        gt=0,
        le=90,
        description="From the Sun's centre.",
        otherwise="half the dish's beam, and the Sun's radius",
        synonyms="separation, within, closer than, angle",
    )
    dish_m: DishM | None = setting("dish_m", otherwise="each gateway's")
    frequency_ghz: FrequencyGhz | None = setting("frequency_ghz", otherwise="the radio's or band's")
    station_kept: bool = argument(
        False,
        "Kept on station",
        description="Hold geostationary satellites over the equator, where they were at epoch.",
        synonyms="station kept, station keeping, on station, in its slot, nominal",
    )

    def followed_s(self) -> float:
        # A satellite that is kept on station takes only its slot from its orbit.
        return 1 if self.station_kept else super().followed_s()

    def usual_hours(self, scene: Scene) -> float:
        motion = _motion_of(scene, self.satellites)
        return _YEAR_HOURS if len(motion) and _is_geostationary(motion).all() else self.hours


def _motion_of(scene: Scene, names: Sequence[str] | None) -> Motion:
    fleet, ids = scene.system.fleet, find_satellites(scene, names or ())
    return motion_of(fleet.take(np.isin(fleet.ids, ids)) if ids else fleet)


def _defaults(scene: Scene, given: Mapping[str, Any], _: datetime) -> dict[str, bool]:
    """Hold satellites on station through the default year, if their elements show that they are."""
    names = SunOutageParameters.model_validate({"satellites": given.get("satellites")}).satellites
    motion = _motion_of(scene, names)
    is_kept = _is_geostationary(motion) & (motion.mean_orbits().inclination_deg < _KEPT_WITHIN_DEG)
    return {"station_kept": "hours" not in given and len(motion) > 0 and bool(is_kept.all())}


def _is_geostationary(motion: Motion) -> Flags:
    orbits = motion.mean_orbits()
    is_synchronous = np.abs(orbits.mean_motion_rad_s / EARTH_RATE_RAD_S - 1) < 0.01
    return is_synchronous & (orbits.eccentricity < 0.02) & (orbits.inclination_deg < 20)


async def _sun_outages(study: Study, parameters: SunOutageParameters, runtime: Runtime) -> Findings:
    """List the spans in which the Sun is within the beam's outage angle, or a given separation."""
    study.require_satellites()
    study.require_gateways()
    sky = await _sky(study, parameters, runtime.progress.part(0, 0.5, "Searching for passes"))
    beams, beam_of_row = _beams(study, parameters, sky)
    by_beam_deg = [beam.outage_angle_deg if beam else np.nan for beam in beams]
    limits_deg = np.array([parameters.separation_deg or own_deg for own_deg in by_beam_deg])
    following = runtime.progress.part(0.5, 1, "Following the Sun")
    parts = await sky.by_sun_angle(sky.whole(), limits_deg[beam_of_row], following, within=True)
    peak_s, least_deg = lowest_points(sky.sun_angle_deg, parts)
    start, end = (
        table.times("start", "Start", parts.start_s, 1),
        table.times("end", "End", parts.end_s, 1),
    )
    beam, site = beam_of_row[parts.row], sky.site[parts.row]
    columns = [
        *satellite_columns(study, sky.satellite[parts.row]),
        table.categories("gateway", "Gateway", site, study.gateway_labels),
        start,
        end,
        table.numbers("duration_s", "Duration", end.values - start.values, "s", 1),
        table.numbers("min_separation_deg", "Least separation", least_deg, "°", 3),
        table.times("peak", "Nearest at", peak_s),
        table.numbers("separation_deg", "Limit", limits_deg[beam], "°", 3),
        *_noise_columns(beams, beam, least_deg),
    ]
    outages = table.Table("outages", "Sun outages", columns)
    outages = outages.sorted_by("start", "satellite_id", "gateway")
    drift_deg = 0 if parameters.station_kept else _greatest_drift_deg(study)
    is_adrift, headline = drift_deg > _NOTABLE_DRIFT_DEG, _headline(study, outages)
    if is_adrift:
        headline += f" This is for an orbit left to drift by {figure(drift_deg, 1)}°."
    elif parameters.station_kept:
        lon_deg, *others = _slots_deg(study.motion).tolist()
        where = "" if others else f" at {abs(lon_deg):.1f}° {'EW'[lon_deg < 0]}"
        headline += f" {'They are' if others else 'It is'} taken to stay on station{where}."
    return Findings(
        headline=headline,
        figures=_figures(outages),
        tables=[outages],
        charts=[_chart(outages)] if len(outages) else [],
        insights=_insights(study, parameters, sky, beams, outages),
        warnings=study.failure_warnings(),
        offers=[Offer("Keep it on station", _NAME, _kept(parameters))] if is_adrift else [],
    )


def _kept(parameters: SunOutageParameters) -> dict[str, object]:
    """Return the arguments of the same call, with the satellites taken as station-kept."""
    return parameters.model_dump(mode="json", exclude_none=True) | {"station_kept": True}


async def _sky(study: Study, parameters: SunOutageParameters, progress: Progress) -> Sky:
    """Return the spans in which the gateways see the satellites that may use them."""
    if not parameters.station_kept:
        passes = await passes_in_view(study, progress)
        passes = passes.take(study.may_use(passes.satellite, passes.site))
        return Sky.of(study.motion, study.sites, passes)
    longitude = np.radians(_slots_deg(study.motion))
    if others := np.flatnonzero(~_is_geostationary(study.motion) | np.isnan(longitude)).tolist():
        raise InputError(
            "Only a geostationary satellite can be kept on station, and these are not: "
            f"{listed([study.fleet.names[index] for index in others])}."
        )
    held_km = GEOSTATIONARY_RADIUS_KM * np.array(
        [np.cos(longitude), np.sin(longitude), 0 * longitude]
    )
    site, satellite, _ = study.sites.in_view(held_km.T)
    is_used = study.may_use(satellite, site)
    start_s, end_s = (np.full(is_used.sum(), edge_s) for edge_s in study.window_s)
    return Sky(
        study.motion, study.sites, satellite[is_used], site[is_used], start_s, end_s, held_km
    )


def _slots_deg(motion: Motion) -> Floats:
    """Return each satellite's longitude at its own epoch, when it was seen and had not drifted."""
    return _mean_longitudes_deg(motion, motion.mean_orbits().epoch_s)


def _mean_longitudes_deg(motion: Motion, from_s: Floats) -> Floats:
    """Return each satellite's mean longitude over a day, which removes its daily swing."""
    times_s, everyone = from_s + DAY_S * np.arange(4)[:, None] / 4, motion.select(None)
    x, y, _ = np.sum(
        [teme_to_ecef(motion.paired_positions_teme_km(at_s, everyone), at_s) for at_s in times_s],
        axis=0,
    ).T
    return np.asarray(np.degrees(np.arctan2(y, x)))


def _greatest_drift_deg(study: Study) -> float:
    """Return the farthest that a geostationary satellite has drifted within the window."""
    motion = study.motion
    if not _is_geostationary(motion).all():
        return 0
    later = [
        _mean_longitudes_deg(motion, np.full(len(motion), s))
        for s in np.linspace(*study.window_s, 5)
    ]
    return float(np.nan_to_num(np.abs((later - _slots_deg(motion) + 180) % 360 - 180)).max())


def _beams(
    study: Study, parameters: SunOutageParameters, sky: Sky
) -> tuple[list[Beam | None], Indices]:
    """Return the distinct beams, and the index of each row's. Ask for one that is needed."""
    kinds: dict[_Bands, int] = {}
    bands = (_bands_of(study.scene, number) for number in study.fleet.ids.tolist())
    kind = np.array([kinds.setdefault(own, len(kinds)) for own in bands])
    pairs, of_row = np.unique(
        kind[sky.satellite] * len(study.gateways) + sky.site, return_inverse=True
    )
    beams: list[Beam | None] = []
    for pair in pairs.tolist():
        tuned, gateway = (
            [*kinds][pair // len(study.gateways)],
            study.gateways[pair % len(study.gateways)],
        )
        beams.append(_widest_beam(tuned, gateway, parameters))
        if not (beams[-1] or parameters.separation_deg):
            raise MissingInputError(
                f"Nothing states the beam of {shortened(gateway.name)} in this band. Give "
                "separation_deg, or dish_m and frequency_ghz, or describe its antenna.",
                [
                    Offer("Enter it…", _NAME, opens_form=True, focus="separation_deg"),
                    Offer("Describe the antenna…", "set_antenna", {"gateway": gateway.id}, True),
                ],
            )
    return beams, of_row


def _bands_of(scene: Scene, satellite_id: int) -> _Bands:
    """Return the frequency of each of a satellite's radios, or else of its transmitters."""
    radios = [
        (key, (radio.hardware and radio.hardware.frequency_ghz) or USUAL_GHZ.get(key))
        for radio in scene.profile_of(satellite_id).radios
        for key in [band_key(radio.band)]
    ]
    imported_ghz = (known.down_ghz for known in transmitters_of(scene, satellite_id))
    # The lowest frequency of a band comes last, and so counts, since its beam is the widest.
    falling_ghz = sorted(filter(None, imported_ghz), reverse=True)
    return tuple(radios or ((band_key(band_at(ghz)), ghz) for ghz in falling_ghz))


def _widest_beam(bands: _Bands, gateway: Gateway, parameters: SunOutageParameters) -> Beam | None:
    """Return the widest beam with which a gateway can receive these bands, or any if none."""
    tuned_ghz = dict(bands)
    if given_ghz := parameters.frequency_ghz:
        tuned_ghz = {band_key(band_at(given_ghz)): given_ghz}
    beams = []
    for antenna, *_ in unlike_antennas(gateway):
        dishes = dishes_of(gateway, antenna)
        for band, ghz in (tuned_ghz or {key: USUAL_GHZ.get(key) for key in dishes}).items():
            dish = {"dish_m": parameters.dish_m} if parameters.dish_m else dishes.get(band, {})
            beams.append(beam_of(dish, ghz) if ghz else None)
    return max(filter(None, beams), key=lambda beam: beam.width_deg, default=None)


def _noise_columns(
    beams: list[Beam | None], beam_of_row: Indices, least_deg: Floats
) -> list[table.Column]:
    """Return columns of the Sun's peak noise in K and the rise in dB, unless wholly unknown."""
    rise_k, rise_db = np.full((2, len(least_deg)), np.nan)
    for beam in set(filter(None, beams)):
        rows = np.array([other == beam for other in beams])[beam_of_row]
        rise_k[rows] = sun_noise_k(beam, least_deg[rows])
        rise_db[rows] = 10 * np.log10(1 + rise_k[rows] / (beam.noise_k or np.nan))
    columns = [
        table.numbers("sun_noise_k", "Sun's noise", rise_k, "K", 0),
        table.numbers("noise_rise_db", "Rise in noise", rise_db, "dB", 1),
    ]
    return [column for column in columns if not np.isnan(column.values).all()]


def _headline(study: Study, outages: table.Table) -> str:
    where = named_or_counted(study.gateway_labels, "gateway")
    found = counted(len(outages), "Sun outage") if len(outages) else "no Sun outage"
    verb = "has" if len(study.fleet) == 1 else "have"
    sentence = f"Over {window_text(study)}, {fleet_text(study)} {verb} {found} at {where}"
    if not len(outages):
        return f"{sentence}."
    longest_s = outages.column("duration_s").values.max()
    longest = minutes_text(longest_s / 60) if longest_s >= 90 else f"{figure(longest_s, 1)} s"
    first = readable(outages.column("start").values[0])
    return f"{sentence}, the longest {longest}. The first begins at {first}."


def _figures(outages: table.Table) -> list[Figure]:
    seconds = outages.column("duration_s").values
    figures = [
        Figure.of("outages", "Outages", len(outages)),
        Figure.of("outage_minutes", "Outage time", seconds.sum() / 60, "min", 2),
        Figure.of("longest_outage_s", "Longest outage", seconds.max(initial=0), "s", 1),
    ]
    for column in outages.columns:
        if column.name == "noise_rise_db":
            worst_db = np.nanmax(column.values)
            figures.append(
                Figure.of("max_noise_rise_db", "Greatest rise in noise", worst_db, "dB", 1)
            )
    return figures


def _chart(outages: table.Table) -> Plot:
    shown = outages.take(slice(None, None, len(outages) // MOST_MARKS + 1))
    start, duration, gateway = map(shown.column, ("start", "duration_s", "gateway"))
    title = "Length of each outage" + (" (a sample)" if len(shown) < len(outages) else "")
    color = gateway if 1 < len(gateway.labels) <= 10 else None
    return Plot.of("scatter", title, start, duration, color=color)


def _insights(
    study: Study,
    parameters: SunOutageParameters,
    sky: Sky,
    beams: list[Beam | None],
    outages: table.Table,
) -> list[Insight]:
    found = []
    if blind := np.setdiff1d(np.arange(len(study.gateways)), sky.site).tolist():
        names = listed([study.gateway_labels[site] for site in blind])
        text = f"No satellite is above the mask at {names}."
        found.append(Insight(title="Out of view", text=text, tone="caution"))
    if len(study.fleet) == 1 and len(outages) and _is_geostationary(study.motion).all():
        starts_s = outages.column("start").values
        seasons = np.split(starts_s, np.flatnonzero(np.diff(starts_s) > 60 * DAY_S) + 1)
        spans = [
            f"from {readable(s[0] // 60 * 60)} to {readable(s[-1] // 60 * 60)}" for s in seasons
        ]
        found.append(Insight(title="Seasons", text=f"The outages begin {listed(spans)}."))
    if described := sorted(set(filter(None, beams)), key=lambda beam: beam[:2]):
        widths = [f"{beam.width_deg:.2f}° at {beam.frequency_ghz:g} GHz" for beam in described]
        text = f"The half-power beam is {listed([*dict.fromkeys(widths)], 4)}. "
        if not parameters.separation_deg:
            text += "An outage lasts while the Sun's disc touches it. "
        text += "The noise is the quiet Sun's, which an active Sun exceeds."
        found.append(Insight(title="Beam", text=text))
    return found


SUN_OUTAGES = Analysis(
    name=_NAME,
    listed_under="find_passes",
    title="Sun outages",
    description=(
        "Find when the Sun is behind a satellite as a gateway sees it, with the rise in noise. "
        "For geostationary satellites the window is a year."
    ),
    caption="Find Sun outages",
    synonyms=(
        "sun outage, solar outage, sun transit, solar transit, sun fade, sun interference, "
        "solar interference, sun behind, sun in the way, sun way, sun in beam, sun noise, sun blind"
    ),
    examples=("When are the Sun outages at Wallops?",),
    parameters=SunOutageParameters,
    run=_sun_outages,
    most_days=ECLIPSE_DAYS,
    window_covers="burns",
    defaults=_defaults,
)
