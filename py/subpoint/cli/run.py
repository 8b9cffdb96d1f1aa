"""`subpoint run`."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from subpoint.api import Session
from subpoint.cli import runnable
from subpoint.cli.files import naming, read_rows, read_text, write_beside, write_download, writing
from subpoint.cli.terminal import printable, progress_bar
from subpoint.core.errors import InputError
from subpoint.library.artifact import kind_of_id
from subpoint.library.workflow import Workflow
from subpoint.scene.lookup import unknown_name
from subpoint.tools.commands import read_arguments, read_typed, split_command
from subpoint.tools.registry import TOOLS
from subpoint.tools.templates import templates
from subpoint.tools.tool import Tool

Answer = dict[str, Any]

_REJECTIONS_SHOWN = 20
_TABLE_FORMATS = ("csv", "xlsx", "ics", "json")
_REPORT_FORMATS = {"html": "html", "zip": "markdown"}


def main(options: argparse.Namespace) -> int:
    """Run a tool or a workflow, write its files and print its answers, or list what can run."""
    what = runnable.find(options.name) if options.name else None
    if what is None or options.list:
        _print_listing(what, options.json)
        return 0
    _check_out(what, options)
    if options.scheduler and not options.batch and _is_one_job(what):
        print(f"warning: {what.name} runs here, as it is one job.", file=sys.stderr)
    with progress_bar() as progress:
        session = Session(
            author=options.author,
            scheduler=options.scheduler,
            progress=progress,
            workers=options.workers,
        )
        prepared = prepare_scene(session, options, resumes=_operates(what))
        answers = _run(session, what, options)
        for answer in answers:
            if "steps" in answer:
                results = (
                    session.call("read_result", result=result_id) for result_id in _results(answer)
                )
                answer["digests"] = [result["digest"] for result in results]
        if options.out:
            _write_out(session, answers, options)
    for file in (file for answer in answers for file in _exported(answer)):
        file["path"] = file.get("path") or str(write_beside(_folder(options), file))
    print_warnings([*prepared, *answers])
    _print_answers(answers, options)
    return 0


def _run(session: Session, what: Tool | Workflow, options: argparse.Namespace) -> list[Answer]:
    """Run a tool or a workflow once, or once for each row of a batch, and return the answers."""
    given = dict(map(_name_and_value, options.values))
    rows = [given | row for row in read_rows(options.batch)] if options.batch else [given]
    if isinstance(what, Tool):
        typed = [read_typed(what, row) for row in rows]
        if what.name == "export_table" and options.out:
            with writing(options.out):
                return [session.write_table(options.out, **typed[0])]
        if options.batch:
            return session.batch(what.name, typed)
        return [session.call(what.name, **typed[0])]
    name = what.id
    if what not in templates():
        # A scene that the command names is the one that is meant, whatever the file brings.
        if options.scenario or options.preset or options.elements or options.gateways:
            what = what.replace(scene_hash=None)
        name = session.call("import_workflow", text=what.model_dump_json())["id"]
    if options.batch:
        return session.batch(name, rows)
    with writing(folder := _folder(options)):
        return [session.write_workflow(folder, workflow=name, parameters=given)]


def _folder(options: argparse.Namespace) -> Path:
    """Return the folder that gets the files which a workflow exports."""
    return Path(options.out.parent if options.out else "")


def _is_one_job(what: Tool | Workflow) -> bool:
    """Return whether a run cannot be spread. A tool that takes an analysis may be a sweep."""
    if not isinstance(what, Tool) or what.name in ("resilience", "site_gateways"):
        return False
    return "analysis" not in what.arguments.model_fields


def _print_listing(what: Tool | Workflow | None, as_json: bool) -> None:
    """Print the arguments of a tool or a workflow, or with None all that can be run."""
    if as_json:
        print(json.dumps(runnable.entry(what) if what else runnable.entries(), indent=2))
    else:
        print("\n".join(map(printable, runnable.usage(what) if what else runnable.overview())))


def _print_answers(answers: list[Answer], options: argparse.Namespace) -> None:
    """Print the answers as JSON, or as summaries with a word on the output file."""
    if options.json:
        print(json.dumps(answers if options.batch else answers[0], indent=2))
        return
    for number, answer in enumerate(answers, 1):
        message, *rest = _summary(answer)
        for line in (f"Row {number}: {message}" if options.batch else message, *rest):
            print(printable(line))
    if options.out:
        print(printable(f"Wrote {options.out}."))
    elif "filename" in answers[0]:
        print(
            printable(f"No file was written. Add --out {answers[0]['filename']}"), file=sys.stderr
        )


def print_warnings(answers: list[Answer]) -> None:
    for warning in (warning for answer in answers for warning in warnings_of(answer)):
        print(printable(f"warning: {warning}"), file=sys.stderr)


def warnings_of(answer: Answer) -> list[str]:
    """List an answer's warnings, and then its first rejected records."""
    rejected = [
        f"line {record['line']}: {record['reason']}" for record in answer.get("rejected", ())
    ]
    if (more := len(rejected) - _REJECTIONS_SHOWN) > 0:
        rejected[_REJECTIONS_SHOWN:] = [f"{more:,} more records were rejected."]
    return [*answer["warnings"], *rejected]


