"""Renews requirements/ from pyproject.toml: `python3 -m builder.pins [--keep]`.

With `--keep`, packages are added and removed, and the others stay at their versions.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

from builder.toolchain import development_python
from builder.wheels import PYTHON_VERSION, STAND_IN_PLATFORM, WASM_PLATFORM, download_command
from builder.workspace import REQUIREMENTS, run

_HEADER = "# Written by `python3 -m builder.pins` from pyproject.toml.\n"
_PAGE_GROUPS = ("page-start", "page-later", "page-tests")
# dateutil declares the time zones, but its parser does without them.
_NOT_AT_THE_START = "--no-emit-package=tzdata"


def _resolve(python: Path, *arguments: str) -> str:
    command = ("-m", "uv", "pip", "compile", "--no-header", "--no-annotate", *arguments)
    return run(python, *command, doing="resolve the dependencies")


def _hashed(pin: str) -> str:
    """Add the hash of the one wheel that Pyodide gets to a pin, so that pip can pick no other."""
    platform = STAND_IN_PLATFORM if pin.startswith("markupsafe==") else WASM_PLATFORM
    with tempfile.TemporaryDirectory() as folder:
        run(*download_command(Path(folder), platform), pin, doing=f"find {pin} for Pyodide")
        (wheel,) = Path(folder).iterdir()
        return f"{pin} --hash=sha256:{hashlib.sha256(wheel.read_bytes()).hexdigest()}\n"


def renew(python: Path, *, keep: bool) -> None:
    def kept(*groups: str) -> list[str]:
        return [f"--constraints={REQUIREMENTS / group}.txt" for group in groups if keep]

    everywhere = ("--universal", "--python-version=3.11", "--generate-hashes")
    native = _resolve(python, "pyproject.toml", "--group=dev", *everywhere, *kept("dev"))
    (REQUIREMENTS / "dev.txt").write_text(_HEADER + native)
    # Each group loads on top of those before it, and lists only what it adds.
    pinned: set[str] = set()
    texts = {}
    for count, group in enumerate(_PAGE_GROUPS, 1):
        groups = [f"--group={name}" for name in _PAGE_GROUPS[:count]]
        target = (f"--python-version={PYTHON_VERSION}", "--python-platform=linux")
        left_out = [_NOT_AT_THE_START] if group == "page-start" else []
        added = sorted(
            set(_resolve(python, *groups, *target, *left_out, *kept(*_PAGE_GROUPS)).split())
            - pinned
        )
        texts[group] = _HEADER + "".join(map(_hashed, added))
        pinned.update(added)
    for group, text in texts.items():
        (REQUIREMENTS / f"{group}.txt").write_text(text)


if __name__ == "__main__":
    renew(development_python(), keep="--keep" in sys.argv)
    print("Renewed. Now run: python3 run.py test", file=sys.stderr)
