"""Conjunction data messages (CCSDS 508.0), as KVN or XML."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from subpoint.core.constants import EARTH_RATE_RAD_S, MU_KM3_S2, Floats
from subpoint.core.errors import InputError, LimitError
from subpoint.core.quantities import read_quantity
from subpoint.core.times import readable
from subpoint.core.wording import listed, shortened
from subpoint.formats.ccsds import STATE_UNITS, ccsds_reading_s, key_values
from subpoint.formats.kinds import CDM_START, refuse_other_kinds
from subpoint.formats.orbits.metadata import required
from subpoint.formats.text import label, plain, tidied
from subpoint.geometry.encounter import Pair, UncertainState

MOST_MESSAGES = 200

_POLAR_RADIUS_KM = 6356.752
# Two objects may meet again after half an orbit, which is 44 minutes at the least.
_SAME_EVENT_S = 900
_XML_END = re.compile(r"</(?:\w+:)?cdm\s*>", re.IGNORECASE)
_RADIUS_COMMENTS = {
    "HBR": re.compile(r"(?:HBR|(?:Combined )?Hard.?Body.Radius)\s*=(.*)", re.IGNORECASE),
    "EXCLUSION_VOLUME_RADIUS": re.compile(r"Exclusion.Volume.Radius\s*=(.*)", re.IGNORECASE),
}
_INERTIAL = ("EME2000", "J2000", "GCRF", "ICRF", "TEME")
_AXES = ("R", "T", "N", "RDOT", "TDOT", "NDOT")

Fields = dict[str, str]


@dataclass(frozen=True)
class ConjunctionObject:
    designator: str
    """A catalogue number has lost its leading zeros."""
    name: str
    orbit: UncertainState
    has_default_covariance: bool


@dataclass(frozen=True)
class ConjunctionMessage:
    source: str
    id: str
    originator: str
    created_s: float
    tca_s: float
    objects: tuple[ConjunctionObject, ConjunctionObject]
    radius_m: float | None
    exclusion_radii_m: tuple[float, ...]
    """These are both objects' radii, or none. CSpOC gives them by kind of object, not by size."""
    stated_miss_m: float | None
    stated_probability: float | None

    @property
    def pair(self) -> Pair:
        """Both objects' inertial states with their covariances.

        For an Earth-fixed message, the inertial frame is the one that has its axes at the TCA.
        """
        return self.objects[0].orbit, self.objects[1].orbit

    @property
    def names(self) -> str:
        return " and ".join(shortened(body.name, 40) for body in self.objects)

    @property
    def event_text(self) -> str:
        return f"{self.names} at {readable(self.tca_s)}"

    def is_of_event(self, other: "ConjunctionMessage") -> bool:
        """Tell whether another message is of the same two objects, at about the same time."""
        own, others = ({body.designator for body in message.objects} for message in (self, other))
        return own == others and abs(self.tca_s - other.tca_s) < _SAME_EVENT_S


def read_cdms(text: str) -> list[ConjunctionMessage]:
    """Read every message of a text, which may be several files one after another."""
    text = plain(tidied(text))
    starts = [found.start() for found in CDM_START.finditer(text)]
    if not starts:
        refuse_other_kinds(text, "conjunction")
        raise InputError(
            "This is not a conjunction data message: it has no CCSDS_CDM_VERS line and no <cdm> "
            "element. Get the CDM as KVN or XML."
        )
    if len(starts) > MOST_MESSAGES:
        raise LimitError(f"That is {len(starts):,} messages, and the limit is {MOST_MESSAGES}.")
    messages = []
    for count, (start, end) in enumerate(pairwise([*starts, len(text)]), 1):
        try:
            messages.append(_message(text[start:end].strip()))
        except InputError as error:
            where = f"Message {count} of {len(starts)}" if starts[1:] else "The message"
            raise InputError(f"{where} cannot be used. {error}") from None
    return messages


def by_event(messages: Iterable[ConjunctionMessage]) -> list[list[ConjunctionMessage]]:
    """Group messages by event, oldest first, and count a repeated message once."""
    distinct = {
        (m.created_s, m.id, m.tca_s, *(array.tobytes() for orbit in m.pair for array in orbit)): m
        for m in messages
    }
    events: list[list[ConjunctionMessage]] = []
    for message in sorted(distinct.values(), key=lambda message: message.created_s):
        if event := next((known for known in events if message.is_of_event(known[-1])), None):
            event.append(message)
        else:
            events.append([message])
    return events


def _sections(source: str) -> list[Fields]:
    """Split a message into the fields of its header and those of each object."""
    sections: list[Fields] = [{}]
    for _, key, value in key_values(source):
        if key == "COMMENT":
            for name, comment in _RADIUS_COMMENTS.items():
                if radius := comment.match(value):
                    sections[-1].setdefault(name, radius[1].strip())
            continue
        if key == "OBJECT" and value:
            sections.append({})
        if sections[-1].setdefault(key, value) != value and key in (*STATE_UNITS, "TCA"):
            raise InputError(f"{key} is given twice. An OBJECT or CCSDS_CDM_VERS line is missing.")
    return sections


