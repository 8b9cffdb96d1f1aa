"""Tools and their arguments in an operator's words. Declarations are written for models too."""

import re
from collections.abc import Collection

from subpoint.tools.tool import Tool

_TITLES = {
    "add_walker": "Add a Walker constellation",
    "add_gateway": "Add a gateway",
    "add_satellite": "Add a satellite",
    "backup_library": "Back up the library",
    "bar_contact": "Bar a contact",
    "commit_plan": "Commit a plan",
    "delete_artifact": "Delete saved work",
    "discard_plan": "Discard the committed plan",
    "draw_chart": "Draw a chart",
    "fetch_celestrak": "Fetch from CelesTrak",
    "gaps_and_use": "Gaps and antenna use",
    "import_windows": "Import antenna windows",
    "keep_asset": "Keep a what-if asset",
    "list_scenario": "List the what-ifs",
    "list_windows": "List antenna windows",
    "lock_contact": "Lock a contact",
    "lose_plane": "Lose an orbital plane",
    "lose_random_share": "Lose a random share",
    "raise_mask": "Raise a mask",
    "remove_what_if": "Remove a what-if",
    "remove_windows": "Remove antenna windows",
    "rename_artifact": "Rename saved work",
    "reset_scenario": "Reset all what-ifs",
    "restore_artifact": "Restore from the trash",
    "set_evaluation": "Analysis defaults",
    "set_gateway_terms": "Gateway bands and prices",
    "set_satellite_profile": "Satellite priority, data and radios",
    "site_gateways": "Site new gateways",
    "sweep": "Design sweep",
    "track_pass": "Track a pass",
}
_GROUP_VERBS = {"Analyses": "Run", "What-ifs": "Apply"}
_VERBS = {"set": "Save", "edit": "Save", "new": "Replace the scene", "toggle": "Switch"}

_LABELS = {
    "arguments": "Settings",
    "artifact": "Saved work",
    "baseline": "Part of the baseline",
    "color": "Colour by",
    "fold": "Satellites at once",
    "force": "Replace newer sets",
    "hours": "Duration (hours)",
    "id": "Which",
    "ids": "Entries",
    "keep_fleet": "Keep the fleet",
    "min_contact_s": "Shortest contact (s)",
    "min_peak_deg": "Lowest peak (°)",
    "outage_hours": "Down for (hours)",
    "partial": "Partial passes",
    "path": "File",
    "percent": "Share (%)",
    "replan": "Re-plan",
    "unset": "Clear",
    "x": "X axis",
    "x_end": "X axis, end",
    "y": "Y axis",
}
_UNITS = {
    **{unit: unit for unit in ("km", "m", "s", "min", "mm/h", "hours")},
    "deg": "°",
    "percent": "%",
    "mbps": "Mbit/s",
    "gb": "GB",
    "ghz": "GHz",
    "k": "K",
    "w": "W",
    "db": "dB",
    "dbw": "dBW",
    "dbi": "dBi",
}
_WORDS = {
    **{word: word.upper() for word in ("raan", "ltan", "ltdn", "eirp")},
    "lat": "latitude",
    "lon": "longitude",
    "arg": "argument of",
    "ebn0": "Eb/N0",
    "tx": "transmit",
    "rx": "receive",
    "up": "uplink",
}
_FORMATS = {"geojson": "GeoJSON"} | {
    name: name.upper() for name in ("csv", "html", "ics", "json", "png", "svg", "tle", "xlsx")
}
# What stands in quotes is to be typed as it is.
_NAME_OR_QUOTATION = re.compile(r'"[^"]*"|\b[a-z]+(?:_[a-z0-9]+)+\b')


def title_of(tool: Tool) -> str:
    return _TITLES.get(tool.name, tool.title)


def verb_of(tool: Tool) -> str:
    """For the button that sends its form."""
    first = tool.name.partition("_")[0]
    return _GROUP_VERBS.get(tool.group) or _VERBS.get(first, first.capitalize())


def label_of(argument: str) -> str:
    if argument in _LABELS:
        return _LABELS[argument]
    for part, spelled in (("g_over_t", "G/T"), ("mm_h", "mm/h"), ("per_min", "per minute")):
        argument = argument.replace(part, spelled)
    *words, last = [_WORDS.get(word, word) for word in argument.split("_")]
    text = " ".join([*words, f"({_UNITS[last]})" if words and last in _UNITS else last])
    return text[:1].upper() + text[1:]


def choice_text(choice: str) -> str:
    return _FORMATS.get(choice) or choice.replace("_", " ").capitalize()


def in_words(text: str, arguments: Collection[str] = ()) -> str:
    """A description or a refusal, without the underscored names that a command would use."""

    def spelled(found: re.Match[str]) -> str:
        name = found[0]
        if name.startswith('"'):
            return name
        label = label_of(name).partition(" (")[0] if name in arguments else choice_text(name)
        return f"“{label}”"

    return _NAME_OR_QUOTATION.sub(spelled, text)
