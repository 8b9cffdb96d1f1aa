"""One gateway, from the text of its fields."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.quantities import DecimalMark, decimal_mark_of, read_quantity, split_amount
from subpoint.core.values import validated
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites.bands import USUAL_BANDS, read_link
from subpoint.formats.sites.coordinates import SwappedError, angle_deg, coordinate_deg, height_m
from subpoint.formats.sites.gateway_headers import AVOIDANCE, TERMS, unit_in
from subpoint.formats.sites.horizon import in_range, points_of
from subpoint.formats.sites.settings_cells import setting_from
from subpoint.formats.sites.term_cells import term_from
from subpoint.formats.tables.delimited import header_words
from subpoint.formats.text import has_value, label
from subpoint.radio.climate import CLIMATE_FIELDS, Climate
from subpoint.radio.hardware import stated
from subpoint.scene.billing import with_terms
from subpoint.scene.gateway import Gateway

_OUT_OF_SERVICE = re.compile(
    r"(planned|planning|proposed|future|pending|(under |in )?construction|coming soon|off|disabled"
    r"|inactive|decommissioned|retired|closed)\b"
)
_IN_SERVICE = re.compile(r"operational|operating|active|live|online|on|enabled|in service|open")


def decimal_mark_in(rows: Iterable[Mapping[str, str]], otherwise: DecimalMark) -> DecimalMark:
    """Return the decimal mark of a list's coordinates, or else that of its other numbers."""
    cells = [(field, cell) for row in rows for field, cell in row.items()]
    angles = "".join(cell for field, cell in cells if field in ("lat_deg", "lon_deg"))
    if "," in angles or "." in angles:
        return "comma" if "," in angles else "point"
    return decimal_mark_of((cell for field, cell in cells if field != "name"), otherwise)


def gateway_from(
    cells: Mapping[str, str],
    headers: Mapping[str, str],
    decimal_mark: DecimalMark,
    remarks: Remarks,
) -> Gateway:
    """Return the gateway in one row, whose `cells` and `headers` are keyed by field."""

    def unit(field: str) -> str:
        return unit_in(headers.get(field, ""), field)

    lat_deg, lon_deg = (
        coordinate_deg(cells[field], what, header_words(headers.get(field, "")), unit(field))
        for field, what in (("lat_deg", "Latitude"), ("lon_deg", "Longitude"))
    )
    if 90 < abs(lat_deg) <= 360 and abs(lon_deg) <= 90:
        raise SwappedError(
            f"Latitude and longitude look swapped: the latitude is {lat_deg:g} and the longitude "
            f"{lon_deg:g}."
        )
    if -360 <= lon_deg < -180:
        lon_deg = round(lon_deg + 360, 10)
    values: dict[str, Any] = {
        "name": label(cells.get("name")) or _place_name(lat_deg, lon_deg),
        "lat_deg": lat_deg,
        "lon_deg": lon_deg,
    }
    if provider := label(cells.get("provider")):
        values["provider"] = provider
    given = {field: cell for field, cell in cells.items() if has_value(cell)}
    if "height_m" in given:
        values["height_m"] = height_m(given["height_m"], unit("height_m"), decimal_mark)
    # Makers call both a mask and both a horizon, so the value tells which it is.
    for field in ("horizon", "mask_deg"):
        if field in given and re.search(r"[:\[{]", given[field]):
            profile = _from_json(given[field]) or given[field]
            values.setdefault("horizon", in_range(points_of(profile, unit(field)), remarks))
        elif field in given:
            values["mask_deg"] = angle_deg(given[field], "Mask", unit(field))
    for field, what in zip(AVOIDANCE, ("Sun angle", "Arc angle"), strict=True):
        if field in given:
            values[field] = angle_deg(given[field], what, unit(field))
    if "antennas" in given:
        values["antennas"] = read_quantity(
            given["antennas"], "", "The antenna count", unit=unit("antennas"), mark=decimal_mark
        )
    if "bands" in given:
        values["bands"] = _bands(given["bands"], decimal_mark)
    if status := label(given.get("enabled")).lower():
        if _OUT_OF_SERVICE.match(status):
            values["enabled"] = False
        elif _IN_SERVICE.fullmatch(status):
            values["enabled"] = True
        else:
            text = f"{values['name']} has the status “{shortened(status, 30)}”, and is switched on."
            remarks.warn("sites have such a status", text)
    climate: dict[str, Any] = {}
    for field in [field for field in CLIMATE_FIELDS if field in given]:
        try:
            value = setting_from(field, given[field], headers.get(field, ""), decimal_mark)
            climate |= stated(validated(Climate, {field: value}))
        except InputError as error:
            remarks.warn(
                "climate values were not read", f"{values['name']}: {error} It was not read."
            )
    if climate:
        values["climate"] = Climate(**climate)
    terms = {}
    for field in [term for term in TERMS if term in given]:
        try:
            terms[field] = term_from(field, given[field], headers.get(field, ""), decimal_mark)
        except InputError as error:
            # Words such as "on request" state no term. A number must not give way to a default.
            if split_amount(given[field]):
                raise
            remarks.warn("terms were not read", f"{values['name']}: {error} It was not read.")
    gateway = with_terms(validated(Gateway, values), terms)
    # An import updates only the fields that were set.
    return Gateway.model_construct({*values, *terms}, **dict(gateway))


def _place_name(lat_deg: float, lon_deg: float) -> str:
    return f"{abs(lat_deg):.2f}°{'NS'[lat_deg < 0]} {abs(lon_deg):.2f}°{'EW'[lon_deg < 0]}"


def _from_json(cell: str) -> Any:
    """Return the JSON array or object that a cell holds, or None if it holds neither."""
    try:
        return shallow_json.loads(cell) if cell.startswith(("[", "{")) else None
    except ValueError:
        return None


def _bands(cell: str, mark: DecimalMark) -> list[Any]:
    """Read bands from `S, X`, from `S 2; X 300`, or from a JSON list of such texts or objects."""
    bands = _from_json(cell)
    if not isinstance(bands, list):
        # The comma of `S 0,5` and the stroke of `Mbit/s` part nothing.
        parts = re.split(r"[;|+&]|,(?!\d)|(?<!\d),|(?<![bBtse])/|/(?!s\b|sec)|\band\b", label(cell))
        bands = [part.strip(" '\"[]") for part in parts]
    found = []
    for band in filter(None, bands):
        if not isinstance(band, str):
            found.append(band)
        elif all(word.upper() in map(str.upper, USUAL_BANDS) for word in band.split()):
            found += [{"name": word} for word in band.split()]
        else:
            found.append(_band(label(band), mark))
    return found


def _band(text: str, mark: DecimalMark) -> dict[str, Any]:
    """Read a band and its rate from a text such as `X 300`, and pass over any frequency."""
    # A frequency is no rate, and no radio would match a band of that name.
    name, rate_mbps, minutes = read_link(
        re.sub(r"(?i)\(?[\d.,–-]+ ?[MG]Hz\)?", "", text) or text, mark
    )
    if minutes is not None:
        raise RecordError(f"The band “{shortened(text, 30)}” should have a rate alone, like X 300.")
    return {"name": name, "rate_mbps": rate_mbps}
