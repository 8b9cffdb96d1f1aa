"""`link_budget`: up and down, at chosen elevations or along a pass."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from subpoint.analysis.corrections import HORIZON_STEPS
from subpoint.analysis.declaration import Analysis, Runtime
from subpoint.analysis.link import remarks
from subpoint.analysis.link.budget_tables import (
    Budgets,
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
from subpoint.radio.link import doppler_khz, flux_density_dbw_m2
from subpoint.results import table
from subpoint.results.findings import Figure, Findings, Insight
from subpoint.scene.links import Pairing, design_from_arguments

_MOST_SITES = 100
_COMPARED_DEG = np.array([10, 15, 20, 30, 50.0])


@dataclass(frozen=True)
class _Path:
    """A link's budgets at each sample of a situation."""

    where: Situation
    budgets: Budgets
    rate_mbps: Floats

    @classmethod
    def of(cls, where: Situation, design: LinkDesign, with_what_ifs: bool) -> "_Path":
        share, fade_db = np.ones(len(where.range_km)), np.zeros(len(where.range_km))
        if where.tracked and with_what_ifs:
            share, fade_db = where.tracked.what_ifs(design)
        looks = design.sky, where.range_km, where.elevation_deg
        down, up = design.downlink.budget(*looks, fade_db), design.uplink.budget(*looks)
        modes = design.downlink.modes
        rate_mbps = np.append(modes.rate_mbps, 0)[modes.at(down["cn0"].values)] * share
        return cls(where, [(design.downlink, down), (design.uplink, up)], rate_mbps)

    def closing_deg(self, direction: int) -> tuple[float, float] | None:
        link, lines = self.budgets[direction]
        return closing_range_deg(self.where.elevation_deg, spare_db(link, lines["cn0"].values))


def _design(where: Situation, p: LinkParameters) -> tuple[LinkDesign, list[str]]:
    """With warnings for what a plan would do otherwise."""
    site, given = where.site, p.overrides
    if not p.reads_the_scene:
        return design_from_arguments(given, site), []
    if p.antenna and p.antenna > site.antennas:
        raise InputError(
            f"antenna: {shortened(site.name)} has {counted(site.antennas, 'antenna')}."
        )
    looks = where.range_km, where.elevation_deg
    if pairing := best_pairing(where.radios, site, given, looks, p.antenna):
        fixed = (
            f"Plans take this link at a fixed {pairing.fixed_mbps:,g} Mbit/s through every pass, "
            "whatever this budget finds, until the satellite's radio is described."
        )
        is_scenes = pairing.radio or pairing.band or "frequency_ghz" not in given
        return pairing.design(given), [fixed] if is_scenes and not pairing.has_budget else []
    bare = site.model_copy(update={"bands": (), "dishes": ()})
    pairing = best_pairing(where.radios, bare, given, looks) or Pairing(
        None, None, None, bare, "any"
    )
    return pairing.design(given), [
        f"{shortened(site.name)} has no such band, so no plan books this link. An example antenna "
        "stands in."
    ]


