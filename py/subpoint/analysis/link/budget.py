"""`link_budget`: up and down, at chosen elevations or along a pass."""

from collections.abc import Iterator
from contextlib import suppress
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
from subpoint.analysis.link.budget_tables import (
    atmosphere_table,
    item_table,
    path_charts,
    series_table,
)
from subpoint.analysis.link.choice import best_pairing
from subpoint.analysis.link.sites import (
    closing_range_deg,
    margins_chart,
    overhead_range_km,
    site_tables,
    spare_db,
)
from subpoint.analysis.link.situation import LinkParameters, Situation, situation_of
from subpoint.analysis.places import labelled
from subpoint.analysis.study import Study
from subpoint.core.constants import Floats
from subpoint.core.errors import InputError
from subpoint.core.progress import Progress
from subpoint.core.wording import counted, figure, shortened
from subpoint.radio.atmosphere import LOWEST_ELEVATION_DEG
from subpoint.radio.design import LinkDesign
from subpoint.radio.hardware import band_at
from subpoint.radio.link import Budgets, carried_mbps, doppler_khz, flux_density_dbw_m2
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.link_questions import asking_about_links
from subpoint.scene.links import ANY_BAND, Pairing, UndescribedLinkError

_MOST_SITES = 100
_MAY_BE_UNKNOWN = ("up_margin_db", "max_doppler_khz")
_COMPARED_DEG = np.array([10, 15, 20, 30, 50.0])


@dataclass(frozen=True)
class _Path:
    """A link's budgets at each sample of a situation."""

    where: Situation
    budgets: Budgets
    rate_mbps: Floats

    @classmethod
    def of(cls, where: Situation, design: LinkDesign) -> "_Path":
        """Work out each link's budget and the rate carried, along a pass or by elevation."""
        if where.tracked:
            return cls(where, *where.tracked.budgets(design))
        looks = design.sky, where.range_km, where.elevation_deg
        budgets = [(link, link.budget(*looks)) for link in design.links]
        return cls(where, budgets, carried_mbps(budgets))

    def closing_deg(self, direction: int) -> tuple[float, float] | None:
        link, lines = self.budgets[direction]
        return closing_range_deg(self.where.elevation_deg, spare_db(link, lines["cn0"].values))


def _design(where: Situation, p: LinkParameters) -> tuple[LinkDesign, list[str]]:
    """Design the link that a call asks for, with warnings for what a plan would do otherwise."""
    site, given = where.site, p.overrides
    if p.range_km and not p.elevations_deg and p.tx_gain_dbi is not None:
        # One range with no elevations is a look along the beam's axis, however the beam points.
        given = {"tx_pointing": "steered"} | given
    if p.antenna and p.antenna > site.antennas:
        raise InputError(
            f"antenna: {shortened(site.name)} has {counted(site.antennas, 'antenna')}."
        )
    looks = where.range_km, where.elevation_deg
    if pairing := best_pairing(where.radios, site, given, looks, p.antenna):
        fixed = (
            f"Plans take this link at a fixed {pairing.fixed_mbps or 0:,g} Mbit/s through every "
            "pass, whatever this budget finds, until the satellite's power is described."
        )
        is_fixed = pairing.fixed_mbps and not pairing.has_budget
        return pairing.design(given), [fixed] if is_fixed else []
    bare = site.model_copy(update={"bands": (), "dishes": ()})
    pairing = best_pairing(where.radios, bare, given, looks) or Pairing(
        None, None, None, bare, ANY_BAND
    )
    warning = f"{shortened(site.name)} has no such band, so no plan books this link."
    return pairing.design(given), [warning]


