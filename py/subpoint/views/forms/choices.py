"""What a field can be filled with, from the scene and the library."""

from collections.abc import Mapping
from typing import NamedTuple

from subpoint.core.arguments import Names
from subpoint.core.errors import InputError
from subpoint.library.artifact import Kind
from subpoint.scene.lookup import providers
from subpoint.tools.results import LATEST
from subpoint.tools.schema import Field
from subpoint.tools.sides import LIVE_SIDES, reference_to
from subpoint.tools.workbench import Workbench

Choices = list[tuple[str, str]]
"""The values that a control offers, each with its description."""

BY_ID: dict[str | None, Kind] = {
    "report": "report",
    "result": "result",
    "plan": "result",
    "chart": "chart",
}
PLANS = ("plan_contacts", "outage_impact", "plan_imaging")
"""The analyses whose results can be committed."""

_MOST = 200


class Offered(NamedTuple):
    choices: Choices
    is_complete: bool = False
    """Whether no other value would do, so that a menu can take the place of typing."""


async def offered_for(workbench: Workbench, field: Field, values: Mapping[str, str]) -> Offered:
    """Return the values to offer for a field, which may depend on the `values` before it."""
    names = field.names
    if names in BY_ID and field.required:
        return Offered(await _saved(workbench, names, values[field.name]), True)
    if names in ("table", "column") and values.get("result") not in ("", None, LATEST):
        result = await workbench.results.get(values["result"])
        tables = {table.name: table for table in result.tables}
        table = tables.get(values.get("table", "")) or result.table(None)
        parts = result.tables if names == "table" else table.columns
        return Offered([(part.name, part.title) for part in parts], True)
    if names in ("side", "scenario"):
        saved = (await workbench.library.listing("scenario")).entries[:_MOST]
        if names == "scenario":
            return Offered([(entry.name, "") for entry in saved])
        choices = [(reference_to(entry), f"Saved: {entry.name}") for entry in saved]
        return Offered([*LIVE_SIDES.items(), *choices], True)
    if names in ("what_if", "injected"):
        return Offered(_what_ifs(workbench, with_mutations=names == "what_if"), True)
    return Offered([(name, "") for name in _names(workbench, field)[:_MOST]])


async def _saved(workbench: Workbench, wanted: Names | None, given: str) -> Choices:
    """List the saved artifacts that a field may name, and refuse if there are none."""
    entries = (await workbench.library.listing(BY_ID[wanted])).entries
    if BY_ID[wanted] == "result":
        # A menu starts on its first option, which must not be another tab's.
        own = {entry.id: entry for entry in await workbench.results.own_entries()}
        entries = [*own.values(), *(entry for entry in entries if entry.id not in own)]
    if wanted == "plan":
        entries = [entry for entry in entries if entry.topic in PLANS]
    names = {
        entry.id: entry.name for at, entry in enumerate(entries) if at < _MOST or entry.id == given
    }
    if given:
        names.setdefault(given, "The one that is made first" if given == LATEST else given)
    if not names:
        raise InputError(
            f"There is no {wanted} yet. Start with one of the analyses, under Analyse."
        )
    return list(names.items())


def _what_ifs(workbench: Workbench, *, with_mutations: bool) -> Choices:
    """List the added assets and, if asked, the what-ifs and current outages before them."""
    scene = workbench.scene
    changes = (*scene.mutations, *scene.outages_during(workbench.now_s))
    found = [(change.id, scene.describe(change)) for change in changes]
    found = found if with_mutations else []
    return found + [
        (getattr(asset, "id", asset.name), asset.name) for asset in scene.injected_assets
    ]


def _names(workbench: Workbench, field: Field) -> list[str]:
    """List the scene's names to suggest in a field."""
    scene = workbench.scene
    groups = [constellation.name for constellation in scene.constellations]
    targets = scene.targets.name[:_MOST] if scene.targets else ()
    if field.names in ("gateway", "place"):
        return [*scene.gateway_labels.values(), *(targets if field.names == "place" else ())]
    if field.names == "target":
        return ["all", *targets]
    if field.names == "provider":
        return list(providers(scene))
    if field.names == "satellite":
        return [*(groups if field.kind == "list" else []), *scene.system.fleet.names[:_MOST]]
    return groups if field.names == "constellation" else list(field.suggestions)