async def _link_budget(study: Study, p: LinkParameters, runtime: Runtime) -> Findings:
    remarks.refuse_rain_out_of_range(p.overrides)
    where = await situation_of(study, p, runtime.progress.part(0, 0.6))
    design, warnings = _design(where, p)
    path, fine = (_Path.of(each, design, p.reads_the_scene) for each in (where, where.finely()))
    (link, down), (_, up) = path.budgets
    quality_db = down["cn0" if link.symbol_rate_mbaud else "margin"].values.round(4)
    worst, best = int(quality_db.argmin()), int(quality_db.argmax())
    cases = dict(zip(("worst", "best"), dict.fromkeys((worst, best)), strict=False))
    closing = fine.closing_deg(0)
    shift_khz = np.abs(doppler_khz(where.range_rate_km_s, link.frequency_ghz)).max()
    doppler = Figure.of("max_doppler_khz", "Greatest Doppler", np.nan_to_num(shift_khz), "kHz", 1)
    figures = [
        Figure.of("margin_db", "Least margin, down", down["margin"].values.min(), "dB", 2),
        Figure.of("up_margin_db", "Least margin, up", up["margin"].values.min(), "dB", 2),
        Figure.of("cn0_dbhz", "Least C/N0, down", down["cn0"].values[worst], "dB-Hz", 2),
        Figure.of("ebn0_db", "Least Eb/N0, down", down["ebn0"].values.min(), "dB", 2),
        Figure.of("path_loss_db", "Path loss there", down["path"].values[worst], "dB", 2),
        Figure.of("rain_loss_db", "Rain loss there", down["rain"].values[worst], "dB", 2),
        *([] if p.range_km else [doppler]),
        Figure.of("closes_from_deg", "Closes from", closing[0] if closing else None, "°", 1),
    ]
    insights, designs = [*_closure(path, fine)], [(where.site.name, design)]
    more: list[table.Column] = []
    further: list[table.Table] = []
    if p.reads_the_scene:
        nominal = int(np.argsort(quality_db, kind="stable")[len(quality_db) // 2])
        cases = {"worst": worst, "nominal": nominal, "best": best}
        more, further = _rate_columns(path, p), [atmosphere_table(where, down)]
        figures.append(
            Figure.of("atmosphere_db", "Atmosphere there", down["air"].values[worst], "dB", 2)
        )
        peak_dbw_m2 = float(_flux_dbw_m2(fine if where.tracked else path, p).max())
        figures.append(Figure.of("pfd_dbw_m2", "Greatest flux density", peak_dbw_m2, "dBW/m²", 1))
        insights += _flux(fine, p)
        if where.altitude_km:
            tables, others = await _at_each_site(
                study, where, design, p, runtime.progress.part(0.6, 1)
            )
            further, designs = further + tables, designs + others
        further.append(remarks.inputs_table(design))
        if where.elevation_deg.min() < LOWEST_ELEVATION_DEG - 0.05 and link.frequency_ghz >= 1:
            warnings.append(
                f"The ITU's methods hold from {LOWEST_ELEVATION_DEG}° up. Below that, gas "
                "and cloud "
                "follow a curved path and scintillation is held, so deep fades are left out."
            )
    series = series_table(where, path.budgets, more)
    charts = [*path_charts(where, path.budgets, series, p.pfd_limit_dbw_m2)]
    charts += [
        margins_chart(t, bool(link.symbol_rate_mbaud)) for t in further if t.name == "margins"
    ]
    if where.tracked:
        charts.append(where.tracked.sky_plot())
        warnings += where.tracked.study.failure_warnings()
    return Findings(
        headline=_headline(path, design, p),
        figures=figures,
        tables=[item_table(where, path.budgets, cases), series, *further],
        charts=charts,
        insights=[*insights, *_weather(design, p), remarks.origins([design])],
        warnings=[*remarks.design_warnings(designs), *warnings],
    )


def _headline(path: _Path, design: LinkDesign, p: LinkParameters) -> str:
    def spread(values: Floats, decimals: int) -> str:
        return " to ".join(dict.fromkeys(figure(f(values), decimals) for f in (np.min, np.max)))

    (link, down), (uplink, up) = path.budgets
    weather = f"at {design.availability_percent:g}% availability"
    if not p.reads_the_scene:
        weather = f"with rain {weather}" if p.rain_rate_mm_h else "with a clear sky"
    up_text = f"{spread(up['margin'].values, 1)} dB up at {uplink.rate_mbps:g} Mbit/s"
    if p.reads_the_scene and any(name.startswith("up_") for name in design.from_("example")):
        up_text += ", with example values in the uplink"
    if link.symbol_rate_mbaud:
        return (
            f"For {path.where.title}, {weather}, the downlink carries {spread(path.rate_mbps, 1)} "
            f"Mbit/s at {link.frequency_ghz:g} GHz, and the margin is {up_text}."
        )
    return (
        f"For {path.where.title}, {weather}, the margin is {spread(down['margin'].values, 1)} dB "
        f"down at {link.modes.rate_mbps[0]:g} Mbit/s and {up_text}."
    )


def _flux_dbw_m2(path: _Path, p: LinkParameters) -> Floats:
    """A fixed rate is taken to have one symbol for each bit, as QPSK 1/2 has."""
    link, down = path.budgets[0]
    share = p.pfd_bandwidth_khz / 1000 / (link.symbol_rate_mbaud or link.modes.rate_mbps[0])
    return flux_density_dbw_m2(down["eirp"].values, path.where.range_km, share)


def _rate_columns(path: _Path, p: LinkParameters) -> list[table.Column]:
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
    flux, limit = _flux_dbw_m2(fine, p), p.pfd_limit_dbw_m2
    if limit is None:
        return
    spread = (
        "" if fine.budgets[0][0].symbol_rate_mbaud else " The symbol rate is taken as the bit rate."
    )
    text = (
        f"In free space it reaches {figure(flux.max(), 1)} dBW/m² in "
        f"{p.pfd_bandwidth_khz:,g} kHz, at "
        f"{fine.where.elevation_deg[flux.argmax()]:.0f}°, against your limit of {limit:g}.{spread}"
    )
    over_db = flux.max() - limit
    title = (
        f"Flux density is {figure(abs(over_db), 1)} dB {'over' if over_db > 0 else 'under'} "
        "the limit"
    )
    yield Insight(title=title, text=text, tone="caution" if over_db > 0 else "good")


async def _at_each_site(
    study: Study, where: Situation, design: LinkDesign, p: LinkParameters, progress: Progress
) -> tuple[list[table.Table], list[tuple[str, LinkDesign]]]:
    """The same band at the other gateways."""
    assert where.altitude_km
    frequency_ghz = design.downlink.frequency_ghz
    band = band_at(frequency_ghz)
    designs = [(where.site, band, design)]
    others = [each for each in labelled(study, study.gateways) if each.id != where.site.id]
    radios = tuple(
        r
        for r in where.radios
        if band_at(Pairing(r, None, None, where.site, r.band).frequency_ghz or frequency_ghz)
        == band
    )
    for site in [] if p.place else others[: _MOST_SITES - 1]:
        looks = overhead_range_km(site, where.altitude_km, _COMPARED_DEG), _COMPARED_DEG
        pairing = best_pairing(radios, site, p.overrides, looks)
        if pairing and band_at((own := pairing.design(p.overrides)).downlink.frequency_ghz) == band:
            designs.append((site, band, own))
        await progress.advance(len(designs) / _MOST_SITES)
    return [*site_tables(designs, where.altitude_km)], [
        (site.name, own) for site, _, own in designs
    ]


def _closure(path: _Path, fine: _Path) -> Iterator[Insight]:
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


def _weather(design: LinkDesign, p: LinkParameters) -> Iterator[Insight]:
    if p.reads_the_scene or p.rain_rate_mm_h:
        text = (
            f"These losses are exceeded for {100 - design.availability_percent:.3g}% of an "
            "average year at each elevation. That is a statistic, not a forecast."
        )
        total = " The atmospheric loss is gas + √((rain + cloud)² + scintillation²)."
        yield Insight(title="Weather", text=text + total * p.reads_the_scene)
    if not p.reads_the_scene:
        yield Insight(
            title="From this call alone",
            text="It gives an atmospheric loss, so the scene's hardware, climates and fades "
            "are not "
            "used, and there is no cloud or scintillation. Any power or gain that it leaves out "
            "is that of a small satellite and a 5 m dish.",
        )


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
    corrections=(HORIZON_STEPS, "The elevation from which a link closes is solved for."),
)
