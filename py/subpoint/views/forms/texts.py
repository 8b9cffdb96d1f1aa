"""Arguments as they are typed into a form, and back.

A sweep and a comparison take another analysis's arguments. Its fields then join the form, under
names like `arguments.hours`.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from subpoint.core.errors import InputError
from subpoint.core.times import is_dated, readable
from subpoint.core.zones import readings_of
from subpoint.documents.local_time import local
from subpoint.scene.scene import Scene
from subpoint.tools.caller import Caller
from subpoint.tools.commands import read_typed
from subpoint.tools.schema import Field
from subpoint.tools.tool import Tool
from subpoint.tools.typed_values import as_a_list
from subpoint.tools.workbench import Workbench

_INNER = "arguments."
_UNSET = "unset"


def fields_for(workbench: Workbench, tool: Tool, values: Mapping[str, Any]) -> list[Field]:
    """List the fields of a tool's form, with those of any analysis that it runs."""
    fields = [field for field in tool.fields if field.control != "none"]
    # The choice of table decides which columns the later fields offer.
    fields.sort(key=lambda field: (field.names != "result", field.names != "table"))
    fields = _with_defaults(workbench, tool, fields, values)
    if inner := _inner_tool(workbench, tool, values):
        taken = {field.name for field in tool.fields}
        its = [f for f in inner.fields if f.name not in taken and f.control != "none"]
        # A sweep resolves its analysis's arguments itself.
        if not tool.defaults:
            typed = {n.removeprefix(_INNER): v for n, v in values.items() if n.startswith(_INNER)}
            its = _with_defaults(workbench, inner, its, {**values.get("arguments", {}), **typed})
        fields += [replace(field, name=_INNER + field.name) for field in its]
    return fields


def _defaults(workbench: Workbench, tool: Tool, values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return what the tool would take for each argument now, or nothing while one is faulty."""
    names = {field.name for field in tool.fields}
    given = {name: value for name, value in values.items() if name in names and value != ""}
    with suppress(InputError):
        if tool.defaults:
            arguments = read_typed(tool, given, workbench.scene)
            return tool.defaults(workbench.context(Caller()), arguments)
    return {}


def _with_defaults(
    workbench: Workbench, tool: Tool, fields: Sequence[Field], values: Mapping[str, Any]
) -> list[Field]:
    """Return the fields with this scene's defaults, so that each means what it shows."""
    usual = _defaults(workbench, tool, values)

    def shown(field: Field) -> Field:
        value = usual.get(field.name)
        if value is None or values.get(field.name) not in (None, ""):
            return field
        if field.kind == "list" and value and field.default is None:
            return replace(field, otherwise=f"{len(value):,} of them")
        if field.kind not in ("number", "choice", "flag"):
            return field
        if field.default is not None:
            return replace(field, default=value)
        text = f"{value:g}" if field.kind == "number" else str(value).lower()
        return replace(field, otherwise=text)

    return list(map(shown, fields))


def present_values(scene: Scene, tool: Tool | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the present settings of the form's one subject, if its tool edits them."""
    if not (tool and tool.present):
        return {}
    subject = given.get(tool.fields[0].name)
    subjects = subject if isinstance(subject, list | tuple) else [subject]
    with suppress(InputError):
        if len(subjects) == 1 and subjects[0]:
            bands = [given.get(field.name, "") for field in tool.fields if field.names == "band"]
            return tool.present(scene, str(subjects[0]), *bands)
    return {}


def _inner_tool(workbench: Workbench, tool: Tool, values: Mapping[str, Any]) -> Tool | None:
    field = next((field for field in tool.fields if field.names == "analysis"), None)
    return workbench.tool(values.get(field.name) or field.default) if field else None


def as_typed(field: Field, arguments: Mapping[str, Any], scene: Scene) -> str:
    """Return an argument as a form's text, which is empty where a placeholder shows the default."""
    value = arguments.get(field.name)
    if value is None and field.name.startswith(_INNER):
        value = (arguments.get("arguments") or {}).get(field.name.removeprefix(_INNER))
    if value is None and field.kind in ("flag", "choice"):
        value = field.default
    if value is None or value in ([], (), {}):
        return ""
    if field.kind == "time" and isinstance(value, str):
        return _local_time(value)
    if field.control == "pairs" and not isinstance(value, str):
        return ", ".join(f"{azimuth:g} {elevation:g}" for azimuth, elevation in value)
    labels = scene.gateway_labels if field.names == "gateway" else {}
    if field.kind == "list" and isinstance(value, list | tuple):
        if any(isinstance(item, dict | list) for item in value):
            return json.dumps(value)
        return as_a_list([labels.get(item, item) for item in value])
    if labels and isinstance(value, str):
        return labels.get(value, value)
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _local_time(value: str) -> str:
    """Write a UTC time in the shown zone, with its label only where it comes twice."""
    if not (re.fullmatch(r"[\d-]{10}T[\d:]{8}Z", value) and is_dated(value)):
        return value
    time = local(value)
    text = readable(time, time.tzinfo)
    return text if readings_of(time)[1:] else text.rpartition(" ")[0]


def read_form(
    workbench: Workbench, tool: Tool, typed: Mapping[str, str], start: Mapping[str, str]
) -> dict[str, Any]:
    """Return a form's arguments, leaving out the texts that still equal those in `start`."""
    own: dict[str, Any] = {k: text for k, text in typed.items() if not k.startswith(_INNER)}
    inner = _inner_tool(workbench, tool, typed)
    unset = next((f.choice_words for f in tool.fields if f.name == _UNSET), {})
    emptied: dict[str, Any] = {}
    for field in tool.fields:
        text, was = own.get(field.name, "").strip(), start.get(field.name, "").strip()
        if field.required or field.name not in own:
            continue
        if text == was:
            del own[field.name]
        elif text:
            own[field.name] = _pairs(field, text) if field.control == "pairs" else own[field.name]
        elif field.name in unset:
            emptied.setdefault(_UNSET, []).append(field.name)
        elif field.emptied is not None:
            emptied[field.name] = field.emptied
        elif tool.present:
            raise InputError(f"{field.name}: must not be empty. It is {was} now.")
    if inner:
        its = {
            name.removeprefix(_INNER): text
            for name, text in typed.items()
            if name.startswith(_INNER) and text != start.get(name)
        }
        shown = {name.removeprefix(_INNER): typed[name] for name in typed.keys() - own.keys()}
        its |= _menus_to_send(workbench, inner, its, shown)
        own["arguments"] = read_typed(inner, its, workbench.scene) or ""
    own |= _menus_to_send(workbench, tool, own, typed)
    arguments = read_typed(tool, own, workbench.scene)
    if _UNSET in emptied:
        emptied[_UNSET] += arguments.get(_UNSET, [])
    return arguments | emptied


def _menus_to_send(
    workbench: Workbench, tool: Tool, sent: Mapping[str, Any], shown: Mapping[str, str]
) -> dict[str, str]:
    """Return the choices that the form shows and that the tool would not take by itself."""
    usual = _defaults(workbench, tool, sent)
    menus = (field.name for field in tool.fields if field.kind == "choice" and field.name in usual)
    return {name: shown[name] for name in menus if shown.get(name) not in (None, "", usual[name])}


def _pairs(field: Field, text: str) -> list[tuple[float, float]]:
    """Read a text's numbers as pairs, such as the points of a horizon."""
    numbers = [float(number) for number in re.findall(r"-?\d*\.?\d+", text.replace("−", "-"))]
    if not numbers or len(numbers) % 2:
        raise InputError(f"{field.name}: must have two numbers for each point.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))