async def _link_budget(study: Study, p: LinkParameters, runtime: Runtime) -> Findings:
    """Itemise the link at its worst, median and best samples, and report margins along its path."""
    remarks.refuse_rain_out_of_range(p.overrides)
    where = await situation_of(study, p, runtime.progress.part(0, 0.6))
    first = replace(study, satellite_ids=frozenset(study.fleet.ids[:1].tolist()) or None)
    subject = where.tracked.own_study if where.tracked else first
    with asking_about_links(subject, "link_budget", p.frequency_ghz):
        design, warnings = _design(where, p)
    path, fine = (_Path.of(situation, design) for situation in (where, where.finely()))
    link, down = path.budgets[0]
    quality_db = down["cn0" if link.symbol_rate_mbaud else "margin"].values.round(4)
    worst, best = int(quality_db.argmin()), int(quality_db.argmax())
    nominal = int(np.argsort(quality_db, kind="stable")[len(quality_db) // 2])
    cases = {"worst": worst, "nominal": nominal, "best": best}
    closing = fine.closing_deg(0)
    # The middle of a band is near enough for a path loss, and not for tuning a receiver.
    has_doppler = design.origin_of("frequency_ghz") != "usual"
    shift_khz = np.abs(doppler_khz(where.range_rate_km_s, link.frequency_ghz)).max()
    doppler = Figure.of("max_doppler_khz", "Greatest Doppler", np.nan_to_num(shift_khz), "kHz", 1)
    peak_dbw_m2 = float(_flux_dbw_m2(fine if where.tracked else path, p).max())
    figures = [
        Figure.of("margin_db", "Least margin, down", down["margin"].values.min(), "dB", 2),
        *(
            Figure.of("up_margin_db", "Least margin, up", up["margin"].values.min(), "dB", 2)
            for _, up in path.budgets[1:]
        ),
        Figure.of("cn0_dbhz", "Least C/N0, down", down["cn0"].values[worst], "dB-Hz", 2),
        Figure.of("ebn0_db", "Least Eb/N0, down", down["ebn0"].values.min(), "dB", 2),
        Figure.of("path_loss_db", "Path loss there", down["path"].values[worst], "dB", 2),
        Figure.of("rain_loss_db", "Rain loss there", down["rain"].values[worst], "dB", 2),
        *([doppler] if has_doppler and not p.range_km else []),
        Figure.of("closes_from_deg", "Closes from", closing[0] if closing else None, "°", 1),
        Figure.of("atmosphere_db", "Atmosphere there", down["air"].values[worst], "dB", 2),
        Figure.of("pfd_dbw_m2", "Greatest flux density", peak_dbw_m2, "dBW/m²", 1),
    ]
    further, designs = [atmosphere_table(where, down)], [design]
    if where.altitude_km:
        tables, designs = await _at_each_site(
            study, where, design, p, runtime.progress.part(0.6, 1)
        )
        further += tables
    further.append(remarks.inputs_table(design))
    is_low = where.elevation_deg.min() < LOWEST_ELEVATION_DEG - 0.05
    if is_low and link.frequency_ghz >= 1 and design.sky.zenith_db is None:
        warnings.append(
            f"The ITU's methods hold from {LOWEST_ELEVATION_DEG}° up. Below that, gas and cloud "
            "follow a curved path and scintillation is held, so deep fades are left out."
        )
    series = series_table(where, path.budgets, _rate_columns(path, p), has_doppler)
    charts = [*path_charts(where, path.budgets, series, p.pfd_limit_dbw_m2)]
    charts += [
        margins_chart(t, bool(link.symbol_rate_mbaud)) for t in further if t.name == "margins"
    ]
    if where.tracked:
        charts.append(where.tracked.sky_plot())
        warnings += where.tracked.study.failure_warnings()
    insights = [*_closure(path, fine), *_flux(fine, p), *_weather(design)]
    return Findings(
        headline=_headline(path, design),
        figures=figures,
        tables=[item_table(where, path.budgets, cases), series, *further],
        charts=charts,
        insights=[*insights, *remarks.link_insights([design])],
        details={key: None for key in _MAY_BE_UNKNOWN if key not in {f.key for f in figures}},
        warnings=[*remarks.design_warnings(designs), *warnings],
    )


def _headline(path: _Path, design: LinkDesign) -> str:
    def spread(values: Floats, decimals: int) -> str:
        return " to ".join(dict.fromkeys(figure(f(values), decimals) for f in (np.min, np.max)))

    (link, down), opening = path.budgets[0], f"For {path.where.title}, {design.weather}"
    up = "".join(
        f"{spread(lines['margin'].values, 1)} dB up at {uplink.rate_mbps:g} Mbit/s"
        for uplink, lines in path.budgets[1:]
    )
    if link.symbol_rate_mbaud:
        return (
            f"{opening}, the downlink carries {spread(path.rate_mbps, 1)} Mbit/s at "
            f"{link.frequency_ghz:g} GHz{up and f', and the margin is {up}'}."
        )
    return (
        f"{opening}, the margin is {spread(down['margin'].values, 1)} dB down at "
        f"{link.modes.rate_mbps[0]:g} Mbit/s{up and f' and {up}'}."
    )


def _flux_dbw_m2(path: _Path, p: LinkParameters) -> Floats:
    """Return the downlink's power flux density.

    A fixed rate is taken to have one symbol for each bit, as QPSK 1/2 has.
    """
    link, down = path.budgets[0]
    share = p.pfd_bandwidth_khz / 1000 / (link.symbol_rate_mbaud or link.modes.rate_mbps[0])
    return flux_density_dbw_m2(down["eirp"].values, path.where.range_km, share)


def _rate_columns(path: _Path, p: LinkParameters) -> list[table.Column]:
    """Return columns of the data rate, any adaptive modulation and code, and the flux density."""
    link, down = path.budgets[0]
    columns = [table.numbers("rate_mbps", "Rate", path.rate_mbps, "Mbit/s", 4)]
    if link.symbol_rate_mbaud:
        mode = link.modes.at(down["cn0"].values) + 1
        columns.append(
            table.categories("modcod", "Modulation and code", mode, ["None", *link.modes.names])
        )
    return [
        *columns,
        table.numbers("pfd_dbw_m2", "Flux density", _flux_dbw_m2(path, p), "dBW/m²", 2),
    ]


def _flux(fine: _Path, p: LinkParameters) -> Iterator[Insight]:
    """Yield an insight on the flux density at the ground, if a limit was given for it."""
    flux, limit = _flux_dbw_m2(fine, p), p.pfd_limit_dbw_m2
    if limit is None:
        return
    spread = (
        "" if fine.budgets[0][0].symbol_rate_mbaud else " The symbol rate is taken as the bit rate."
    )
    text = (
        f"In free space it reaches {figure(flux.max(), 1)} dBW/m² in {p.pfd_bandwidth_khz:,g} kHz, "
        f"at {fine.where.elevation_deg[flux.argmax()]:.0f}°, against your limit of "
        f"{limit:g}.{spread}"
    )
    over_db = flux.max() - limit
    title = (
        f"Flux density is {figure(abs(over_db), 1)} dB {'over' if over_db > 0 else 'under'} "
        "the limit"
    )
    yield Insight(title=title, text=text, tone="caution" if over_db > 0 else "good")


async def _at_each_site(
    study: Study, where: Situation, design: LinkDesign, p: LinkParameters, progress: Progress
) -> tuple[list[table.Table], list[LinkDesign]]:
    """Return the tables and designs of this band's link at each gateway that describes it."""
    assert where.altitude_km
    frequency_ghz = design.downlink.frequency_ghz
    band = band_at(frequency_ghz)
    designs = [(where.site, band, design)]
    others = [gateway for gateway in labelled(study, study.gateways) if gateway.id != where.site.id]
    tuned = {r: Pairing(r, None, None, where.site, r.band).frequency_ghz for r in where.radios}
    radios = tuple(radio for radio, ghz in tuned.items() if band_at(ghz or frequency_ghz) == band)
    for site in [] if p.place else others[: _MOST_SITES - 1]:
        looks = overhead_range_km(site, where.altitude_km, _COMPARED_DEG), _COMPARED_DEG
        with suppress(UndescribedLinkError):
            pairing = best_pairing(radios, site, p.overrides, looks)
            own = pairing and pairing.design(p.overrides)
            if own and band_at(own.downlink.frequency_ghz) == band:
                designs.append((site, band, own))
        await progress.advance(len(designs) / _MOST_SITES)
    return [*site_tables(designs, where.altitude_km)], [own for _, _, own in designs]


def _closure(path: _Path, fine: _Path) -> Iterator[Insight]:
    """Yield an insight for each direction on whether the link closes, and by how much."""
    for direction, (link, lines) in enumerate(path.budgets):
        least_db = spare_db(link, lines["cn0"].values).min()
        rate = f"{float(f'{link.modes.rate_mbps[0] * 10 ** (least_db / 10):.3g}'):,g} Mbit/s"
        is_fixed, closing = not link.symbol_rate_mbaud, fine.closing_deg(direction)
        if least_db >= 0:
            text = (
                f"It keeps {link.required_margin_db:g} dB throughout{f', up to {rate}' * is_fixed}."
            )
            yield Insight(title=f"{link.name} closes", text=text, tone="good")
            continue
        title = f"{link.name} does not close " + (
            "in this pass" if path.where.tracked else "at any elevation"
        )
        if closing:
            is_open = closing[1] >= fine.where.elevation_deg.max() - 0.05
            title = f"{link.name} closes from {closing[0]:.0f}° " + (
                "up" if is_open else f"to {closing[1]:.0f}°"
            )
        text = (
            f"At worst it is {figure(-least_db, 1)} dB "
            f"short{f', and would carry {rate}' * is_fixed}."
        )
        yield Insight(title=title, text=text, tone="caution")


def _weather(design: LinkDesign) -> Iterator[Insight]:
    """Yield the insights on what the weather's losses mean, and on a missing uplink."""
    if design.origin_of("availability_percent"):
        text = (
            f"These losses are exceeded for {design.sky.rain.exceeded_percent:.3g}% of an average "
            "year at each elevation. That is a statistic, not a forecast. The atmospheric loss is "
            "gas + √((rain + cloud)² + scintillation²)."
        )
        yield Insight(title="Weather", text=text)
    if not design.uplink:
        text = "It needs the satellite's uplink frequency, rate and G/T, and the gateway's EIRP."
        yield Insight(title="No uplink is described", text=text)


LINK_BUDGET = Analysis(
    name="link_budget",
    title="Link budget",
    description=(
        "Itemise the downlink and the uplink, along a pass or at chosen elevations, with the "
        "scene's radios and ITU-R P.618's atmosphere. Gives C/N0, margin, rate and availability."
    ),
    synonyms=(
        "link budget, link margin, margin, link close, EbN0, CN0, SNR, path loss, RF budget, "
        "link, signal strength, close link, RF, EIRP, flux density, PFD, link availability, "
        "atmospheric attenuation, scintillation"
    ),
    examples=("Does the link close at 8.2 GHz?",),
    parameters=LinkParameters,
    run=_link_budget,
    corrections=(
        HORIZON_STEPS,
        "The elevation from which a link closes is solved for.",
        STATED_LINKS,
        TRUE_RISE,
        OWN_GATEWAYS,
        DRAGLESS_STATES,
    ),
)
