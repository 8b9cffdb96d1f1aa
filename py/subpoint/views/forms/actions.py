"""Opening a form, and sending it."""

import asyncio
import dataclasses
from collections.abc import Coroutine, Mapping, Sequence
from typing import Any

from subpoint.core.errors import InputError, MissingInputError
from subpoint.formats.tables.delimited import AmbiguousColumnsError
from subpoint.tools.namesakes import with_satellite_names
from subpoint.tools.registry import TOOLS
from subpoint.tools.schema import Field
from subpoint.tools.sides import arguments_now
from subpoint.tools.tool import Tool
from subpoint.views.captions import in_words
from subpoint.views.forms.choices import offered_for
from subpoint.views.forms.layout import Control, control_for, sections_of
from subpoint.views.forms.refusals import placed
from subpoint.views.forms.texts import as_typed, fields_for, present_values, read_form
from subpoint.views.page import Page, action
from subpoint.views.shell import ask_again, run, run_and_download

_REFUSALS_WITHIN_S = 0.25
# These take lists of steps or of files, for which their tabs have editors.
_ON_TABS = {"run_workflow": "workflows", "save_workflow": "workflows", "import_notes": "notes"}


@dataclasses.dataclass
class FormState:
    """This describes the form that is open, or was open last."""

    fields: Sequence[Field] = ()
    filled_in: dict[str, dict[str, str]] = dataclasses.field(default_factory=dict)
    """The form put these texts in by itself. They stand under its tool's name."""
    offered_by: int = 0
    """This is the id of the step whose question the form answers, or 0."""
    ambiguous_call: tuple[str, dict[str, Any], str] = ("", {}, "")
    """The tool, arguments and file name of the call that waits for a choice of columns."""


@action
async def open_form(
    page: Page,
    tool: str,
    arguments: dict[str, Any] | None = None,
    focus: str = "",
    offered_by: int = 0,
) -> None:
    """Open a tool's form, or the tab that holds it. A tool with no fields runs at once.

    `offered_by` is the transcript entry whose offer opened the form, if any.
    """
    declared = page.workbench.tool(tool)
    page.state(FormState).offered_by = offered_by
    if not declared.fields or tool in _ON_TABS:
        page.close_dialog()
        if declared.fields:
            page.go_to(f"#/{_ON_TABS[tool]}")
        else:
            await run(page, tool, {})
        return
    # A form adds assets to the baseline, but an outage stays a what-if unless it is called real.
    values: dict[str, Any] = {"baseline": declared.group != "What-ifs"}
    if tool == "set_evaluation":
        values = page.workbench.scene.evaluation.model_dump(exclude_defaults=True)
    values |= with_satellite_names(page.workbench.scene, declared, arguments or {})
    sending = {"action": "submit_form", "arguments": {"tool": tool}}
    await show_tool_form(page, declared, values, submit=sending, focus=focus)


async def show_tool_form(page: Page, tool: Tool, values: Mapping[str, Any], **options: Any) -> None:
    """Show a tool's form, with its own fields and wording. The `options` go to `show_form`."""
    await show_form(
        page,
        fields_for(page.workbench, tool, values),
        values,
        tool=tool.name,
        title=tool.caption,
        description=in_words(tool.description, tool.fields),
        verb=tool.verb,
        **options,
    )


@action
async def run_again(page: Page, result: str) -> None:
    found = await page.workbench.results.get(result)
    await open_form(page, found.provenance.tool, await arguments_now(page.workbench, found))


@action
async def reopen_form(page: Page, tool: str, focus: str, values: dict[str, str]) -> None:
    """Open a form again after a choice that other fields depend on, keeping what the user gave."""
    chosen = _own_values(page, page.workbench.tool(tool), values)
    await open_form(page, tool, chosen, focus, page.state(FormState).offered_by)


@action
async def follow_form(page: Page, tool: str, values: dict[str, str]) -> dict[str, Any]:
    """Return what the untouched fields must show, now that another has been edited.

    They show the present values of the thing that the form names, and the defaults of its call.
    """
    declared = page.workbench.tool(tool)
    chosen = _own_values(page, declared, values)
    fields = fields_for(page.workbench, declared, chosen)
    controls = await _controls(page, fields, chosen, tool)
    return {
        control.name: {
            "value": control.value,
            "placeholder": dict(control.choices).get("", control.placeholder),
        }
        for control in controls
        if control.name not in chosen
    }


