"""A result's name, which tells it from its neighbours: subject, window, settings and what-ifs."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.times import parse_time
from subpoint.core.wording import counted, listed, shortened
from subpoint.library.result import Result
from subpoint.scene.bookings import WindowKind
from subpoint.scene.lookup import find_gateway, find_satellite, satellite_name
from subpoint.scene.scene import Scene
from subpoint.tools.computing import COMPARISON, uses_bookings
from subpoint.tools.schema import Field
from subpoint.tools.tool import DECLARED

_MOST_NAMED = 2
_MOST_SETTINGS = 3
_HELD: dict[WindowKind, str] = {"locked": "lock", "barred": "bar"}
_SAID_ELSEWHERE = ("start", "hours", "satellites", "gateways", "as_of")


def result_name(result: Result, scene: Scene) -> str:
    """Name a result by its kind, subject, window, settings and what-ifs.

    An example is `Passes: Polar at Troll, 6 h from 2026-07-24 00:00 UTC, mask 5°`.
    """
    if isinstance(subject := result.details.get("subject"), str):
        return f"{result.name}: {subject}"
    tool, arguments = result.provenance.tool, result.provenance.resolved
    what_ifs = [*result.own_what_ifs, *result.inputs.what_ifs]
    sides = [" against ".join(shortened(label, 30) for label in result.side_labels)]
    if tool == COMPARISON and isinstance(inner := arguments["arguments"], dict):
        tool, arguments, what_ifs = str(arguments["analysis"]), inner, what_ifs[:_MOST_NAMED]
    fields = [field for field in DECLARED[tool].fields if field.name not in _SAID_ELSEWHERE]
    if result.own_what_ifs:
        # The outage that these describe is named among the what-ifs.
        fields = [field for field in fields if field.kind != "time" and field.name != "gateway"]
    places = [text for f in fields if f.names for text in _setting(f, arguments, scene)]
    settings = [text for f in fields if not f.names for text in _setting(f, arguments, scene)]
    subjects = [*sides, _subject(arguments, scene), *places]
    parts = [*subjects, _window(result), *settings[:_MOST_SETTINGS]]
    if uses_bookings(result.provenance):
        kinds = Counter(window.kind for window in scene.windows)
        parts += [counted(kinds[kind], noun) for kind, noun in _HELD.items() if kinds[kind]]
    name = f"{result.name}: {', '.join(filter(None, parts))}"
    day = f"{result.inputs.start[:10]} "
    supposed = [text.replace(day, "").replace(" UTC", "") for text in what_ifs]
    return f"{name}; {listed(supposed, _MOST_NAMED)}" if supposed else name


def _subject(arguments: Mapping[str, Any], scene: Scene) -> str:
    """Name the satellites and gateways that a call studied, for its result's name."""
    satellites = [
        _named("satellite", satellite, scene) for satellite in arguments.get("satellites") or ()
    ]
    gateways = [_named("gateway", gateway, scene) for gateway in arguments.get("gateways") or ()]
    # A sweep, which runs another analysis, brings fleets of its own.
    whole = [] if "analysis" in arguments else [c for c in scene.constellations if c.enabled]
    fleet = satellites or [shortened(constellation.name, 30) for constellation in whole]
    return " at ".join(filter(None, (listed(names, _MOST_NAMED) for names in (fleet, gateways))))


def _window(result: Result) -> str:
    """Give the length and the start of a result's window, for its name."""
    span = parse_time(result.inputs.end) - parse_time(result.inputs.start)
    minutes = round(span.total_seconds() / 60, 1)
    length = f"{minutes:g} min" if minutes < 60 else f"{round(minutes / 60, 2):g} h"
    if minutes > 1440 and minutes % 1440 == 0:
        length = f"{minutes / 1440:g} days"
    return f"{length} from {result.inputs.start}"


def _setting(field: Field, arguments: Mapping[str, Any], scene: Scene) -> Iterator[str]:
    """Yield a setting's words for a result's name, unless it is left at its default."""
    value, label = arguments.get(field.name), field.label[:1].lower() + field.label[1:]
    if value in (None, field.default, [], {}) or field.control == "none":
        return
    if countries := re.search(r'"gazetteer":"([^"]+)"', str(value)[:300]):
        yield countries[1]
    elif isinstance(value, dict) or str(value).lstrip().startswith("{") or "\n" in str(value):
        yield f"own {label}"
    elif isinstance(value, bool):
        yield label if value else f"no {label}"
    elif isinstance(value, int | float) and not field.names:
        unit = field.unit if field.unit in ("°", "%") else f" {field.unit}"
        yield f"{label} {value:,g}{unit}".strip()
    elif words := field.choice_words.get(str(value)):
        yield f"{label}: {words[0].lower()}"
    else:
        items = value if isinstance(value, list) else [value]
        text = listed([_named(field.names, item, scene) for item in items], _MOST_NAMED)
        yield text if field.names else f"{label} {text}"


def _named(kind: str | None, typed: Any, scene: Scene) -> str:
    """Return the name that an id or a number stands for. A constellation's name stays as it is."""
    if isinstance(typed, dict):
        typed = typed.get("name") or " ".join(str(value) for value in typed.values() if value)
    text = f"{typed:g}" if isinstance(typed, float) else str(typed)
    try:
        if kind in ("gateway", "place"):
            text = scene.gateway_labels[find_gateway(scene, text).id]
        elif kind == "satellite" and text.isdecimal():
            text = satellite_name(scene, find_satellite(scene, text))
    except InputError:
        text = re.sub(r"(?<=\D)( -?\d+\.\d{4}){2}$", "", text)
    return shortened(text, 30)
