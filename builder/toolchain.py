"""Finds or installs the programs that builds and checks need."""

import importlib.util
import os
import re
import shutil
import sys
import sysconfig
from pathlib import Path

from builder.workspace import (
    NODE_MODULES,
    REQUIREMENTS,
    ROOT,
    BuildError,
    announce,
    cached,
    digest,
    lock,
    run,
)

NODE_MAJOR = 20
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)


def node() -> str:
    """Return the Node.js program, after installing the packages of package-lock.json."""
    program, npm = shutil.which("node"), shutil.which("npm")
    if not program or not npm:
        raise BuildError(
            f"Building Subpoint needs Node.js {NODE_MAJOR} or newer with npm, and "
            f"{'npm' if program else 'node'} is not on the PATH. Install them from "
            "https://nodejs.org or with your package manager, then run this again."
        )
    stamp, wanted = NODE_MODULES / ".installed", digest(ROOT / "package-lock.json")
    with lock("npm"):
        if not stamp.exists() or stamp.read_text() != wanted:
            version = run(program, "--version", doing="run Node.js").strip()
            if int(version.lstrip("v").split(".")[0]) < NODE_MAJOR:
                raise BuildError(f"Node.js {version} is too old: install {NODE_MAJOR} or newer.")
            announce("Installing the npm packages")
            options = ("--ignore-scripts", "--include=dev", "--no-audit", "--no-fund")
            run(npm, "ci", *options, doing="install the npm packages")
            stamp.write_text(wanted)
    return program


def pip() -> list[str | Path]:
    """Return the command for pip, which some systems leave out of their Python."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    return [_python_in(cached("pip", digest(sys.version), _make_venv)), "-m", "pip"]


def development_python() -> Path:
    """Return the Python of .venv, with the pinned packages installed and py/ on its path."""
    venv, pins = ROOT / ".venv", REQUIREMENTS / "dev.txt"
    python, stamp, wanted = _python_in(venv), venv / ".installed", digest(pins, str(ROOT))
    with lock("venv"):
        if not python.exists() or not stamp.exists() or stamp.read_text() != wanted:
            announce("Installing the development packages into .venv")
            if not python.exists():
                _make_venv(venv)
            _install(python, pins)
            packages = sysconfig.get_path("purelib", "venv", {"base": str(venv)})
            Path(packages, "subpoint.pth").write_text(f"{ROOT / 'py'}\n")
            stamp.write_text(wanted)
    return python


def chromium() -> str:
    named = os.environ.get("SUBPOINT_CHROMIUM")
    for candidate in [named] if named else _BROWSERS:
        if found := shutil.which(candidate):
            return found
    raise BuildError(
        f"Browser tests and benchmarks need Chromium or Chrome, and {named or 'neither'} "
        f"{'is not a program' if named else 'was found'}. Install one (on Debian: apt-get install "
        "chromium), or set SUBPOINT_CHROMIUM to its path."
    )


def headless_chromium() -> str:
    """Return Chromium's headless shell, which has less to start, or else Chromium."""
    is_named = "SUBPOINT_CHROMIUM" in os.environ
    return (not is_named and shutil.which("chromium-headless-shell")) or chromium()


def _install(python: Path, pins: Path) -> None:
    """Install the pinned uv with pip, and the rest with uv, which takes a fifth of pip's time."""
    # A pin's hashes follow it on indented lines.
    [uv_pin] = re.findall(r"^uv==.*\n(?: .*\n)*", pins.read_text(), re.MULTILINE)
    uv_pins = python.with_name("uv.txt")
    uv_pins.write_text(uv_pin)
    run(python, "-m", "pip", "install", "--requirement", uv_pins, doing="install uv")
    install = ("-m", "uv", "pip", "install", "--python", python, "--requirements", pins)
    run(python, *install, doing="fill .venv")


def _python_in(venv: Path) -> Path:
    return venv / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def _make_venv(folder: Path) -> None:
    run(sys.executable, "-m", "venv", folder, doing="make a virtual environment")