def _check_out(what: Tool | Workflow, options: argparse.Namespace) -> None:
    """Refuse a bad `--out` before the work, so that a long run is not lost to a slip."""
    if not options.out:
        return
    if not options.out.parent.is_dir():
        raise InputError(f"There is no folder {options.out.parent} to write into.")
    if isinstance(what, Tool) and what.name.startswith("export_"):
        if options.batch:
            raise InputError(
                "--out holds one file, and a batch of exports makes several. Use --json."
            )
        return
    allowed = [*(() if options.batch else _TABLE_FORMATS), *_REPORT_FORMATS]
    if options.out.suffix[1:].lower() not in allowed:
        raise InputError(f"--out must end in one of: .{', .'.join(allowed)}.")


def prepare_scene(session: Session, options: argparse.Namespace, *, resumes: bool) -> list[Answer]:
    """Build the scene that the flags describe. `resumes` takes up its operations record."""
    done = []
    if options.scenario:
        with naming(options.scenario):
            text = read_text(options.scenario)
            done.append(session.call("import_scenario", text=text, load=True))
        if done[0]["has_record"] and resumes:
            session.call("resume_operations", name=done[0]["id"])
            session.call("play_clock", playing=False)
    if options.clock:
        session.call("set_clock", time=options.clock)
    if options.preset:
        session.call("new_scene", preset=options.preset)
    for path in (*options.elements, *options.gateways):
        with naming(path):
            opened = session.open(path)
        done += [
            {"warnings": [f"{path}: {w}" for w in warnings_of(imported)]} for imported in opened
        ]
    for line in options.before:
        name, rest = split_command(line)
        if name not in runnable.tools():
            raise unknown_name("tool", name, runnable.tools())
        done.append(session.call(name, **read_arguments(TOOLS[name], rest)))
    return done


def _operates(what: Tool | Workflow) -> bool:
    """Return whether a run acts on the committed plan, and so must resume operations."""
    names = [what.name] if isinstance(what, Tool) else [step.tool for step in what.steps]
    return not {"commit_plan", "export_bookings", "export_statement"}.isdisjoint(names)


def _name_and_value(typed: str) -> tuple[str, str]:
    """Split a NAME=VALUE argument. A value of @FILE is read from that file."""
    name, equals, value = typed.partition("=")
    if not equals:
        raise InputError(f"Write “{typed}” as NAME=VALUE. --list shows the names.")
    return name, read_text(Path(value[1:])) if value.startswith("@") else value


def _exported(answer: Answer) -> list[Answer]:
    """Return the files that a workflow's steps exported."""
    return list(answer.get("files", ())) if "steps" in answer else []


def _results(answer: Answer) -> list[str]:
    made = answer["results"] if "steps" in answer else [answer.get("id", "")]
    return [made_id for made_id in made if kind_of_id(made_id) == "result"]


def _write_out(session: Session, answers: list[Answer], options: argparse.Namespace) -> None:
    """Write `--out`: the tool's own file, or else a table or a report, as its suffix says."""
    if "filename" in answers[0]:
        file: Answer = {k: answers[0].pop(k) for k in ("text", "base64") if k in answers[0]}
        # A table has been written already, in pieces.
        if file:
            write_download(options.out, file)
        return
    results, suffix = [r for a in answers for r in _results(a)], options.out.suffix[1:].lower()
    if not results:
        raise InputError(f"{options.name} gave no result to write.")
    if suffix in _TABLE_FORMATS:
        with writing(options.out):
            session.write_table(options.out, result=results[-1], table=options.table, format=suffix)
        return
    report = None if options.batch else answers[0].get("report")
    report = report or session.call("create_report", title=options.out.stem, results=results)["id"]
    write_download(
        options.out, session.call("export_report", report=report, format=_REPORT_FORMATS[suffix])
    )


def _summary(answer: Answer) -> list[str]:
    """Return the lines that are printed for an answer: its message, figures and digests."""
    figures = [
        f"  {k}: {v}"
        for k, v in answer.get("summary", {}).items()
        if not isinstance(v, list | dict)
    ]
    digests = answer.get("digests") or filter(None, [answer.get("digest")])
    steps = [f"  {step}" for step in answer.get("steps", ())]
    steps += [f"  Wrote {file['path']}." for file in _exported(answer)]
    return [answer["message"], *steps, *figures, *(f"  digest: {digest}" for digest in digests)]
