"""What other projects made: Pyodide, PyScript, HiGHS, wllama and the late wheels."""

import hashlib
import json
import re
from pathlib import Path

from builder.bytecode import PYODIDE, page_stdlib
from builder.wheels import with_dependencies
from builder.workspace import NODE_MODULES

PYSCRIPT = NODE_MODULES / "@pyscript/core"
HIGHS = NODE_MODULES / "highs"
WLLAMA = NODE_MODULES / "@wllama/wllama"
ATLAS = NODE_MODULES / "world-atlas"

# What core.js loads whatever the page does. The rest is an editor and a terminal.
_PYSCRIPT_MODULES = re.compile(
    r"core\.js|(core|deprecations-manager|donkey|error|py-editor|py-game|py-terminal)-[\w-]{8}\.js"
)


def pyodide_files(late_wheels: dict[str, Path]) -> dict[str, bytes]:
    return {
        # Many hosts serve .mjs with a type that browsers refuse to run.
        "pyodide.asm.js": (PYODIDE / "pyodide.asm.mjs").read_bytes(),
        "pyodide.asm.wasm": (PYODIDE / "pyodide.asm.wasm").read_bytes(),
        "python_stdlib.zip": page_stdlib().read_bytes(),
        "pyodide-lock.json": _lock_file(late_wheels),
    }


def pyscript_files() -> dict[str, bytes]:
    files = sorted((PYSCRIPT / "dist").glob("*.js"))
    return {f.name: f.read_bytes() for f in files if _PYSCRIPT_MODULES.fullmatch(f.name)}


def highs_files() -> dict[str, bytes]:
    return {name: (HIGHS / "build" / name).read_bytes() for name in ("highs.js", "highs.wasm")}


def wllama_files() -> dict[str, bytes]:
    return {
        "wllama.js": (WLLAMA / "esm/index.min.js").read_bytes(),
        "wllama.wasm": (WLLAMA / "esm/wasm/wllama.wasm").read_bytes(),
    }


def _lock_file(wheels: dict[str, Path]) -> bytes:
    """Return a lock file of our late wheels, since Pyodide's own lists those of its CDN."""
    packages = {
        name: {
            "name": name,
            "version": wheel.name.split("-")[1],
            "file_name": wheel.name,
            "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
            "depends": with_dependencies(name, wheels)[:-1],
            "imports": [],
            "install_dir": "site",
            "package_type": "package",
        }
        for name, wheel in wheels.items()
    }
    info = json.loads((PYODIDE / "pyodide-lock.json").read_bytes())["info"]
    return json.dumps({"info": info, "packages": packages}).encode()
