"""Names that later releases keep. `public_names.txt` may gain lines and words, and loses none."""

import inspect
from pathlib import Path

import pytest

from subpoint import api
from subpoint.cli import make_parser
from subpoint.tools.registry import TOOLS
from subpoint.tools.templates import templates

pytestmark = pytest.mark.native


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


def test_no_public_name_is_removed_or_renamed():
    today, missing = dict(todays_names()), []
    for line in Path(__file__).with_name("public_names.txt").read_text().splitlines():
        owner, _, names = line.partition(":")
        if owner not in today:
            missing.append(owner)
        else:
            missing += [f"{owner}: {name}" for name in names.split() if name not in today[owner]]
    assert missing == []
