"""The settings of radios, antennas and climates, from a table's headers and cells."""

import re
from functools import lru_cache

from subpoint.core.errors import InputError
from subpoint.core.quantities import DecimalMark, read_quantity
from subpoint.core.units import FRACTION
from subpoint.core.values import validated
from subpoint.core.wording import shortened
from subpoint.formats.remarks import RecordError
from subpoint.formats.tables.delimited import Ranks
from subpoint.formats.tables.headings import column_unit, headings
from subpoint.formats.text import plain
from subpoint.radio.climate import Climate
from subpoint.radio.hardware import SETTINGS, Dish, Transceiver

# Beside each setting's own name and label, without spaces or units.
_SPELLINGS = {
    "frequency_ghz": "freq downlinkfrequency centrefrequency centerfrequency frequencydownlink",
    "up_frequency_ghz": "frequencyuplink",
    "rate_mbps": "datarate bitrate downlinkrate ratedownlink dataratedownlink",
    "up_rate_mbps": "rateuplink uplinkdatarate datarateuplink",
    "power_dbw": "txpower transmitpower transmitterpower",
    "tx_gain_dbi": "gain antennagain",
    "tx_pointing": "pointing antennapointing steering",
    "polarisation": "polarization pol",
    "dish_m": "diameter dishdiameter dishsize antennadiameter antennasize",
    "g_over_t_db": "figureofmerit",
    "noise_temperature_k": "tsys systemtemperature systemnoisetemperature",
    "required_margin_db": "margin",
    "rain_rate_mm_h": "r001 r0001",
    "vapour_density_g_m3": "vapordensity watervapourdensity watervapordensity",
    "total_vapour_kg_m2": "totalvapor totalwatervapour totalwatervapor",
    "wet_refractivity_n": "nwet",
    "temperature_k": "meantemperature surfacetemperature",
}
_POINTINGS = {"steered": r"^(steer|track|gimbal)", "nadir": r"nadir|fixed|^unsteered"}
_POLARISATIONS = {"r": "rhcp", "l": "lhcp", "h": "horizontal", "v": "vertical"}

MEASURED_SETTINGS = {name: unit for name, (_, unit, _) in SETTINGS.items() if unit}
MEASURED_SETTINGS["efficiency"] = FRACTION


def _unit(name: str) -> str:
    return SETTINGS[name][1] or FRACTION


@lru_cache(maxsize=1)
def _by_spelling() -> dict[str, str]:
    """Return each setting's name by every spelling that a header may give it."""
    found: dict[str, str] = {}
    for name, (label, _, _) in SETTINGS.items():
        bare = next((e for e in headings(name) if e.units and e.fits(_unit(name))), None)
        own = (bare or headings(name)[0]).name, headings(label)[0].name
        for spelling in (*own, *_SPELLINGS.get(name, "").split()):
            found.setdefault(spelling, name)
    return found


def setting_ranks(header: str) -> Ranks:
    """Return the setting that a header names. One in a wrong or unknown unit is less sure."""
    named = [
        (name, heading)
        for heading in headings(header)
        if (name := _by_spelling().get(heading.name))
    ]
    if fitting := [name for name, heading in named if heading.fits(_unit(name))]:
        return {fitting[0]: 0}
    return {named[0][0]: 1} if named else {}


def setting_from(name: str, cell: str, header: str, mark: DecimalMark) -> object:
    """Return a cell's value in the setting's unit, from the cell's own unit or the header's."""
    text, label = plain(cell).strip(), SETTINGS[name][0]
    if name == "polarisation":
        if not re.fullmatch(r"(?i)[rl]h?cp|(right|left).*|h(or.*)?|v(ert.*)?", text):
            raise RecordError(f"{label} “{shortened(text, 30)}” is not RHCP, LHCP, H or V.")
        return _POLARISATIONS[text[0].lower()]
    if name == "tx_pointing":
        found = [key for key, words in _POINTINGS.items() if re.search(words, text, re.IGNORECASE)]
        if len(found) != 1:
            raise RecordError(f"{label} “{shortened(text, 30)}” is not steered or nadir.")
        return found[0]
    if name == "tx_gain_pattern":
        return _pattern(text, label)
    if name not in MEASURED_SETTINGS:
        return text.lower()
    unit = column_unit(
        header, _unit(name), lambda heading: _by_spelling().get(heading.name) == name
    )
    return read_quantity(
        cell, _unit(name), label, unit=unit, mark=mark, allows=lambda value: _allows(name, value)
    )


def _allows(name: str, value: float) -> bool:
    """Tell whether a value lies within the bounds of the setting of this name."""
    try:
        for model in (Transceiver, Dish, Climate):
            if name in model.model_fields:
                validated(model, {name: value})
    except InputError:
        return False
    return True


def _pattern(text: str, label: str) -> list[list[float]]:
    """Read an antenna's gain pattern, written as `0:-2; 60:6`, in degrees and dBi."""
    pairs = [
        pair.split(":") for pair in re.split(r"[;|]|,\s+|\s+(?=[\d.]+\s*:)", text) if pair.strip()
    ]
    if any(len(pair) != 2 for pair in pairs):
        raise RecordError(f"{label} “{shortened(text, 30)}” is not like 0:-2; 60:6.")
    return [
        [
            read_quantity(part, unit, label, allows=lambda value: abs(value) <= 300)
            for part, unit in zip(pair, ("°", "dBi"), strict=True)
        ]
        for pair in pairs
    ]
