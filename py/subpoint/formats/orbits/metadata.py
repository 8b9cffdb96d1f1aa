"""Reads the object and the frame of an OEM or an OPM, which both name them alike."""

import re
from collections.abc import Mapping

from subpoint.core.errors import InputError
from subpoint.formats.ccsds import ccsds_reading_s
from subpoint.formats.orbits.rows import (
    refuse_other_centres,
)
from subpoint.formats.remarks import Remarks
from subpoint.formats.text import label
from subpoint.motion.named_frames import NamedFrame
from subpoint.motion.time_scales import unix_s
from subpoint.scene.orbit_identity import stated_id


def required(fields: Mapping[str, str], key: str) -> str:
    """Return a message's value for a key, and refuse the message if it lacks one."""
    if not fields.get(key):
        raise InputError(f"{key} is missing.")
    return fields[key]


def frame_of(fields: Mapping[str, str], remarks: Remarks) -> NamedFrame:
    """Return the frame that a message states, and refuse any centre but the Earth."""
    refuse_other_centres(required(fields, "CENTER_NAME"))
    name, held = required(fields, "REF_FRAME"), fields.get("REF_FRAME_EPOCH")
    held_s = unix_s(required(fields, "TIME_SYSTEM"), ccsds_reading_s(held)) if held else None
    frame = NamedFrame.called(name, held_s)
    if frame.epoch_s is not None:
        remarks.warn(
            "frames with an epoch", f"{name} is taken as it stood at its REF_FRAME_EPOCH, {held}."
        )
    return frame


def name_and_designator(fields: Mapping[str, str]) -> tuple[str, str]:
    """Return the object's name and its id, which is an international designator if it can be."""
    given = label(fields.get("OBJECT_ID"))
    launch = re.fullmatch(r"(\d{4})-?(\d{3})-?([A-Z]{1,3})", given.upper())
    name = label(fields.get("OBJECT_NAME")) or given or "Unnamed"
    return name, stated_id(f"{launch[1]}-{launch[2]}{launch[3]}" if launch else given)
