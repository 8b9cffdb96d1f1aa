"""`subpoint run`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from subpoint.api import Session
from subpoint.cli.files import read_rows, read_text, write_download
from subpoint.cli.terminal import printable, progress_bar
from subpoint.errors import InputError
from subpoint.library.artifact import kind_of_id
from subpoint.scene.lookup import folded, unknown_name
from subpoint.tools.commands import read_arguments, read_typed, split_command
from subpoint.tools.registry import TOOLS
from subpoint.tools.templates import templates
from subpoint.tools.tool import NOTES, Tool

Answer = dict[str, Any]

_TABLE_FORMATS = ("csv", "xlsx", "ics", "json")
_REPORT_FORMATS = {"html": "html", "zip": "markdown"}


def main(options: argparse.Namespace) -> int:
    if options.list or not options.name:
        print("\n".join(_listing(options.name)))
        return 0
    with progress_bar() as progress:
        session = Session(scheduler=options.scheduler, progress=progress)
        name = _find(session, options.name)
        _check_out(name, options)
        prepared = _prepare(session, options)
        given = dict(map(_name_and_value, options.values))
        rows = [given | row for row in read_rows(options.batch)] if options.batch else [given]
        rows = [read_typed(TOOLS[name], row) for row in rows] if name in TOOLS else rows
        if options.batch:
            answers = session.batch(name, rows)
        elif name in TOOLS:
            answers = [session.call(name, **rows[0])]
        else:
            answers = [session.call("run_workflow", workflow=name, parameters=rows[0])]
        for answer in answers:
            if "steps" in answer:
                answer["digests"] = [
                    session.call("read_result", result=each)["digest"] for each in _results(answer)
                ]
        if options.out:
            write_download(options.out, _export(session, answers, options))
    for answer in (*prepared, *answers):
        rejected = [f"line {each['line']}: {each['reason']}" for each in answer.get("rejected", ())]
        for warning in (*answer["warnings"], *rejected[:20]):
            print(printable(f"warning: {warning}"), file=sys.stderr)
    if options.json:
        print(json.dumps(answers if options.batch else answers[0], indent=2))
    else:
        print("\n".join(printable(line) for answer in answers for line in _summary(answer)))
    return 0


def _tools() -> dict[str, Tool]:
    return {name: tool for name, tool in TOOLS.items() if tool.group != NOTES}


def _listing(name: str | None) -> list[str]:
    if name in _tools():
        fields = TOOLS[name].fields
        return [TOOLS[name].description, *(f"  {field.name:22}{field.usage}" for field in fields)]
    lines = [f"{tool.name:26}{tool.description}" for tool in _tools().values()]
    return lines + [
        f"{each.id:26}Workflow. {each.gist()} Takes: {', '.join(p.name for p in each.parameters)}."
        for each in templates()
        if name in (None, each.id)
    ]


def _find(session: Session, typed: str) -> str:
    """A tool's name, or a workflow's id."""
    if typed.replace("-", "_") in _tools():
        return typed.replace("-", "_")
    for template in templates():
        if folded(typed) in (template.id, folded(template.name)):
            return template.id
    if Path(typed).suffix:
        return str(session.call("import_workflow", text=read_text(Path(typed)))["id"])
    raise unknown_name("tool or workflow", typed, [*_tools(), *(each.id for each in templates())])


def _check_out(name: str, options: argparse.Namespace) -> None:
    """Before the work, so that a long run is not lost to a slip."""
    if not options.out or name.startswith("export_"):
        return
    if not options.out.parent.is_dir():
        raise InputError(f"There is no folder {options.out.parent} to write into.")
    allowed = [*(() if options.batch else _TABLE_FORMATS), *_REPORT_FORMATS]
    if options.out.suffix[1:].lower() not in allowed:
        raise InputError(f"--out must end in one of: .{', .'.join(allowed)}.")


def _prepare(session: Session, options: argparse.Namespace) -> list[Answer]:
    done = []
    if options.scenario:
        done.append(session.call("import_scenario", text=read_text(options.scenario), load=True))
    if options.clock:
        session.call("set_clock", time=options.clock)
    if options.preset:
        session.call("new_scene", preset=options.preset)
    for path in (*options.elements, *options.gateways):
        done += session.open(path)
    for line in options.before:
        name, rest = split_command(line)
        if name not in _tools():
            raise unknown_name("tool", name, _tools())
        done.append(session.call(name, **read_arguments(TOOLS[name], rest)))
    return done


def _name_and_value(typed: str) -> tuple[str, str]:
    name, equals, value = typed.partition("=")
    if not equals:
        raise InputError(f"Write “{typed}” as NAME=VALUE. --list shows the names.")
    return name, read_text(Path(value[1:])) if value.startswith("@") else value


def _results(answer: Answer) -> list[str]:
    made = answer["results"] if "steps" in answer else [answer.get("id", "")]
    return [each for each in made if kind_of_id(each) == "result"]


def _export(session: Session, answers: list[Answer], options: argparse.Namespace) -> Answer:
    if "filename" in answers[0]:
        return {k: answers[0].pop(k) for k in ("text", "base64") if k in answers[0]}
    results, suffix = [r for a in answers for r in _results(a)], options.out.suffix[1:].lower()
    if not results:
        raise InputError(f"{options.name} gave no result to write.")
    if suffix in _TABLE_FORMATS:
        return session.call("export_table", result=results[-1], table=options.table, format=suffix)
    report = None if options.batch else answers[0].get("report")
    report = report or session.call("create_report", title=options.out.stem, results=results)["id"]
    return session.call("export_report", report=report, format=_REPORT_FORMATS[suffix])


def _summary(answer: Answer) -> list[str]:
    figures = [
        f"  {k}: {v}"
        for k, v in answer.get("summary", {}).items()
        if not isinstance(v, list | dict)
    ]
    digests = answer.get("digests") or filter(None, [answer.get("digest")])
    steps = [f"  {step}" for step in answer.get("steps", ())]
    return [answer["message"], *steps, *figures, *(f"  digest: {each}" for each in digests)]
