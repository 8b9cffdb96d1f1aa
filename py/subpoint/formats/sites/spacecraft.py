"""A table of payloads and power systems, with a row for each satellite or constellation."""

from collections.abc import Mapping
from typing import NamedTuple

from subpoint.formats.remarks import Remarks
from subpoint.formats.tables.delimited import Sheet, fields_named, find_sheet
from subpoint.formats.tables.fields import NamedColumns
from subpoint.formats.tables.headings import stated_cells, with_units
from subpoint.formats.text import label

_MOST_ROWS = 1000
_SETTINGS = {
    "max_off_nadir_deg": (
        "°",
        "maxoffnadir offnadir maximumoffnadir offnadirangle maxoffnadirangle",
    ),
    "slew_deg_s": ("°/s", "slew slewrate maxslewrate"),
    "slew_deg_s2": ("°/s²", "slew slewacceleration slewaccel maxslewacceleration"),
    "settle_s": ("s", "settle settling settletime settlingtime"),
    "min_sun_deg": ("°", "minsun minsunelevation minimumsunelevation"),
    "swath_km": ("km", "swath swathwidth"),
    "data_rate_mbps": ("Mbit/s", "datarate payloaddatarate imagedatarate"),
    "duration_s": ("s", "duration imageduration"),
    "storage_gb": ("GB", "storage recorder"),
    "battery_wh": ("Wh", "battery batterycapacity"),
    "initial_wh": ("Wh", "initial initialcharge"),
    "max_discharge_percent": ("%", "maxdischarge maxdod dod depthofdischarge maxdepthofdischarge"),
    "solar_w": ("W", "solar solarpower solararray array arraypower"),
    "idle_w": ("W", "idle idlepower idleload"),
    "imaging_w": ("W", "imaging imagingpower imagingload"),
    "slew_w": ("W", "slew slewpower slewload slewing"),
    "transmit_w": ("W", "transmit transmitload transmitting"),
    "ageing_percent_per_year": ("%", "ageing aging"),
    "age_years": ("years", "age"),
    "charge_efficiency_percent": ("%", "chargeefficiency"),
    "discharge_efficiency_percent": ("%", "dischargeefficiency"),
}
_COLUMNS = NamedColumns(
    {
        "satellite": (
            "satellite satellites constellation spacecraft",
            "norad noradid satelliteid",
            "name",
        ),
        "sensor": ("sensor sensortype instrument payload",),
        **{field: (spellings,) for field, (_, spellings) in _SETTINGS.items()},
    },
    {field: unit for field, (unit, _) in _SETTINGS.items()},
)
# A table of radios or of targets may have these too.
_INDECISIVE = {"data_rate_mbps", "duration_s", "age_years", "transmit_w", "min_sun_deg"}


class SpacecraftRow(NamedTuple):
    line: int
    satellite: str
    settings: dict[str, object]


def spacecraft_sheet(text: str) -> Sheet | None:
    """Return the table in a text that has passed `tidied`, or None if it has none."""
    sheet = find_sheet(text, _COLUMNS.ranks)
    fields = fields_named(sheet, _COLUMNS.ranks)
    return sheet if "satellite" in fields and fields & _SETTINGS.keys() - _INDECISIVE else None


def read_spacecraft(
    sheet: Sheet, chosen: Mapping[str, str] | None, remarks: Remarks
) -> list[SpacecraftRow]:
    """Read each row's satellite and its payload and power settings. Bad rows go to `remarks`."""
    sheet = with_units(sheet, _COLUMNS.ranks, _COLUMNS.units)
    columns = sheet.columns(_COLUMNS.ranks, _COLUMNS.fields, ("satellite",), chosen)
    remarks.leave_unread(sheet.others(columns.values()))
    lines, rows = sheet.all_rows(remarks, _MOST_ROWS, "payloads", "Name constellations."), []
    stated, mark = stated_cells(sheet, lines, columns, _SETTINGS)
    for line, given in stated:
        with remarks.rejecting(line):
            settings: dict[str, object] = {
                field: _COLUMNS.amount(field, cell, sheet.headers[columns[field]], mark)
                if field in _SETTINGS
                else label(cell)
                for field, cell in given.items()
            }
            rows.append(SpacecraftRow(line, str(settings.pop("satellite", "")), settings))
    return rows
