"""Which field of an imaging target a column's header or a feature's property stands for."""

from collections.abc import Iterable

from subpoint.formats.sites import gateway_headers
from subpoint.formats.tables.delimited import Ranks, header_words
from subpoint.formats.tables.fields import NamedColumns

PLACE = ("name", "lat_deg", "lon_deg", "height_m")
REQUEST = NamedColumns(
    {
        "name": ("target targetname", "task taskname aoi poi", "targetid taskid requestid"),
        "weight": ("weight targetweight", "value reward profit importance"),
        "duration_s": ("duration imageduration imagingduration requiredduration dwell dwelltime",),
        "earliest": (
            "earliest earlieststart earliesttime notbefore",
            "release releasetime validfrom windowstart start starttime from",
        ),
        "latest": (
            "latest latestend latesttime notafter",
            "deadline due duetime validuntil validto windowend end endtime until to",
        ),
        "sensor": ("sensor sensortype requiredsensor requiredsensortype", "instrument payload"),
    },
    {"weight": "", "duration_s": "s"},
)
FIELDS = (*PLACE, *REQUEST.fields[1:])
UNITS = {field: gateway_headers.UNITS[field] for field in PLACE[1:]} | {**REQUEST.units}
_ZONE_WORDS = {"utc", "gmt", "z", "zulu", "iso", "date"}
_ONLY_OF_TARGETS = {"target", "earliest", "latest", "deadline", "sensor", "dwell", "aoi"}


def ranks(header: str) -> Ranks:
    """Rank the fields of a target that a header may stand for, of which 0 is the surest."""
    without_zone = " ".join(
        word for word in header_words(header.partition("(")[0]) if word not in _ZONE_WORDS
    )
    times = {
        f: rank for f, rank in REQUEST.ranks(without_zone).items() if f in ("earliest", "latest")
    }
    if own := times or REQUEST.ranks(header):
        return own
    site = gateway_headers.ranks(" ".join(header_words(header)).removeprefix("target "))
    site = gateway_headers.ranks(header) or site
    return {field: site[field] for field in PLACE if field in site}


def are_of_targets(headers: Iterable[str]) -> bool:
    """Tell whether these headers or keys belong to targets, and to no list of gateways."""
    return any(
        "duration_s" in fields or not _ONLY_OF_TARGETS.isdisjoint(header_words(header))
        for header in headers
        if (fields := ranks(header))
    )