def _message(source: str) -> ConjunctionMessage:
    """Read one conjunction message, with its two objects."""
    if end := _XML_END.search(source):
        source = source[: end.end()]
    head, *rest = _sections(source)
    rest.sort(key=lambda fields: fields["OBJECT"].upper())
    if [section["OBJECT"].upper() for section in rest] != ["OBJECT1", "OBJECT2"]:
        raise InputError("It needs one OBJECT1 and one OBJECT2. It may have been cut off.")
    first, second = map(_object, rest)
    frames = [section["REF_FRAME"].upper() for section in rest]
    if frames[0] != frames[1]:
        raise InputError(f"Its objects are in {listed(frames)}, and must share one REF_FRAME.")
    if np.array_equal(first.orbit.state[3:], second.orbit.state[3:]):
        raise InputError("Its objects have the same velocity, so there is no encounter plane.")
    if not any(body.orbit.covariance_rtn[:3, :3].any() for body in (first, second)):
        raise InputError("Both covariances are zero, and a probability needs them.")
    own_radii_m = [_stated(section, "HBR", "m") or 0 for section in rest]
    radius_m = _stated(head, "HBR", "m") or (sum(own_radii_m) if all(own_radii_m) else None)
    exclusions_m = tuple(_stated(section, "EXCLUSION_VOLUME_RADIUS", "m") or 0 for section in rest)
    return ConjunctionMessage(
        source=source,
        id=shortened(label(head.get("MESSAGE_ID")), 100),
        originator=shortened(label(head.get("ORIGINATOR")), 40),
        created_s=_time_s(head, "CREATION_DATE"),
        tca_s=_time_s(head, "TCA"),
        objects=(first, second),
        radius_m=radius_m,
        exclusion_radii_m=exclusions_m if all(exclusions_m) else (),
        stated_miss_m=_stated(head, "MISS_DISTANCE", "m"),
        stated_probability=_stated(head, "COLLISION_PROBABILITY", ""),
    )


def _object(fields: Fields) -> ConjunctionObject:
    """Read the state, the covariance and the name of one object of a message."""
    try:
        orbit = UncertainState(_inertial_state(fields), _covariance_rtn(fields))
    except InputError as error:
        raise InputError(f"{fields['OBJECT']}: {error}") from None
    designator = label(fields.get("OBJECT_DESIGNATOR")).lstrip("0")
    name = label(fields.get("OBJECT_NAME")) or designator or fields["OBJECT"]
    is_default = fields.get("COVARIANCE_METHOD", "").upper() == "DEFAULT"
    return ConjunctionObject(designator or name, name, orbit, is_default)


def _inertial_state(fields: Fields) -> Floats:
    """Read an object's state in inertial axes, and refuse one that is no orbit of the Earth."""
    centre, frame = fields.get("ORBIT_CENTER") or "EARTH", fields.get("REF_FRAME", "").upper()
    if centre.upper() != "EARTH":
        raise InputError(f"Its centre is {shortened(centre)}, and only Earth orbits are read.")
    if not (frame in _INERTIAL or frame.startswith("ITRF")):
        what = f"“{shortened(frame)}” is unknown" if frame else "is missing"
        raise InputError(f"REF_FRAME {what}. A CDM is in EME2000, GCRF or ITRF.")
    state = np.array([_quantity(fields, key, unit) for key, unit in STATE_UNITS.items()])
    if frame not in _INERTIAL:
        state[3:] += np.cross([0, 0, EARTH_RATE_RAD_S], state[:3])
    radius_km, speed_km_s = math.hypot(*state[:3]), math.hypot(*state[3:])
    if radius_km < _POLAR_RADIUS_KM:
        raise InputError(f"It is inside the Earth, {radius_km:,.0f} km from the centre.")
    is_bound = speed_km_s < math.sqrt(2 * MU_KM3_S2 / radius_km)
    if not (is_bound and np.linalg.norm(np.cross(state[:3], state[3:])) > radius_km / 100):
        raise InputError("Its state is no orbit of the Earth. It must be in km and km/s.")
    return state


def _covariance_rtn(fields: Fields) -> Floats:
    """Return an object's 6×6 covariance in the RTN frame, in km and km/s.

    Its velocity part is zero if the message has none of it.
    """
    keys = {(i, j): f"C{_AXES[i]}_{_AXES[j]}" for i in range(6) for j in range(i + 1)}
    has_velocity = any(key in fields for key in keys.values() if "DOT" in key)
    covariance = np.zeros((6, 6))
    for (i, j), key in keys.items():
        if i < 3 or has_velocity:
            value = _quantity(fields, key, ("m²", "m²/s", "m²/s²")[key.count("DOT")])
            if (i == j and value < 0) or abs(value) > 1e30:
                raise InputError(f"{key} is {value:g}, which no covariance holds.")
            covariance[i, j] = covariance[j, i] = value / 1e6
    return covariance


def _quantity(fields: Fields, key: str, unit: str) -> float:
    return read_quantity(fields.get(key, ""), unit, key)


def _stated(fields: Fields, key: str, unit: str) -> float | None:
    """Return an optional amount, or None where it is absent or is written as NaN or N/A."""
    with suppress(InputError):
        if 0 <= (value := _quantity(fields, key, unit)) < 1e9:
            return value
    return None


def _time_s(fields: Fields, key: str) -> float:
    """Return a required field's time, in seconds since 1970 on its own time scale."""
    text = required(fields, key)
    try:
        return ccsds_reading_s(text)
    except InputError:
        raise InputError(f"{key} “{shortened(fields[key])}” is not a time.") from None
