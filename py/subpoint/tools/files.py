"""Turns a file that was dropped, picked or pasted into the call that takes it in."""

import re
from pathlib import PurePosixPath
from typing import Any

from subpoint.formats.archives import COMPRESS_MARK, GZIP_MARK, ZIP_MARKS
from subpoint.formats.intake import Incoming, is_workbook, unpack
from subpoint.formats.kinds import GATEWAY_WORDS, may_be_targets
from subpoint.formats.text import is_html, is_utf8, tidied
from subpoint.library.records import parse_json
from subpoint.tools.host import Host

_BACKUP_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"format":\s*"subpoint\.backup"')
_DATE_OR_COPY_NUMBER = re.compile(r"[-_ ]*((?<!\d)(19|20)\d\d-?[01]\d(-?\d\d)?(?!\d)|\(\d+\))")
_TARGET_WORDS = re.compile(r"target|(?<![a-z])[ap]ois?(?![a-z])", re.IGNORECASE)
_TOOLS_BY_KIND = {
    "gateways": "import_gateways",
    "targets": "import_targets",
    "windows": "import_windows",
    "terms": "import_terms",
    "hardware": "import_hardware",
    "conjunction": "assess_conjunction",
}
FORMS_BY_KIND = {
    "demand": ("service", "demand"),
    "horizon": ("import_horizon", "text"),
    "region": ("coverage", "region"),
}
"""The tool and field whose form takes each kind of file that is of no use alone."""
_TOOLS_BY_FORMAT = {"subpoint.workflow": "import_workflow", "subpoint.backup": "restore_library"}


async def require_decoder(host: Host, data: bytes) -> None:
    """Load the text decoder unless the data is UTF-8, as an archive never is."""
    if not is_utf8(data):
        await host.require("charset-normalizer")


async def open_file(host: Host, name: str, data: bytes) -> list[Incoming]:
    """Return the files within the data, first loading any package that unpacking it needs."""
    # A backup is our own file, and must open however large the library grew.
    if _BACKUP_START.match(data):
        return [Incoming(name, "subpoint", data.decode("utf-8-sig", errors="replace"))]
    await require_decoder(host, data)
    if is_workbook(data):
        await host.require("openpyxl")
    if data.startswith((COMPRESS_MARK, GZIP_MARK, *ZIP_MARKS)):
        await host.require("uncompresspy")
    return unpack(name, data)


def could_be_either(file: Incoming) -> bool:
    """Tell whether neither its columns nor its name say if a list is of gateways or of targets."""
    is_named = GATEWAY_WORDS.search(file.name) or _TARGET_WORDS.search(file.name)
    return file.kind == "gateways" and not is_named and may_be_targets(file.text)


def call_for(file: Incoming) -> tuple[str, dict[str, Any]]:
    """Return the tool that imports a file, and its arguments."""
    arguments = {"text": file.text}
    if file.kind == "subpoint":
        if is_html(tidied(file.text[:100_000])):
            return "verify_report", arguments
        own_format = str(parse_json(file.text).get("format"))
        return _TOOLS_BY_FORMAT.get(own_format, "import_scenario"), arguments
    if (
        file.kind == "gateways"
        and _TARGET_WORDS.search(file.name)
        and not GATEWAY_WORDS.search(file.name)
    ):
        return "import_targets", arguments
    if file.kind in _TOOLS_BY_KIND:
        return _TOOLS_BY_KIND[file.kind], arguments
    # The reader of element sets tells any other file what it is and where it belongs.
    tool = "import_ephemeris" if file.kind == "ephemeris" else "import_elements"
    return tool, arguments | {"constellation": constellation_name(file.name)}


def constellation_name(filename: str) -> str:
    """Name a constellation for its file, without the date, so that tomorrow's file refreshes it."""
    stem = PurePosixPath(filename).name.partition(".")[0]
    name = _DATE_OR_COPY_NUMBER.sub("", stem).strip("-_ ") or "Imported"
    return name[0].upper() + name[1:]
