"""What `subpoint run` can run: finding it by name, and listing it."""

from pathlib import Path
from typing import Any

from subpoint.cli.files import naming, read_text
from subpoint.library.records import restore
from subpoint.library.workflow import Parameter, Workflow, WorkflowFile
from subpoint.scene.lookup import unknown_name
from subpoint.tools.registry import TOOLS
from subpoint.tools.templates import template_named, templates
from subpoint.tools.tool import NOTES, Tool


def tools() -> dict[str, Tool]:
    """Return the tools but those for notes, which would last no longer than the command."""
    return {name: tool for name, tool in TOOLS.items() if tool.group != NOTES}


def find(typed: str) -> Tool | Workflow:
    """Return the tool or the built-in workflow of this name, or the workflow in this file."""
    if known := tools().get(typed.replace("-", "_")) or template_named(typed):
        return known
    if Path(typed).suffix:
        with naming(Path(typed)):
            return restore(WorkflowFile, read_text(Path(typed)))
    raise unknown_name(
        "tool or workflow", typed, [*tools(), *(workflow.id for workflow in templates())]
    )


def entry(what: Tool | Workflow) -> dict[str, Any]:
    """Describe a tool or a workflow and its arguments, as `--list --json` prints it."""
    if isinstance(what, Tool):
        usages = {field.name: field.usage for field in what.fields}
        name, group, description = what.name, what.group, what.description
    else:
        usages = {
            parameter.name: f"{parameter.kind}, {_need(parameter)}."
            for parameter in what.parameters
        }
        name, group, description = what.id, "Workflows to start from", what.gist()
    return {"name": name, "group": group, "description": description, "arguments": usages}


def _need(parameter: Parameter) -> str:
    """Say whether a workflow's parameter is required, or what its default is."""
    if parameter.default is None:
        return "required"
    return "optional" if parameter.default == "" else f"default {parameter.default}"


def entries() -> list[dict[str, Any]]:
    return [*map(entry, tools().values()), *map(entry, templates())]


def overview() -> list[str]:
    """Return the lines that list every tool and built-in workflow by group."""
    groups: dict[str, list[str]] = {}
    for listed in entries():
        first_sentence = listed["description"].partition(". ")[0].rstrip(".")
        groups.setdefault(listed["group"], []).append(f"  {listed['name']:26}{first_sentence}")
    lines = [line for group, own in groups.items() for line in (group, *own, "")]
    return [*lines, "`subpoint run WHAT --list` gives the arguments of one."]


def usage(what: Tool | Workflow) -> list[str]:
    """Return the lines that describe a tool or a workflow and each of its arguments."""
    own = entry(what)
    return [own["description"], *(f"  {name:24}{text}" for name, text in own["arguments"].items())]
