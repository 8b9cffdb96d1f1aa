"""Names that later releases keep. `public_names.txt` may gain lines and words, and loses none.

Run this file with Python to add to the list the tools and arguments that the reference has.
"""

import inspect
import re
from pathlib import Path

import pytest

from subpoint import api
from subpoint.cli import make_parser
from subpoint.tools.registry import TOOLS
from subpoint.tools.templates import templates

pytestmark = pytest.mark.native
LIST = Path(__file__).with_name("public_names.txt")
REFERENCE = Path(__file__).parents[1] / "docs/tools.md"


def todays_names():
    yield "module subpoint.api", api.__all__
    for name, method in inspect.getmembers(api.Session, inspect.isfunction):
        yield f"method Session.{name}", inspect.signature(method).parameters
    yield "class Result", [*api.Result.model_fields, *dir(api.Result)]
    (commands,) = make_parser()._subparsers._group_actions
    for name, parser in {"subpoint": make_parser(), **commands.choices}.items():
        yield f"command {name}", parser._option_string_actions
    for name, tool in TOOLS.items():
        yield f"tool {name}", tool.arguments.model_fields
    for workflow in templates():
        yield f"workflow {workflow.id}", [each.name for each in workflow.parameters]


def kept_names():
    lines = (line.partition(":") for line in LIST.read_text().splitlines())
    return {owner: names.split() for owner, _, names in lines}


def documented_tools():
    sections = re.findall(r"(?ms)^### (\w+)$(.*?)(?=^#|\Z)", REFERENCE.read_text("utf-8"))
    return {f"tool {name}": re.findall(r"(?m)^- `(\w+)`", text) for name, text in sections}


def test_no_public_name_is_removed_or_renamed():
    today, missing = dict(todays_names()), []
    for owner, names in kept_names().items():
        if owner not in today:
            missing.append(owner)
        else:
            missing += [f"{owner}: {name}" for name in names if name not in today[owner]]
    assert missing == []


def test_every_tool_of_the_reference_is_on_the_list():
    documented = documented_tools()
    assert len(documented) == len(TOOLS)
    assert sorted(documented.keys() - kept_names()) == [], "python tests/test_public_names.py"


if __name__ == "__main__":
    kept = kept_names()
    for owner, names in documented_tools().items():
        kept[owner] = list(dict.fromkeys([*kept.get(owner, ()), *names]))
    LIST.write_text(
        "".join(" ".join([f"{owner}:", *names]) + "\n" for owner, names in kept.items())
    )
