"""The tool that imports radios, antennas, payloads and power systems from a table."""

from functools import partial

from subpoint.core.errors import InputError, Offer
from subpoint.core.wording import counted, listed, shortened
from subpoint.formats.kinds import refuse_other_kinds
from subpoint.formats.remarks import Remarks
from subpoint.formats.sites.bands import USUAL_BANDS
from subpoint.formats.sites.hardware import HardwareRow, hardware_sheet, read_hardware
from subpoint.formats.sites.satnogs import is_satnogs, read_transmitters
from subpoint.formats.sites.spacecraft import SpacecraftRow, read_spacecraft, spacecraft_sheet
from subpoint.formats.text import tidied
from subpoint.radio.hardware import SETTINGS, Dish, Transceiver
from subpoint.scene.gateway import Gateway
from subpoint.scene.hardware_edits import with_dish, with_radio
from subpoint.scene.lookup import find_gateways
from subpoint.scene.profile_edits import with_profiles
from subpoint.scene.scene import Scene
from subpoint.scene.spacecraft_edits import with_equipment
from subpoint.tools.builtin.radios import GROUP, band_warnings
from subpoint.tools.builtin.source import (
    TableSource,
    import_outcome,
)
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool


def _settings(row: HardwareRow) -> dict[str, object]:
    """Return a row's settings as a radio or a dish takes them, and refuse any strays."""
    settings = dict(row.settings)
    if row.band not in USUAL_BANDS:
        raise InputError(
            f"The band “{shortened(row.band, 30)}” is not one of {listed(USUAL_BANDS, 12)}."
        )
    # A gateway transmits on the uplink alone, and its gain is for receiving.
    if row.gateway and "eirp_dbw" in settings:
        settings.setdefault("up_eirp_dbw", settings.pop("eirp_dbw"))
    if row.gateway and "tx_gain_dbi" in settings:
        settings.setdefault("rx_gain_dbi", settings.pop("tx_gain_dbi"))
    known = (Dish if row.gateway else Transceiver).model_fields
    if strays := [SETTINGS[name][0] for name in settings if name not in known]:
        raise InputError(
            f"A {'gateway' if row.gateway else 'satellite'} has no such setting: {listed(strays)}."
        )
    return settings


@tool(GROUP, "Import hardware", edits=True, listed_under="link_budget")
async def import_hardware(context: Context, args: TableSource) -> Outcome:
    """Import a table of radios and antennas, or one of payloads and power systems.

    A row is a band of a satellite or a gateway, or else a satellite with the arguments of
    set_payload and set_power. SatNOGS DB's JSON of transmitters is read too.

    Synonyms: import hardware, hardware table, import radio, import transmitter,
        hardware file, import payload, import power, SatNOGS
    Examples: Import a hardware table
    """
    text, remarks, scene = args.content(context), Remarks(), context.scene
    if is_satnogs(tidied(text[:100_000])):
        return _with_transmitters(scene, tidied(text), remarks)
    if not (sheet := hardware_sheet(tidied(text))):
        if sheet := spacecraft_sheet(tidied(text)):
            return await _with_spacecraft(
                context, read_spacecraft(sheet, args.columns, remarks), remarks
            )
        refuse_other_kinds(text, "hardware")
        raise InputError(
            "This is not a table of hardware. It needs a column “satellite” or “gateway”, a column "
            "“band”, and settings such as eirp_dbw or dish_m. One of payloads and power needs "
            "“satellite”, and settings such as max_off_nadir_deg or battery_wh."
        )
    rows, imported = read_hardware(sheet, args.columns, remarks), 0
    gateways: dict[str, Gateway] = {gateway.id: gateway for gateway in scene.gateways}
    lines: dict[object, int] = {}
    for done, row in enumerate(rows):
        await context.progress.advance(done / len(rows))
        with remarks.rejecting(row.line):
            if row.satellite:
                change = partial(with_radio, band=row.band, changes=_settings(row))
                scene = with_profiles(scene, [row.satellite], change)
            else:
                gateways |= {
                    site.id: with_dish(gateways[site.id], row.band, row.antenna, _settings(row))
                    for site in find_gateways(scene, [row.gateway])
                }
            first = lines.setdefault((row.satellite, row.gateway, row.antenna, row.band), row.line)
            if first != row.line:
                remarks.warn("rows repeat others", f"Line {row.line} overrides line {first}.")
            imported += 1
    scene = scene.replace(gateways=list(gateways.values()))
    warnings = band_warnings(context.scene, scene)
    return _imported(scene, imported, remarks, warnings, Offer("List it", "list_hardware"))


def _with_transmitters(scene: Scene, text: str, remarks: Remarks) -> Outcome:
    """Replace the transmitters of each satellite that the text lists."""
    ids = {number for group in scene.constellations for number in group.elements.index_of}
    found, inactive, of_others = read_transmitters(text, ids, remarks)
    counts = ((len(inactive), "are inactive"), (of_others, "belong to no satellite of the scene"))
    skipped = listed([f"{count:,} that {why}" for count, why in counts if count])
    if not (found or inactive) and skipped:
        raise InputError(
            f"No transmitter was imported: the file has {skipped}. Import the satellites' "
            "element sets first."
        )
    if not (found or inactive):
        raise remarks.nothing_read("transmitter")
    owners = {transmitter.satellite_id for transmitter in found} | {*inactive}
    kept = [known for known in scene.transmitters if known.satellite_id not in owners]
    message = (
        f"Imported {counted(len(found), 'transmitter')} of {counted(len(owners), 'satellite')}."
    )
    message += f" Left out {skipped}." if skipped else ""
    scene = scene.replace(transmitters=[*kept, *found])
    return import_outcome(scene, remarks.rejected, message, {"imported": len(found)})


async def _with_spacecraft(
    context: Context, rows: list[SpacecraftRow], remarks: Remarks
) -> Outcome:
    """Give each row's satellites its payload and power settings, and report the import."""
    scene, imported = context.scene, 0
    for done, row in enumerate(rows):
        await context.progress.advance(done / len(rows))
        with remarks.rejecting(row.line):
            equip = partial(with_equipment, settings=row.settings)
            scene, imported = with_profiles(scene, [row.satellite], equip), imported + 1
    return _imported(scene, imported, remarks, [], Offer("Plan imaging", "plan_imaging"))


def _imported(
    scene: Scene, count: int, remarks: Remarks, warnings: list[str], offer: Offer
) -> Outcome:
    """Report an import of hardware, or refuse it if no row could be read."""
    if not count:
        raise remarks.nothing_read("row of hardware")
    message = f"Imported {counted(count, 'row')} of hardware."
    data = {"imported": count, "unread": [*remarks.unread]}
    warnings = remarks.all_warnings + warnings
    return import_outcome(scene, remarks.rejected, message, data, (), warnings, [offer])
