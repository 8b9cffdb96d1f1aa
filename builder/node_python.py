"""Describes a run of Pyodide under Node, for builder/node/python.mjs."""

import json
from collections.abc import Sequence
from pathlib import Path

from builder.toolchain import node
from builder.workspace import ROOT


def command() -> list[str | Path]:
    return [node(), ROOT / "builder/node/python.mjs"]


def inside(path: Path) -> str:
    """Return what Pyodide calls a mounted path, which is the same without any drive letter."""
    return "/" + "/".join(path.parts[1:])


def job(
    argv: Sequence[str],
    *,
    stdlib: Path | None,
    mounts: Sequence[Path] = (),
    archives: Sequence[Path] = (),
    path: Sequence[Path] = (),
    has_solver: bool = False,
) -> str:
    """Describe a run as JSON. The project is always mounted, and is the working directory."""
    folders = {ROOT, *(folder for folder in mounts if folder.is_dir())}
    outermost = sorted(folder for folder in folders if not folders.intersection(folder.parents))
    return json.dumps(
        {
            "argv": argv,
            "stdlib": stdlib and str(stdlib),
            "mounts": [{"outside": str(folder), "inside": inside(folder)} for folder in outermost],
            "archives": [str(archive) for archive in archives],
            "path": [inside(folder) for folder in path],
            "hasSolver": has_solver,
            "cwd": inside(ROOT),
        }
    )
