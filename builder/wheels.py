"""The pinned Python packages that run in Pyodide."""

import re
import zipfile
from pathlib import Path

from builder.toolchain import pip
from builder.workspace import REQUIREMENTS, announce, cached, digest, run

PYTHON_VERSION = "3.14"
WASM_PLATFORM = "pyemscripten_2026_0_wasm32"
# MarkupSafe publishes no pure wheel. We take this platform's, and leave out its compiled part.
STAND_IN_PLATFORM = "manylinux2014_x86_64"

_NOT_SHIPPED = re.compile(
    r"(^|/)tests/|\.(pyi|pxd|pyx|c|h|a|pc|typed)$|-linux-gnu\.so$|\.dist-info/(?!METADATA$)"
    r"|^numpy/(f2py|_pyinstaller|random/_examples|_core/(include|lib))/|^pydantic/(v1/|mypy)"
    r"|^numpy/_core/_(simd|\w+_tests)\.cpython"
)


def download_command(folder: Path, *platforms: str) -> list[str | Path]:
    return [
        *pip(),
        *("download", "--no-deps", "--only-binary=:all:", "--dest", folder),
        f"--python-version={PYTHON_VERSION}",
        *(f"--platform={platform}" for platform in platforms),
    ]


def wheels(group: str) -> dict[str, Path]:
    """Return the wheels of requirements/GROUP.txt by package name, and download them if need be."""
    pins = REQUIREMENTS / f"{group}.txt"

    def download(folder: Path) -> None:
        announce(f"Downloading the wheels of {pins.name}")
        command = download_command(folder, WASM_PLATFORM, STAND_IN_PLATFORM)
        run(*command, "--require-hashes", "-r", pins, doing=f"download the wheels of {pins.name}")

    found = sorted(cached(group, digest(pins), download).glob("*.whl"))
    return {canonical(wheel.name.split("-")[0]): wheel for wheel in found}


def canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def contents(wheel: Path) -> dict[str, bytes]:
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def shipped_contents(wheel: Path) -> dict[str, bytes]:
    """Return a wheel's files, without the tests, headers and stubs that a page never reads."""
    return {name: data for name, data in contents(wheel).items() if not _NOT_SHIPPED.search(name)}


def metadata(wheel: Path) -> str:
    with zipfile.ZipFile(wheel) as archive:
        name = next(name for name in archive.namelist() if name.endswith(".dist-info/METADATA"))
        return archive.read(name).decode()


def with_dependencies(name: str, among: dict[str, Path]) -> list[str]:
    """Return a package and all of `among` that it needs, each after its own needs."""
    lines = re.findall(r"^Requires-Dist: ([\w.-]+)(.*)$", metadata(among[name]), re.MULTILINE)
    needs = [canonical(need) for need, condition in lines if "extra" not in condition]
    below = [found for need in needs if need in among for found in with_dependencies(need, among)]
    return list(dict.fromkeys([*below, name]))
