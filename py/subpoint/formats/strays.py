"""What to tell someone whose file Subpoint cannot use: what it is, and what to bring instead."""

import re

from subpoint.core.wording import listed, shortened
from subpoint.formats.nested import is_json
from subpoint.formats.tables.delimited import find_sheet
from subpoint.formats.text import is_html, label, opening, xml_root

_NEEDS_ELEMENTS = "Ask its source for an OEM, an OMM or a TLE."
_NEEDS_GEOJSON = "Export it as GeoJSON or KML: points become gateways, and polygons a region."
_READS = (
    "Subpoint reads element sets (TLE or OMM), ephemerides, gateway lists with a latitude and a "
    "longitude, horizon masks, regions, antenna windows with a start and an end, and its own files."
)
# How a file begins or what stands near its start, and what that makes it.
_SIGNATURES = {
    r"(?s)\Astk\.v\..*BEGIN\s+(Facility|Place|Target)": (
        "an STK ground object. List its name, latitude and longitude in a CSV file, and export "
        "its mask as .aem."
    ),
    r"\Astk\.v\.(?![\s\S]*BEGIN\s+AzElMask)": (
        "an STK file. Of those, Subpoint reads ephemerides (.e), azimuth-elevation masks (.aem) "
        "and access reports."
    ),
    r"\AH1 +CPF ": f"a laser ranging prediction (CPF). {_NEEDS_ELEMENTS}",
    r"\A.{55,65}RINEX VERSION": f"a RINEX file. {_NEEDS_ELEMENTS}",
    r"\A\*+ Week +\d+ almanac": f"a YUMA almanac. {_NEEDS_ELEMENTS}",
    r"(?m)^ephemeris_start:|^\$\$SOE": f"a table of positions (an ephemeris). {_NEEDS_ELEMENTS}",
    r"\ACCSDS_A[EP]M_VERS": "a CCSDS attitude message, which Subpoint has no use for.",
    r'\A\{[\s\S]{0,200}"type"\s*:\s*"Topology"': f"TopoJSON. {_NEEDS_GEOJSON}",
    r'\A\[\s*\{\s*"id"\s*:\s*"document"': f"a Cesium scene (CZML). {_NEEDS_ELEMENTS}",
    r"\A(SRID=\d+;)?(MULTI)?(POLYGON|POINT)\s*Z?\s*\(": f"well-known text. {_NEEDS_GEOJSON}",
    r"\A\0{0,2}'\n\0|\A(GEOGCS|PROJCS)\[": f"part of a shapefile. {_NEEDS_GEOJSON}",
    r"\A(?=[\s\S]{0,2000}\bOPS_STATUS_CODE)": (
        "a satellite catalogue (SATCAT), which lists objects without their orbits. Get the same "
        "group as GP data, in OMM or TLE."
    ),
    r'"downlink_low"\s*:|(?m:^DOWN_LOW=)': (
        "a list of transmitters, which holds no orbits. Enter their bands in a satellite's profile."
    ),
    r"(?m)^SATELLITES=\d": "a Gpredict module, which holds numbers and no orbits. Get their TLEs.",
    r"\A%PDF-": f"a PDF. {_READS}",
    r"\A(.?PNG\n|GIF8[79]a|.{4,6}(JFIF|Exif)\0)": "a picture. Attach it to a message to a model.",
}
_ERROR_WORDS = re.compile(
    r"\b(40[0148]|50[0234]|error|not found|unavailable|timed? ?out|bad gateway|unauthori[sz]ed"
    r"|(sign|log)(ged)?[ -]?in|just a moment)\b",
    re.IGNORECASE,
)
_REFUSED = re.compile(r"\b(403|429|forbidden|too many requests|rate limit|blocked)\b", re.I)
_LONGEST_ERROR = 600


def known_stray(text: str) -> str | None:
    """Say what a text is if it is another program's format or a server's answer, or return None."""
    head = opening(text)
    for signature, what in _SIGNATURES.items():
        if re.search(signature, head[:8000]):
            return f"This is {what}"
    words = _words_of_page(head) if is_html(head) else head
    quoted = f"“{shortened(label(words[:1000]), 120)}”"
    if "GP data has not updated" in " ".join(words[:2000].split()):
        return (
            "This is CelesTrak's notice (403) that the data has not changed since it was last "
            "fetched. Use the copy that you have. It changes every two hours at most, and "
            "asking sooner gets your address blocked."
        )
    if re.match(r"\W*(Invalid query|No (Sup)?GP data found)", words):
        return (
            f"This is CelesTrak's answer that it has no such data: {quoted}. "
            "Check the group's name or the catalogue number in the address."
        )
    if is_html(head):
        return _server_answer("a web page (HTML)", words, quoted) or (
            f"This is a web page (HTML), not a data file. It reads {quoted}. Save the file that it "
            "links to, or copy the data out of it and paste that."
        )
    return None


def stray(text: str) -> str:
    """Say what a text of no known kind appears to be, and what Subpoint reads."""
    head = opening(text)
    if not head:
        return "The file is empty."
    quoted = f"“{shortened(label(head[:1000]), 120)}”"
    is_short = len(head) < _LONGEST_ERROR and head.count("\n") < 8
    if found := known_stray(text) or (is_short and _server_answer("a message", head, quoted)):
        return found
    if "\0" in head:
        what = "a binary file"
    elif root := xml_root(head):
        what = f"XML with the root “{shortened(root)}”"
    elif is_json(head):
        keys = dict.fromkeys(re.findall(r'"([^"\n]{1,40})"\s*:', head[:8000]))
        what = f"JSON with the keys {listed([*keys], 8)}" if keys else "JSON without any records"
    elif (sheet := find_sheet(head, lambda _: {})) and _is_regular(head, sheet.delimiter):
        what = f"a table with the columns {listed(sheet.headers, 8)}"
    else:
        what = f"text that begins {quoted}"
    return f"This is {what}, and holds nothing to import. {_READS}"


def _is_regular(text: str, delimiter: str) -> bool:
    counts = [line.count(delimiter) for line in text.strip().split("\n")[:3]]
    return len(counts) > 1 and len(set(counts)) == 1


def _words_of_page(html: str) -> str:
    shown = re.sub(r"(?is)<(script|style)\b.*?(</\1>|\Z)|<[^<>]*>", " ", html)
    return " ".join(shown.split())


def _server_answer(form: str, words: str, quoted: str) -> str | None:
    """Explain a server's refusal or error, if the text's first words show one."""
    if _REFUSED.search(words[:120]):
        return (
            f"This is {form} in which a server refuses the request: {quoted}. Repeating it will "
            "not help. CelesTrak answers so when asked more often than every two hours: use the "
            "copy that you have, and wait."
        )
    if _ERROR_WORDS.search(words[:120]):
        return (
            f"This is {form} with a server's error or its request to sign in: {quoted}. "
            "Check the address, sign in if need be, and download the data again."
        )
    return None