def _own_values(page: Page, tool: Tool, values: Mapping[str, str]) -> dict[str, str]:
    """Return the values that the user gave, as against those that the form filled in."""
    start = page.state(FormState).filled_in.get(tool.name, {})
    needed = {field.name for field in tool.fields if field.required}
    return {
        name: text for name, text in values.items() if name in needed or text != start.get(name)
    }


async def _controls(
    page: Page, fields: Sequence[Field], values: Mapping[str, Any], tool: str
) -> list[Control]:
    """Return the form's controls, and note what it filled in by itself."""
    scene = page.workbench.scene
    present = present_values(scene, TOOLS.get(tool), values)
    typed = {field.name: as_typed(field, present | dict(values), scene) for field in fields}
    page.state(FormState).filled_in = {tool: {f.name: as_typed(f, present, scene) for f in fields}}
    controls = []
    for field in fields:
        offered = await offered_for(page.workbench, field, typed)
        options = [value for value, _ in offered.choices] if offered.is_complete else field.choices
        # A menu shows its first option unless it is told another.
        if options and not typed[field.name]:
            typed[field.name] = options[0] if field.required else field.default or ""
        controls.append(control_for(field, typed[field.name], offered, fields))
    return controls


async def show_form(
    page: Page,
    fields: Sequence[Field],
    values: Mapping[str, Any],
    *,
    tool: str,
    focus: str = "",
    reading: Mapping[str, Any] | None = None,
    **wording: Any,
) -> None:
    """Show a form. `wording` gives its `title`, `description`, `verb` and `submit`."""
    declared = TOOLS.get(tool)
    controls = await _controls(page, fields, values, tool)
    sections = sections_of(controls)
    shown = [
        control for section in sections for control in section.controls if control.kind != "hidden"
    ]
    # A form that was opened for one gateway or satellite begins after it.
    wanted = (c for c in shown if not (c.value and c.name in ("gateway", "satellites")))
    missing = (control for control in shown if control.required and not control.value)
    page.state(FormState).fields = fields
    page.dialog(
        "form.html",
        tool=tool,
        sections=sections,
        focus=focus or next((control.name for control in (missing if reading else wanted)), ""),
        reading=reading,
        has_times=any(control.is_time for control in controls),
        follows=bool(declared and (declared.present or declared.group == "Analyses")),
        **wording,
    )


@action
async def submit_form(page: Page, tool: str, values: dict[str, str]) -> None:
    """Run a tool with its form's values, and then run again any step that asked for them."""
    offered_by = page.state(FormState).offered_by

    async def work() -> None:
        arguments = sent_by_form(page, page.workbench.tool(tool), values)
        try:
            await run_and_download(page, tool, arguments)
        except AmbiguousColumnsError as ambiguity:
            ask_for_columns(page, ambiguity, tool, arguments)
            raise
        page.in_background(ask_again(page, offered_by, tool))

    await submit(page, work(), page.state(FormState).fields, values)


def sent_by_form(page: Page, tool: Tool, typed: Mapping[str, str]) -> dict[str, Any]:
    """Return a sent form's arguments, without those that the form filled in itself."""
    start = page.state(FormState).filled_in.get(tool.name, {})
    return read_form(page.workbench, tool, typed, start)


async def submit(
    page: Page,
    work: Coroutine[Any, Any, Any],
    fields: Sequence[Field] = (),
    typed: Mapping[str, str] | None = None,
) -> None:
    """Start a form's work and close the form, unless a quick refusal can be shown in it."""
    entries = page.chat.transcript.entries
    before = entries[-1].id if entries else 0
    task = page.in_background(work)
    await asyncio.wait([task], timeout=_REFUSALS_WITHIN_S)
    error = task.exception() if task.done() and not task.cancelled() else None
    # A question has offers, which the transcript shows and a form cannot.
    if isinstance(error, InputError) and not (
        isinstance(error, MissingInputError) and error.offers
    ):
        page.chat.transcript.keep(
            lambda e: e.id <= before or getattr(e, "message", "") != str(error)
        )
        page.screen.send("formError", placed(str(error), fields, typed or {}))
    else:
        page.close_dialog()


def ask_for_columns(
    page: Page,
    ambiguity: AmbiguousColumnsError,
    tool: str,
    arguments: dict[str, Any],
    filename: str = "",
) -> None:
    """Ask which columns of a list are meant, and hold the call until that is answered."""
    page.state(FormState).ambiguous_call = tool, arguments, filename
    page.dialog("columns.html", name=filename or "this list", ambiguity=ambiguity)


@action
async def choose_columns(page: Page, values: dict[str, str]) -> None:
    tool, arguments, filename = page.state(FormState).ambiguous_call
    await submit(page, page.run(tool, arguments | {"columns": values}, filename=filename))
