"""A table of hardware, with a row for each band of a satellite or of a gateway's antenna."""

from collections.abc import Mapping
from dataclasses import dataclass

from subpoint.core.limits import GATEWAYS
from subpoint.formats.remarks import RecordError, Remarks
from subpoint.formats.sites.bands import usual_band
from subpoint.formats.sites.settings_cells import MEASURED_SETTINGS, setting_from, setting_ranks
from subpoint.formats.tables.delimited import Ranks, Sheet, fields_named, find_sheet, header_words
from subpoint.formats.tables.headings import stated_cells, with_units
from subpoint.formats.text import label, number
from subpoint.radio.hardware import Dish, Transceiver

_MOST_ROWS = 4 * GATEWAYS
_SUBJECTS = {
    "satellite": "satellite satellites constellation spacecraft norad noradid satelliteid",
    "gateway": "gateway station groundstation site",
    "antenna": "antenna antennanumber antennano",
    "band": "band",
}
_SETTINGS = tuple({**Transceiver.model_fields, **Dish.model_fields})


@dataclass(frozen=True)
class HardwareRow:
    line: int
    satellite: str
    gateway: str
    antenna: int | None
    band: str
    settings: dict[str, object]


def _ranks(header: str) -> Ranks:
    """Rank the subjects and settings of hardware that a header may stand for."""
    key = "".join(header_words(header))
    if subject := next((f for f, words in _SUBJECTS.items() if key in words.split()), None):
        return {subject: 0}
    return {name: rank for name, rank in setting_ranks(header).items() if name in _SETTINGS}


def hardware_sheet(text: str) -> Sheet | None:
    """Return the table of hardware in a text that has passed `tidied`, or None if it has none."""
    sheet = find_sheet(text, _ranks)
    fields = fields_named(sheet, _ranks)
    is_one = "band" in fields and fields & {"satellite", "gateway"} and fields & set(_SETTINGS)
    return sheet if is_one else None


def read_hardware(
    sheet: Sheet, chosen: Mapping[str, str] | None, remarks: Remarks
) -> list[HardwareRow]:
    """Read each row's satellite or gateway, band and settings. Bad rows go to `remarks`.

    `chosen` holds the user's own choice of columns, if any.
    """
    sheet = with_units(sheet, _ranks, MEASURED_SETTINGS)
    columns = sheet.columns(_ranks, (*_SUBJECTS, *_SETTINGS), ("band",), chosen)
    remarks.leave_unread(sheet.others(columns.values()))
    lines, rows = sheet.all_rows(remarks, _MOST_ROWS, "hardware"), []
    stated, mark = stated_cells(sheet, lines, columns, MEASURED_SETTINGS)
    for line, given in stated:
        satellite, gateway, antenna, band = (label(given.pop(field, "")) for field in _SUBJECTS)
        with remarks.rejecting(line):
            if bool(satellite) == bool(gateway):
                raise RecordError("It must name a satellite or a gateway, and not both.")
            which = None if antenna.lower() in ("", "all") else number(antenna, "The antenna")
            if which is not None and (which < 1 or which % 1):
                raise RecordError("Antennas are numbered from 1.")
            settings = {
                name: setting_from(name, cell, sheet.headers[columns[name]], mark)
                for name, cell in given.items()
            }
            nth = int(which) if which else None
            rows.append(HardwareRow(line, satellite, gateway, nth, usual_band(band), settings))
    return rows
