"""The time zone in which a request gives its times."""

import re
from datetime import UTC, tzinfo

from subpoint.core.errors import InputError
from subpoint.core.zones import SHORT_NAMES, needs_rules, zone_named
from subpoint.language.mentions import Scanner

_AFTER_A_TIME = (
    r"(?:\d:\d\d|\d ?[ap]\.?m\.?|\b\d{4}|\bnoon|\bmidnight|day|tomorrow|night|morning|afternoon"
    r"|evening|\d{4}-\d\d-\d\d)"
)
# In "02:00 UTC-08:00 UTC", the second time ends a span and is no offset.
_OFFSET = r"(?:utc|gmt) ?[+−-]\d\d?(?::?(?:[03]0|45))?(?![\d:]| ?(?:z|utc|gmt))"
_KEY = r"(?:africa|america|antarctica|arctic|asia|atlantic|australia|europe|indian|pacific|us|etc)"
_KEY += r"(?:/[a-z_]+(?:-[a-z_]+)*(?:[+-]\d+)?)+"
# These are also ordinary words, so they name a zone only in capitals.
_WORDS = {"WEST", "WET", "CAT", "EAT"}
# These begin the names of places too, as in "Central Europe".
_REGIONS = {"EASTERN", "CENTRAL", "MOUNTAIN", "PACIFIC"}
_SHORT = (
    rf"{'|'.join(sorted(SHORT_NAMES - _WORDS - _REGIONS))}|(?-i:{'|'.join(sorted(_WORDS))})"
    rf"|(?:{'|'.join(sorted(_REGIONS))})(?= time\b|\W*$| (?:for|to|until|on)\b)"
)
_IN_CAPITALS = rf"(?-i:{'|'.join(sorted(SHORT_NAMES - _REGIONS))})"
_ZONE = re.compile(
    rf"(?:{_AFTER_A_TIME}(?:,? \(?|(?<=\d))(?P<whole>(?:in (?!pacific))?(?P<name>{_OFFSET}|{_KEY}"
    rf"|(?:utc|gmt|zulu|z|local|my(?= time)|{_SHORT})\b"
    r"|(?P<place>(?!local|my |the )[a-z]+(?: [a-z]+)??)(?= time\b))"
    r"(?: time\b)?\)?)"
    rf"|\bin (?P<alone>{_OFFSET}|{_KEY}|(?:utc|gmt|local(?= time)|{_IN_CAPITALS})\b)(?: time\b)?"
    r"|(?:\dT\d\d:\d\d(?::\d\d)?(?=-)|\d:\d\d ?(?=\+))(?P<iso>[+-]\d\d:\d\d)\b)",
    re.IGNORECASE,
)
_OF_AN_ORBIT = re.compile(r"\b(?:node|lt[ad]n|sso|sun[ -]?sync|[ad]e?scending|crossing)", re.I)


def may_name_a_place(text: str) -> bool:
    """Tell whether the zones' rules are needed to read a request."""
    names = (found["name"] or found["alone"] or "" for found in _ZONE.finditer(text))
    return any(needs_rules(name) and name.lower() not in ("local", "my") for name in names)


def scan_zone(scanner: Scanner, own: tzinfo) -> tzinfo | None:
    """Return the zone that the request names, if it does. "Local" is the operator's `own`.

    A zone that cannot be used becomes a mention, whose remark says why.
    """
    named: list[tzinfo] = []
    for found in _ZONE.finditer(scanner.rest):
        name = found["name"] or found["alone"] or found["iso"]
        span = found.span("whole" if found["name"] else "iso" if found["iso"] else 0)
        is_own = name.lower() in ("local", "my")
        if is_own and own is UTC:
            remark = "No local time zone is set. Choose one in Settings, or name it: 14:00 CEST."
            is_doubtful = name.lower() == "local"
            scanner.take("zone", *span, name, remark=remark, is_doubtful=is_doubtful)
            continue
        if is_own and _OF_AN_ORBIT.search(scanner.text):
            continue
        try:
            zone = own if is_own else zone_named(name, own)
        except InputError as error:
            # "Contact time" names no place, but "Svalbard time" is meant as a zone.
            if not found["place"] or name[0].isupper():
                scanner.take("zone", *span, name, remark=str(error))
            continue
        if named and zone != named[0]:
            scanner.take("zone", *span, name, remark="Give all the times in one time zone.")
        elif zone is not UTC or found["alone"] or found["whole"] != name:
            scanner.drop(*span)
        named.append(zone)
    return named[0] if named else None
