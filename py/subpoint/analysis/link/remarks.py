"""What a card says of the links behind it: where their numbers came from, and their limits."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.wording import counted, listed
from subpoint.radio.atmosphere import HIGHEST_CLOUD_GHZ, HIGHEST_GAS_GHZ
from subpoint.radio.climate import CLIMATE_FIELDS
from subpoint.radio.design import LinkDesign, Origin
from subpoint.radio.hardware import SETTINGS
from subpoint.radio.rain import HIGHEST_GHZ, LOWEST_GHZ
from subpoint.results import table
from subpoint.results.findings import Insight
from subpoint.scene.links import BandLink
from subpoint.scene.scene import Scene

ORIGINS: dict[Origin, str] = {
    "given": "Given in this call",
    "satellite": "The satellite's radio",
    "gateway": "The gateway",
    "example": "The example that you picked",
    "usual": "Conventional value",
}
_POINTING_WORDS = {"steered": "steered at the site", "nadir": "fixed to nadir"}


def setting_text(name: str, value: Any) -> str:
    """Write a link setting's label, value and unit for use in the middle of a sentence."""
    label, unit, _ = SETTINGS[name]
    label = label if label[1].isupper() or "/" in label[:2] else label[0].lower() + label[1:]
    if isinstance(value, tuple | list):
        return f"{label} at {counted(len(value), 'angle')}"
    shown = value.upper() if value in ("rhcp", "lhcp") else _POINTING_WORDS.get(value, value)
    return (
        f"{label} {shown if isinstance(shown, str) else f'{shown:,.6g}'} {unit or ''}".rstrip()
        .replace(" %", "%")
        .replace(" °", "°")
    )


def refuse_rain_out_of_range(given: Mapping[str, Any]) -> None:
    """Raise `InputError` if a rain rate comes with a frequency above the ITU method's range."""
    if given.get("rain_rate_mm_h") and given.get("frequency_ghz", 0) > HIGHEST_GHZ:
        raise InputError(
            f"The ITU's rain method holds up to {HIGHEST_GHZ} GHz. At {given['frequency_ghz']:g} "
            "GHz, leave the rain rate out and put an allowance in other_loss_db."
        )


def inputs_table(design: LinkDesign) -> table.Table:
    """Tabulate the link's settings and where each came from. A gain pattern shows as its peak."""
    names, values, origins = zip(*(i for i in design.inputs if i[0] != "tx_pointing"), strict=True)
    peaks = [max(gain for _, gain in v) if isinstance(v, tuple) else v for v in values]
    columns = [
        table.texts("item", "Item", [SETTINGS[name][0] for name in names]),
        table.numbers("value", "Value", peaks, "", 4),
        table.texts("unit", "Unit", [SETTINGS[name][1] or "" for name in names]),
        table.texts("source", "From", [ORIGINS[origin] for origin in origins]),
    ]
    return table.Table("inputs", "Settings and sources", columns)


def link_insights(designs: Sequence[LinkDesign]) -> Iterator[Insight]:
    """Say where the numbers come from, and what the satellite's antenna is taken to do."""
    if designs:
        yield _origins(designs)
    if pointings := dict.fromkeys(filter(None, map(_pointing_text, designs))):
        yield Insight(title="The satellite's antenna", text=" ".join(pointings))


def _pointing_text(design: LinkDesign) -> str:
    """Say how the satellite's antenna is taken to point, or return "" if nothing is stated."""
    link = design.downlink
    if link.tx_gain_pattern and design.origin_of("tx_gain_pattern"):
        return "Its gain follows the stated pattern off nadir."
    if link.tx_gain_pattern:
        return (
            f"It is fixed to nadir, with the cosⁿ beam of a peak gain of {link.tx_gain_dbi:g} dBi. "
            "Give its measured pattern for a closer figure."
        )
    if link.eirp_dbw is not None:
        return f"The EIRP of {link.eirp_dbw:g} dBW is held towards the site at every elevation."
    if design.origin_of("tx_pointing"):
        return f"It is steered, so its gain of {link.tx_gain_dbi:g} dBi is held towards the site."
    return ""


def weather_text(scene: Scene, links: Iterable[BandLink]) -> str:
    """Return the skies that these links' budgets are for, or "" if none has a budget."""
    sites: dict[str, dict[str, None]] = {}
    for link in links:
        if link.design:
            sites.setdefault(link.design.weather, {})[scene.gateway_labels[link.gateway]] = None
    if len(sites) < 2:
        return "".join(sites)
    *rare, usual = sorted(sites, key=lambda text: len(sites[text]))
    return ", ".join(f"{text} at {listed([*sites[text]], 3)}" for text in rare) + (
        f" and otherwise {usual}"
    )


def _origins(designs: Sequence[LinkDesign]) -> Insight:
    """Say where the downlinks' numbers come from. A setting that varies is named with no value."""
    found: dict[Origin, dict[str, set[Any]]] = {origin: {} for origin in ORIGINS}
    for design in designs:
        for name, value, origin in design.inputs:
            if not (name.startswith("up_") or (name in CLIMATE_FIELDS and origin != "given")):
                found[origin].setdefault(name, set()).add(value)
    sentences = []
    for origin, own in found.items():
        texts = [
            setting_text(name, *values) if len(values) == 1 else f"{SETTINGS[name][0]} (several)"
            for name, values in own.items()
        ]
        if texts:
            sentences.append(f"{ORIGINS[origin]}: {', '.join(texts)}.")
    if any(design.is_clear_sky for design in designs):
        sentences.append(
            "Without a climate the sky is clear, and no availability is claimed. Fill the "
            "gateways' climates to allow for weather."
        )
    return Insight(title="Where the numbers come from", text=" ".join(sentences))


def design_warnings(designs: Iterable[LinkDesign]) -> list[str]:
    """Return the limits of the ITU's methods that these links go beyond."""
    mapped = (design for design in designs if design.sky.zenith_db is None)
    return list(dict.fromkeys(text for design in mapped for text in _limits(design)))


def _limits(design: LinkDesign) -> Iterator[str]:
    """Yield a warning wherever a link lies outside the range of the ITU's methods."""
    for link in design.links:
        f_ghz = link.frequency_ghz
        ranges = {"rain": HIGHEST_GHZ, "scintillation": HIGHEST_GHZ}
        ranges |= {"cloud": HIGHEST_CLOUD_GHZ, "gas": HIGHEST_GAS_GHZ}
        if beyond := [name for name, highest_ghz in ranges.items() if f_ghz > highest_ghz]:
            yield (
                f"{f_ghz:g} GHz is outside the range of the ITU's methods for {listed(beyond)}. "
                "Those losses are left out, so the margin is too high."
            )
    if design.downlink.frequency_ghz < LOWEST_GHZ:
        yield (
            f"The ITU's atmosphere is outside its range below {LOWEST_GHZ} GHz, and is taken as "
            "none. The ionosphere is not modelled: allow for it in the other loss."
        )
    elif design.has_climate and design.sky.rain.exceeded_percent > 1:
        yield (
            "Gas and cloud are those of 99% availability, so at a lower one the loss is too high: "
            "by up to 5 dB at Ka band and low elevation."
        )


def budget_warnings(links: Iterable[BandLink]) -> list[str]:
    return design_warnings(link.design for link in links if link.design)
