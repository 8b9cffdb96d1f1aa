"""Which clock a list of windows is in. No zone is converted: names are ambiguous, and change."""

import re

_UTC = re.compile(r"(etc/)?(utcg?|gmt|ut|z|zulu|)\s*([+-]?00?(:?00)?)?|-|n/a", re.IGNORECASE)
_ZONES = (
    "lt lcl lclg ltzg loc gps gpsg tai taig tt tdtg tdbg epsec jdate mjd cet cest eet eest wet "
    "bst ist jst kst msk sgt hkt sast aest aedt awst acst nzst nzdt est edt cst cdt mst mdt pst "
    "pdt akst akdt hst brt clt eastern central mountain pacific mez mesz"
)
_NAMED = rf"local|lokal|ortszeit|(utc|gmt) ?[+-][\d:]+|\b({_ZONES.replace(' ', '|')})\b"
_REGION_AND_CITY = r"\b(Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Pacific)/\w+"
_IN_HEADER = re.compile(rf"{_REGION_AND_CITY}|(?i:{_NAMED})|\b[A-Z]{{2,3}}T\b|[+-]\d\d:?\d\d")
_IN_TITLE = re.compile(rf"{_REGION_AND_CITY}|(?i:{_NAMED})")
_OWN_ZONE = re.compile(r"(Z|UTC|GMT|:[\d.]+ ?[+-]\d\d(:?\d\d)?|^\d{10,13}(\.\d+)?)$", re.IGNORECASE)


def zone_in_header(header: str) -> str:
    """Return the time zone that a header names, as it is written, or an empty text.

    Another zone counts before UTC, as in `UTC-4`.
    """
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|_", " ", header[:200])
    others = (zone[0] for zone in _IN_HEADER.finditer(spaced) if not is_utc(zone[0]))
    return next(others, "UTC" if re.search(r"(?i)\b(utcg?|gmt)\b", spaced) else "")


def zone_in_title(title: str) -> str:
    """Return the time zone that the lines above a header give for its times, or an empty text."""
    lines = (line for line in title.split("\n") if re.search(r"(?i)\b(times?|zone|tz)", line))
    return next((found[0] for line in lines if (found := _IN_TITLE.search(line))), "")


def is_utc(zone: str) -> bool:
    return bool(_UTC.fullmatch(zone))


def has_own_zone(time: str) -> bool:
    return bool(_OWN_ZONE.search(time))
