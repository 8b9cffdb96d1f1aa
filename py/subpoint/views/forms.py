"""Any tool as a form."""

import asyncio
import json
from collections.abc import Coroutine, Sequence
from typing import Any

from subpoint.errors import InputError
from subpoint.library.artifact import Kind
from subpoint.scene.lookup import find_gateway
from subpoint.tools.builtin.planning.terms import gateway_terms, satellite_profile
from subpoint.tools.commands import read_typed
from subpoint.tools.schema import Field
from subpoint.tools.tool import Tool
from subpoint.views.page import Page, action

_REFUSALS_WITHIN_S = 0.25
_NOT_TYPED = ("attachment", "was")
_SELDOM_TYPED = ("ltdn_hours", "eccentricity", "arg_perigee_deg", "mean_anomaly_deg", "epoch")
_SUGGESTED = 200
_ARTIFACT_FIELDS: dict[str, Kind] = {
    "report": "report",
    "result": "result",
    "results": "result",
    "chart": "chart",
    "first": "scenario",
    "second": "scenario",
}

Choices = list[tuple[str, str]]
"""Values, each with what it is."""


@action
async def open_form(page: Page, tool: str, arguments: dict[str, Any] | None = None) -> None:
    declared = page.workbench.tool(tool)
    if not declared.fields:
        page.close_dialog()
        page.in_background(run_and_download(page, tool, {}))
        return
    fields = [field for field in declared.fields if field.name not in _NOT_TYPED]
    fields.sort(key=lambda field: field.name in _SELDOM_TYPED)
    defaults = {
        "baseline": True,
        **page.workbench.scene.evaluation.model_dump(exclude_defaults=True),
    }
    values = defaults if declared.group in ("Analyses", "Fleet and gateways") else {}
    await show_form(
        page,
        declared.title,
        declared.description,
        fields,
        values | (arguments or {}),
        submit={"action": "submit_form", "arguments": {"tool": tool}},
        tool=declared,
    )


async def show_form(
    page: Page,
    title: str,
    description: str,
    fields: Sequence[Field],
    values: dict[str, Any],
    *,
    submit: dict[str, Any],
    tool: Tool | None = None,
) -> None:
    page.dialog(
        "form.html",
        title=title,
        description=description,
        fields=fields,
        values={field.name: _typed(field, values.get(field.name)) for field in fields},
        choices={field.name: await _choices(page, field, tool) for field in fields},
        submit=submit,
    )


def _typed(field: Field, value: Any) -> str:
    """As it would be typed. A default shows as a placeholder instead."""
    if value is None and field.kind in ("flag", "choice"):
        value = field.default
    if value is None or value in ([], (), {}):
        return ""
    if field.kind == "list" and isinstance(value, list | tuple):
        plain = not any(mark in str(each) for each in value for mark in ",;[")
        return ", ".join(map(str, value)) if plain else json.dumps(value)
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


async def _choices(page: Page, field: Field, tool: Tool | None) -> Choices:
    scene, name = page.workbench.scene, field.name
    if name in ("gateway", "gateways"):
        return [(label, "") for label in scene.gateway_labels.values()][:_SUGGESTED]
    if name in ("constellation", "satellite", "satellites"):
        groups = [each.name for each in scene.constellations] * (name != "satellite")
        singles = scene.system.fleet.names[:_SUGGESTED] * (name != "constellation")
        return [(each, "") for each in (*groups, *singles)]
    is_scenario = name == "name" and tool and tool.group == "Scenarios"
    kind = "scenario" if is_scenario else _ARTIFACT_FIELDS.get(name)
    entries = (await page.workbench.library.listing(kind)).entries[:_SUGGESTED] if kind else []
    live = [("baseline", ""), ("current", "")] * (name in ("first", "second"))
    return live + [(e.id, e.name) if kind == "result" else (e.name, "") for e in entries]


@action
async def submit_form(page: Page, tool: str, values: dict[str, str]) -> None:
    async def work() -> None:
        declared = page.workbench.tool(tool)
        await run_and_download(page, tool, read_typed(declared, values))

    await submit(page, work())


async def submit(page: Page, work: Coroutine[Any, Any, Any]) -> None:
    """A quick refusal is shown in the form, which stays as it was filled in."""
    entries = page.chat.transcript.entries
    before = entries[-1].id if entries else 0
    task = page.in_background(work)
    await asyncio.wait([task], timeout=_REFUSALS_WITHIN_S)
    error = task.exception() if task.done() and not task.cancelled() else None
    if isinstance(error, InputError):
        page.chat.transcript.keep(
            lambda e: e.id <= before or getattr(e, "message", "") != str(error)
        )
        page.screen.send("formError", str(error))
    else:
        page.close_dialog()


async def run_and_download(page: Page, tool: str, arguments: dict[str, Any]) -> None:
    outcome = await page.run(tool, arguments)
    if outcome.download:
        page.download(outcome.download)


@action
async def edit_terms(page: Page, kind: str, id: str) -> None:
    """What planning knows of a gateway, a satellite or a constellation, filled in."""
    scene = page.workbench.scene
    if kind == "gateway":
        await open_form(page, "set_gateway_terms", gateway_terms(find_gateway(scene, id)))
    else:
        await open_form(page, "set_satellite_profile", satellite_profile(scene, id))
