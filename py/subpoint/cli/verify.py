"""`subpoint verify`."""

import argparse
import json

from subpoint.api import Session
from subpoint.cli.files import read_text
from subpoint.cli.terminal import printable, progress_bar


def main(options: argparse.Namespace) -> int:
    with progress_bar() as progress:
        answer = Session(progress=progress).call("verify_report", text=read_text(options.report))
    if options.json:
        print(json.dumps(answer, indent=2))
    else:
        for line in (answer["message"], *answer["differences"], *answer["tolerated"]):
            print(printable(line))
    return int(answer["status"] == "different")
