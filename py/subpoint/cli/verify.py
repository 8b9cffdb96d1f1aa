"""`subpoint verify`."""

import argparse
import json
from contextlib import suppress

from subpoint.api import Session
from subpoint.cli.files import read_text
from subpoint.cli.terminal import printable, progress_bar
from subpoint.documents.report_file import refuse_other_exports


def main(options: argparse.Namespace) -> int:
    """Compute a report again and print the verdict. Return 1 if it is different, or else 0."""
    with suppress(OSError), options.report.open("rb") as file:
        refuse_other_exports(file.read(4096))
    with progress_bar() as progress:
        answer = Session(progress=progress).call("verify_report", text=read_text(options.report))
    if options.json:
        print(json.dumps(answer, indent=2))
    else:
        parts = ("corrections", "differences", "tolerated", "notes")
        for line in (answer["message"], *(line for part in parts for line in answer[part])):
            print(printable(line))
    return int(answer["status"] == "different")
