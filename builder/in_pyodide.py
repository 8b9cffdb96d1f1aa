"""Runs a script or a module on the page's own Python, under Node."""

import zipfile
from collections.abc import Sequence
from pathlib import Path

from builder import node_python
from builder.bytecode import packages_zip, stdlib_zip
from builder.kernels import kernels_zip
from builder.toolchain import node
from builder.wheels import wheels
from builder.workspace import ROOT, SHARED, cached, digest


def job(argv: Sequence[str]) -> str:
    """Describe a run of `argv`, which is a script or `-m` and a module, with its arguments."""
    node()
    mounts = [SHARED]
    if argv[0] != "-m":
        script = Path(argv[0]).resolve()
        mounts.append(script.parent)
        argv = [node_python.inside(script), *argv[1:]]
    return node_python.job(
        argv,
        stdlib=stdlib_zip(),
        mounts=mounts,
        archives=[packages_zip(wheels("page-start").values()), kernels_zip()],
        path=[ROOT / "py", _unpacked("page-later"), _unpacked("page-tests")],
        has_solver=True,
    )


def _unpacked(group: str) -> Path:
    found = wheels(group).values()

    def unpack(folder: Path) -> None:
        for wheel in found:
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(folder)

    return cached(f"{group}-unpacked", digest(*(wheel.name for wheel in found)), unpack)
