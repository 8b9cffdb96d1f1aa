"""Which field of a gateway a column's header or a feature's property stands for."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from subpoint.core.units import MONEY, known_unit
from subpoint.formats.sites.coordinates import HEMISPHERES
from subpoint.formats.sites.settings_cells import MEASURED_SETTINGS, setting_ranks
from subpoint.formats.tables.delimited import Ranks, header_words, ranked_spellings
from subpoint.formats.tables.headings import Heading, column_unit, headings
from subpoint.radio.climate import CLIMATE_FIELDS

# For each field, its spellings without spaces, from the surest to the least sure.
_SPELLINGS = {
    "name": (
        "name nom nombre nome",
        "site station gateway groundstation gs facility teleport standort",
        "description label title",
        "location place",
        "city",
        "id code identifier",
    ),
    "lat_deg": ("lat latd latitude latitud breite breitengrad", "y"),
    "lon_deg": ("lon lond long lng longitude longitud lange laenge langengrad", "x"),
    "height_m": ("height alt altitude altitud hohe hoehe hgt", "elevation elev ele", "h z"),
    "min_sun_angle_deg": ("minsunangle sunangle leastsunangle sunavoidance sunavoidanceangle",),
    "min_arc_angle_deg": ("minarcangle arcangle leastarcangle arcavoidance arcavoidanceangle",),
    "mask_deg": (
        "mask maskangle elevationmask elevmask elmask maskelevation horizonmask minelevation minel "
        "minelev minimumelevation elevationmin elmin minelevationangle minimumelevationangle "
        "elevationmaskangle minelevationmask cutoff elevationcutoff elevationlimit minhorizon "
        "horizonmin elevationfloor minimumhorizon cutoffangle horizonlimit maskmin",
        "elevation elev el elevationangle",
    ),
    "antennas": (
        "antennas antennae antennacount numantennas numberofantennas noofantennas antennascount "
        "dishes dishcount numberantennas numberofdishes numdishes antennaqty",
    ),
    "bands": ("bands band frequencybands frequencyband freqbands",),
    "provider": ("provider", "operator", "network", "owner"),
    "enabled": ("status operationalstatus servicestatus lifecycle",),
    "horizon": ("horizon horizonprofile azelmask terrainmask",),
    "setup_s": ("setup setuptime prepass prepasstime",),
    "teardown_s": ("teardown teardowntime postpass postpasstime",),
    "price_per_min": (
        "pricepermin priceperminute costpermin costperminute "
        "ratepermin rateperminute perminute permin pricemin priceminute",
        "price cost rate",
    ),
    "price_per_pass": (
        "priceperpass costperpass pricepercontact costpercontact perpass percontact",
        "price cost",
    ),
    "price_to_cancel": ("pricetocancel cancellationfee cancelfee cancellingfee",),
    "round_up": ("roundup roundsup roundedup rounding", "billing billedby"),
    "minimum_min": ("minimumbilled minimumcharged minimumbillable billingminimum", "minimum"),
    "notice_s": ("notice noticeperiod bookingnotice leadtime",),
    "cancel_period_s": (
        "cancelperiod cancellingperiod cancellationperiod cancelnotice cancellationnotice",
    ),
    "committed_min_per_month": (
        "committedpermonth committedamonth committedmonth committedmonthly monthlycommitment "
        "commitmentpermonth committed commitment monthlycommitted",
    ),
    "max_ahead_s": ("maxahead maximumahead bookinghorizon maxleadtime maximumleadtime",),
    "max_contact_min": ("maxcontact maximumcontact longestcontact maxcontactduration",),
    "max_contacts": ("maxcontacts maximumcontacts contactquota contactlimit",),
    "max_booked_min": ("maxbooked maximumbooked maxscheduled maximumscheduled",),
    "cancel_until_s": ("canceluntil cancellationdeadline canceldeadline",),
}
FIELDS = (*_SPELLINGS, *CLIMATE_FIELDS)
TERMS = FIELDS[FIELDS.index("setup_s") : len(_SPELLINGS)]
AVOIDANCE = ("min_sun_angle_deg", "min_arc_angle_deg")
_RANKS = ranked_spellings(_SPELLINGS)
UNITS = {
    **dict.fromkeys(("lat_deg", "lon_deg", "mask_deg", "horizon", *AVOIDANCE), "°"),
    **dict.fromkeys(("setup_s", "teardown_s", "notice_s", "cancel_period_s"), "s"),
    "height_m": "m",
    "antennas": "",
    "price_per_min": f"{MONEY}/min",
    "price_per_pass": f"{MONEY}/pass",
    "price_to_cancel": f"{MONEY}/pass",
    **dict.fromkeys(("minimum_min", "max_contact_min", "max_booked_min"), "min"),
    **dict.fromkeys(("max_ahead_s", "cancel_until_s"), "s"),
    "max_contacts": "",
    "committed_min_per_month": "min/months",
}
"""The unit of each field that holds a number."""
MEASURED = UNITS | {field: MEASURED_SETTINGS[field] for field in CLIMATE_FIELDS}
_ANGLE_FORMS = frozenset({"dd", "dms", "decimal", "dec", "grad"})
_DATUMS = frozenset(
    {"wgs84", "wgs", "84", "epsg", "4326", "geodetic", "gps", "msl", "amsl", "asl", "ellipsoid"}
)
_PLACE_ASIDES = _ANGLE_FORMS | _DATUMS | {"above", "mean", "sea", "level", "the", "positive"}
_COORDINATE_ASIDES = _PLACE_ASIDES | frozenset(HEMISPHERES)
_VAGUE = frozenset({"x", "y", "el", "price", "cost", "rate"})
_UNFIT_RANK = 5
_OWNERS = frozenset({"site", "station", "gateway", "ground", "gs", "gw", "location", "facility"})
_COORDINATE_PARTS = {
    "minutes": {"m", "min", "mins", "minute", "minutes"},
    "seconds": {"s", "sec", "secs", "second", "seconds"},
    "side": {"hem", "hemi", "hemisphere", "dir", "direction", "ref"},
}
_SIDES = {"lat_deg": ("ns", "northsouth"), "lon_deg": ("ew", "we", "eastwest")}


@lru_cache(maxsize=1024)
def ranks(header: str) -> Ranks:
    """Rank the fields of a gateway that a header may stand for, of which 0 is the surest."""
    # `# of antennas` counts them, and `# name` is a header in a comment.
    if header.startswith("#") and (bare := ranks(header.lstrip("# "))):
        return bare
    if climate := {n: rank for n, rank in setting_ranks(header).items() if n in CLIMATE_FIELDS}:
        return climate
    fitting, unfit = dict[str, int](), dict[str, int]()
    for field, spellings in _RANKS.items():
        for heading in headings(header, _asides(field)):
            if (rank := spellings.get(_key(heading))) is None:
                continue
            if _fits(field, heading):
                fitting.setdefault(field, rank)
            # A column in a wrong unit is taken, so that it is refused and not passed over.
            elif field in UNITS and heading.units and rank < 2 and _key(heading) not in _VAGUE:
                unfit.setdefault(field, rank + _UNFIT_RANK)
    if fitting.keys() == {"height_m", "mask_deg"}:
        words = set(header_words(header))
        is_height = words & (_OWNERS | _PLACE_ASIDES - _ANGLE_FORMS)
        fitting.pop("height_m" if words & _ANGLE_FORMS else "mask_deg" if is_height else "", None)
    return fitting or unfit


def unit_in(header: str, field: str) -> str:
    """Return the unit that a field's header states, as it is spelt, or nothing."""
    header = re.sub(r"(?i)\([xyz]\)", "", header)
    return column_unit(header, UNITS[field], lambda e: _key(e) in _RANKS[field], _asides(field))


