"""Reads the transmitters of SatNOGS DB, as its API lists them in JSON."""

import re
from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from subpoint.core.errors import InputError
from subpoint.core.values import validated
from subpoint.core.wording import shortened
from subpoint.formats.nested import is_json, json_records
from subpoint.formats.remarks import Remarks
from subpoint.scene.transmitter import Transmitter

_FREQUENCY = re.compile(r'"(down|up)link_low"\s*:')


class Listed(NamedTuple):
    transmitters: list[Transmitter]
    inactive: list[int]
    """The id of the satellite of each transmitter that is no longer active."""
    of_others: int
    """The number of transmitters that belong to satellites that were not asked for."""


def is_satnogs(head: str) -> bool:
    return is_json(head) and bool(_FREQUENCY.search(head))


def read_transmitters(text: str, satellite_ids: Container[int], remarks: Remarks) -> Listed:
    """Read the active transmitters of these satellites."""
    found, inactive, of_others = list[Transmitter](), list[int](), 0
    for line, record, _ in json_records(text, _is_transmitter, remarks):
        # A new satellite has a temporary number, and follows the elements of another.
        typed = (
            str(record.get(key)).removesuffix(".0") for key in ("norad_cat_id", "norad_follow_id")
        )
        numbers = [int(n) for n in typed if n.isdecimal() and int(n[:12]) in satellite_ids]
        if not numbers:
            of_others += 1
        elif record.get("alive") is False or record.get("status") in ("inactive", "invalid"):
            inactive.append(numbers[0])
        else:
            with remarks.rejecting(line):
                found.append(_transmitter(numbers[0], record))
    return Listed([*dict.fromkeys(found)], inactive, of_others)


def _is_transmitter(record: Mapping[str, Any]) -> bool:
    return "downlink_low" in record or "uplink_low" in record


def _transmitter(satellite_id: int, record: Mapping[str, Any]) -> Transmitter:
    """Read a transmitter from its record in the SatNOGS database."""
    frequencies = {f"{way}_hz": _centre_hz(record, way) for way in ("downlink", "uplink")}
    if not any(frequencies.values()):
        raise InputError("The transmitter has no frequency.")
    mode = shortened(str(record.get("mode") or ""))
    name = shortened(str(record.get("description") or "").strip() or mode or "Transmitter")
    return validated(
        Transmitter, {"satellite_id": satellite_id, "name": name, "mode": mode, **frequencies}
    )


def _centre_hz(record: Mapping[str, Any], way: str) -> float | None:
    """Return the centre of a band, with its measured drift, which is in parts per billion."""
    try:
        low, high, drift = (float(record.get(f"{way}_{k}") or 0) for k in ("low", "high", "drift"))
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"The {way}'s frequency is not a number of hertz.") from None
    return round((low + (high or low)) / 2 * (1 + drift * 1e-9), 1) if low else None
