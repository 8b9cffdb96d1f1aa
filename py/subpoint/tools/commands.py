"""Slash commands: `/gateway_outage Svalbard hours=6`."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.wording import shortened
from subpoint.formats.shallow_json import is_shallow
from subpoint.scene.lookup import is_a_name
from subpoint.scene.scene import Scene
from subpoint.tools.tool import Tool
from subpoint.tools.typed_values import read_field

_KEY = re.compile(r"(?:--)?([A-Za-z_][\w-]*)=")
_WORD = re.compile(r"\S+")
_CLOSING_QUOTES = {'"': '"', "'": "'", "“": "”", "‘": "’"}


def split_command(line: str) -> tuple[str, str]:
    """Split a command into the tool's name and the rest."""
    name, *rest = line.strip().removeprefix("/").split(maxsplit=1) or [""]
    return name.lower().replace("-", "_"), "".join(rest)


def read_arguments(tool: Tool, text: str, scene: Scene | None = None) -> dict[str, Any]:
    """Read a command's arguments.

    Values need no quotes, since each runs on to the next `name=`. Bare values fill the fields in
    order.
    """
    leading, named = _split_values(text)
    free = [field for field in tool.fields if field.name not in named]
    wanted = max(1, sum(field.required for field in free))
    # Coordinates are not required where a city would do, but they still follow the name.
    if [field.name for field in free[wanted : wanted + 2]] == ["lat_deg", "lon_deg"]:
        has_angles = leading[2:] and all(re.match(r"[-+−NSEW]?\.?\d", v) for v in leading[-2:])
        wanted += 2 if has_angles else 0
    if leading and not free:
        raise InputError(f"/{tool.name} takes no value such as “{shortened(leading[0])}”.")
    if len(leading) > wanted:
        # Extra words belong to the first field: a name, or a date with its time.
        spare = len(leading) - wanted + 1
        leading = [" ".join(leading[:spare]), *leading[spare:]]
    bare = {field.name: value for field, value in zip(free, leading, strict=False)}
    return read_typed(tool, bare | named, scene)


def read_typed(tool: Tool, typed: Mapping[str, Any], scene: Scene | None = None) -> dict[str, Any]:
    """Read arguments from the texts of a command or a form, leaving out the empty ones."""
    fields = {field.name: field for field in tool.fields}
    is_name = partial(is_a_name, scene) if scene else None
    return {
        name: read_field(fields[name], value, is_name)
        if name in fields and isinstance(value, str) and not re.fullmatch(r"\$[\w.]+", value)
        else value
        for name, value in typed.items()
        if value != ""
    }


def _split_values(text: str) -> tuple[list[str], dict[str, str]]:
    """Split a command's text into its leading values, and its `name=value` pairs."""
    leading: list[str] = []
    named: dict[str, list[str]] = {}
    values, at = leading, 0
    while word := _WORD.search(text, at):
        at = word.start()
        if key := _KEY.match(text, at):
            values = named[key[1].lower().replace("-", "_")] = []
            at = key.end()
            continue
        value, at = _read_value(text, at)
        values.append(value)
    return leading, {name: " ".join(parts) for name, parts in named.items()}


def _read_value(text: str, at: int) -> tuple[str, int]:
    """Return the word, quoted text or JSON that starts at `at`, and the index after it."""
    opening = text[at]
    if opening in '"[{' and is_shallow(text[at:]):
        with suppress(ValueError):
            value, end = json.JSONDecoder(strict=False).raw_decode(text, at)
            return value if opening == '"' else text[at:end], end
    if opening in _CLOSING_QUOTES:
        end = text.find(_CLOSING_QUOTES[opening], at + 1)
        if end < 0:
            raise InputError(f"The quote before “{shortened(text[at + 1 :], 20)}” is not closed.")
        return text[at + 1 : end], end + 1
    end = next(_WORD.finditer(text, at)).end()
    return text[at:end], end


def write_command(name: str, arguments: Mapping[str, Any], longest: int | None = None) -> str:
    """Write a command that `read_arguments` reads back, unless values are cut to `longest`."""

    def spelled(value: Any) -> str:
        bare = isinstance(value, str) and re.fullmatch(r"[\w$+\-.:]+", value)
        text = str(value) if bare else json.dumps(value, ensure_ascii=False, default=str)
        return shortened(text, longest) if longest else text

    pairs = (f"{key}={spelled(value)}" for key, value in arguments.items() if value is not None)
    return " ".join([f"/{name}", *pairs])
