"""JavaScript and CSS, bundled by esbuild."""

import base64
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from builder.toolchain import node
from builder.workspace import ROOT, cached, digest, run


class Bundle(NamedTuple):
    files: dict[str, bytes]
    entries: dict[Path, str]
    """The name in `files` of each source that was asked for."""
    packages: set[Path]
    """The folders of the npm packages that went in."""


def bundle(page: Sequence[Path], workers: Sequence[Path]) -> Bundle:
    """Bundle the scripts. The page's entries share lazy chunks, and each worker stands alone."""
    job = json.dumps({"page": page, "workers": workers}, default=str)
    script = ROOT / "builder/node/bundle.mjs"
    made = json.loads(run(node(), script, stdin=job, doing="bundle the scripts and styles"))
    return Bundle(
        {name: base64.b64decode(content) for name, content in made["files"].items()},
        {Path(source): name for source, name in made["entries"].items()},
        set(map(Path, made["packages"])),
    )


def land_files() -> Path:
    """Project the globe's map of the land, which would take half a second at every start."""
    script = ROOT / "builder/node/land.mjs"

    def make(folder: Path) -> None:
        run(node(), script, folder, doing="convert the map")

    return cached("land", digest(script, ROOT / "package-lock.json"), make)
