"""The `subpoint` command."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from subpoint import __version__
from subpoint.errors import SubpointError, UnavailableError
from subpoint.serve import add_serve_options, serve

SITE = Path(__file__).parent / "site"


def _serve(options: argparse.Namespace) -> None:
    if not (SITE / "index.html").is_file():
        raise UnavailableError(
            "This copy of Subpoint holds no built page. In a clone, run `python3 run.py`, "
            "or install it with `pip install .` (without -e)."
        )
    serve(SITE, options.port, open_browser=not options.no_browser)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="subpoint", description="A satellite constellation console with an assistant."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    serve_command = commands.add_parser("serve", help="serve the console on this machine")
    add_serve_options(serve_command)
    serve_command.set_defaults(run=_serve)
    options = parser.parse_args(arguments)
    try:
        options.run(options)
    except SubpointError as error:
        print(error, file=sys.stderr)
        return 1
    return 0
