"""The `subpoint` command."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from subpoint import __version__
from subpoint.cli.terminal import printable
from subpoint.core.errors import SubpointError, UnavailableError
from subpoint.serve import SITE, add_serve_options, serve

REFUSED = 2

_RUN_EXAMPLES = """examples:
  subpoint run find_passes hours=24 --elements fleet.tle --gateways sites.csv --out passes.csv
  subpoint run outage-drill gateway=Svalbard --scenario winter.scenario.json --out report.html
  subpoint run --list
  subpoint run coverage --help
"""


def _serve(options: argparse.Namespace) -> int:
    """Serve the built page until the user stops the command."""
    if not (SITE / "index.html").is_file():
        raise UnavailableError(
            "This copy of Subpoint holds no built page. In a clone, run `python3 run.py`, "
            "or install it with `pip install .` (without -e)."
        )
    serve(SITE, options.port, open_browser=not options.no_browser)
    return 0


class _HelpOrArguments(argparse.Action):
    """The action of the help option, which describes the named tool or else the command."""

    def __call__(
        self, parser: argparse.ArgumentParser, options: argparse.Namespace, *_: object
    ) -> None:
        if not options.name:
            parser.print_help()
            parser.exit()
        options.list = True


def _add_scene_flags(command: argparse.ArgumentParser) -> None:
    """Add the options that set up a command's scene, clock and author."""
    add = command.add_argument
    start = command.add_mutually_exclusive_group().add_argument
    start("--scenario", type=Path, metavar="FILE", help="start from an exported scenario")
    start("--preset", metavar="NAME", help="or from starter, polar_star, broadband or bent_pipe")
    add("--elements", type=Path, action="append", default=[], metavar="FILE", help="TLE or OMM")
    add("--gateways", type=Path, action="append", default=[], metavar="FILE", help="a site list")
    add("--author", metavar="NAME", default="", help="who commits, marks or hands over")
    add("--clock", metavar="TIME", help="default: the scenario's, or the present")
    add(
        "--before",
        action="append",
        default=[],
        metavar="COMMAND",
        help="a slash command to run first",
    )


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="subpoint", description="A satellite constellation console with an assistant."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND", dest="command")
    add_serve_options(commands.add_parser("serve", help="serve the console on this machine"))

    run = commands.add_parser(
        "run",
        help="run a tool or a workflow",
        description="Run a tool or a workflow, and write its table or a report.",
        epilog=_RUN_EXAMPLES,
        add_help=False,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = run.add_argument
    add("name", nargs="?", metavar="WHAT", help="a tool, a workflow template or a workflow file")
    add(
        "values", nargs="*", metavar="NAME=VALUE", help="its arguments; @FILE reads one from a file"
    )
    add("-h", "--help", action=_HelpOrArguments, nargs=0, help="show this, or WHAT's arguments")
    add("--list", action="store_true", help="list the tools and templates, or WHAT's arguments")
    _add_scene_flags(run)
    add("--batch", type=Path, metavar="FILE", help="a CSV of arguments: one run for each row")
    add("--scheduler", metavar="ADDRESS", help="spread a sweep or a batch over a Dask cluster")
    add("--workers", type=int, metavar="N", help="processes for long work; default: one a core")
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help=".csv, .xlsx, .ics or .json: a table; .html or .zip: a report",
    )
    add("--table", metavar="NAME", help="default: the main table")

    mcp = commands.add_parser("mcp", help="serve the tools to your own agent, over stdio")
    _add_scene_flags(mcp)
    mcp.add_argument("--folder", type=Path, help="the one folder that it may read and write")

    verify = commands.add_parser(
        "verify",
        help="compute an exported report again",
        description="Exits with 0 if it is identical or within tolerance, 1 if it is different, "
        f"and {REFUSED} if it cannot be read.",
    )
    verify.add_argument("report", type=Path, metavar="REPORT.html")
    climate = commands.add_parser("climate", help="add each site's climate to a gateway list")
    climate.add_argument("gateways", type=Path, metavar="FILE", help="a site list, with heights")
    climate.add_argument("--out", type=Path, metavar="FILE.csv", help="default: print it")
    for command in (run, verify):
        command.add_argument("--json", action="store_true", help="print the answer as JSON")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command that the arguments name, and return the exit status."""
    parser = make_parser()
    options, rest = parser.parse_known_args(arguments)
    # Values may follow options too, where argparse no longer expects them.
    if rest and (options.command != "run" or any(argument.startswith("--") for argument in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        if options.command == "serve":
            return _serve(options)
        options.values = [*getattr(options, "values", ()), *rest]
        # The engines load only for the commands that need them.
        return int(import_module(f"subpoint.cli.{options.command}").main(options))
    except SubpointError as error:
        if getattr(options, "json", False):
            print(json.dumps({"error": str(error)}))
        print(printable(str(error)), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