def _asides(field: str) -> frozenset[str]:
    """Return the words that a field's header may add without changing its meaning."""
    return _COORDINATE_ASIDES if field in _SIDES else _PLACE_ASIDES


def _key(heading: Heading) -> str:
    """Join a heading's words for look-up, leaving out those such as "site"."""
    return "".join(word for word in heading.words if word not in _OWNERS) or heading.name


def _fits(field: str, heading: Heading) -> bool:
    """Tell whether the units in a heading suit a field. A bare price must say per what."""
    if _key(heading) in ("price", "cost", "rate"):
        # Only the unit says what such a price is for.
        is_whole = any("/" in (known_unit(unit) or "") for unit in heading.units)
        return is_whole and heading.fits(UNITS[field])
    return heading.fits(UNITS[field]) if field in UNITS else not heading.units


def coordinate_parts(
    headers: Sequence[str], columns: Mapping[str, int]
) -> dict[str, dict[str, int]]:
    """Return the columns that hold the minutes, seconds and hemisphere of each coordinate."""
    lat, lon = (_parts(headers, field, columns[field]) for field in _SIDES)
    # A bare "Min" or "Ref" may be anything, unless both coordinates have one.
    return {
        field: {part: n for part, (n, is_named) in own.items() if is_named or part in other}
        for field, own, other in (("lat_deg", lat, lon), ("lon_deg", lon, lat))
    }


def _parts(headers: Sequence[str], field: str, column: int) -> dict[str, tuple[int, bool]]:
    """Return the column of each part of one coordinate, and whether its header names that.

    A header must name the coordinate, or stand in the run of such columns just after it.
    """
    found: dict[str, tuple[int, bool]] = {}
    run_end, is_range = column + 1, False
    for index, header in enumerate(headers):
        words = header_words(header)
        rest = "".join(word for word in words if word not in _RANKS[field])
        is_named = rest != "".join(words)
        is_range |= is_named and rest == "max"
        part = next((part for part, known in _COORDINATE_PARTS.items() if rest in known), None)
        if rest in _SIDES[field]:
            part, is_named = "side", True
        if part and index != column and (is_named or index == run_end):
            found.setdefault(part, (index, is_named))
            run_end += index == run_end
    # Beside `lat_max`, `lat_min` is a minimum.
    if is_range:
        found.pop("minutes", None)
    # Without minutes, `lat_s` is a latitude south.
    return {part: n for part, n in found.items() if part != "seconds" or "minutes" in found}
