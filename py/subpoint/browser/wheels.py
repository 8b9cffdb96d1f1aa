"""Packages that few visits need, installed from our own site on first use."""

import asyncio
import importlib
import io
import zipfile
from contextlib import suppress

import pyodide_js

from subpoint import gazetteer
from subpoint.browser.bridge import site_url
from subpoint.browser.transport import download
from subpoint.core.errors import SubpointError, UnavailableError

_installed: set[str] = set()
_one_at_a_time = asyncio.Lock()


async def require(*packages: str) -> None:
    """Make packages of requirements/page-later.txt importable. After a failure, call it again."""
    listed = pyodide_js.lockfile.packages.to_py()
    if gazetteer.PACKAGE in packages and not gazetteer.FILE.exists():
        await _fetch_gazetteer()
    for package in [package for package in packages if package != gazetteer.PACKAGE]:
        for name in [*listed[package]["depends"], package]:
            if name not in _installed:
                # Cancelling the caller must not leave half a package behind.
                await asyncio.shield(_install(name, listed[name]["file_name"]))


def for_engines() -> list[str]:
    """List the late packages that analyses use and that are here, which a pool's worker needs."""
    return [*_installed & {"rustworkx"}, *[gazetteer.PACKAGE] * gazetteer.FILE.exists()]


async def _fetch_gazetteer() -> None:
    """Download the gazetteer, from the address that the build leaves in its place."""
    address = gazetteer.FILE.with_suffix(".address").read_text()
    data = b""
    with suppress(SubpointError):
        _, data = await download(site_url() + address)
    if not zipfile.is_zipfile(io.BytesIO(data)):
        raise UnavailableError(
            "Could not load the gazetteer, which is downloaded on first use. Check the connection "
            "and try again, or give coordinates."
        )
    gazetteer.FILE.write_bytes(data)


async def load_micropip() -> None:
    await pyodide_js.loadPackage("micropip", messageCallback=_ignore, errorCallback=_ignore)
    importlib.invalidate_caches()


async def _install(name: str, wheel: str) -> None:
    """Install one late package from our own site, unless it is installed already."""
    async with _one_at_a_time:
        if name in _installed:
            return
        try:
            await load_micropip()
            import micropip

            await micropip.install(f"{site_url()}python/{wheel}", deps=False)
        except Exception as error:
            raise UnavailableError(
                f"Could not load {name}, which is downloaded on first use. "
                "Check the connection and try again."
            ) from error
        _installed.add(name)


def _ignore(message: str) -> None:
    """Drop Pyodide's log of a failed load, since the import that follows raises an error."""
