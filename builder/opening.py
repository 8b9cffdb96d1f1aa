"""What the build works out for the page's start, by running the console once in Pyodide."""

import json
import re
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from builder import node_python
from builder.bytecode import packages_zip, page_stdlib, zipped
from builder.workspace import CACHE, ROOT, BuildError, announce, cached, digest, files_under, run

_REHEARSAL = ROOT / "builder/rehearsal.py"


@dataclass(frozen=True)
class Opening:
    regions: dict[str, str] = field(default_factory=dict)
    """The starting scene's HTML, by the id of the element that holds it."""
    files: dict[str, bytes] = field(default_factory=dict)
    """The compiled templates and the index of tools, which join the application."""

    def fill(self, html: str) -> str:
        for region, content in self.regions.items():
            if not (empty := re.search(f'<div id="{region}">(?=</div>)', html)):
                raise BuildError(f"The page has no empty element for the region “{region}”.")
            html = html[: empty.end()] + content.strip() + html[empty.end() :]
        return html


def opening(application: dict[str, bytes], wheels: Iterable[Path]) -> Opening:
    packages = packages_zip(wheels)

    def make(folder: Path) -> None:
        announce("Drawing the starting scene")
        with tempfile.TemporaryDirectory(dir=CACHE) as temporary:
            archive = Path(temporary) / "subpoint.zip"
            archive.write_bytes(zipped(application))
            argv = [node_python.inside(_REHEARSAL), node_python.inside(folder)]
            job = node_python.job(argv, stdlib=page_stdlib(), archives=[packages, archive])
            run(*node_python.command(), stdin=job, doing="draw the starting scene")

    key = digest(_REHEARSAL, packages.parent.name, *application, *application.values())
    folder = cached("opening", key, make)
    return Opening(
        json.loads((folder / "regions.json").read_bytes()),
        {name: path.read_bytes() for name, path in files_under(folder / "files").items()},
    )
