"""What CPython lends to the tools."""

import asyncio
import json
import time
import urllib.error
import urllib.request
from importlib import metadata
from pathlib import Path

from subpoint.analysis.declaration import Runtime
from subpoint.core.errors import UnavailableError
from subpoint.core.progress import Progress
from subpoint.documents.vega import Spec
from subpoint.native.solver import solve
from subpoint.radio.climate_maps import MAP_FILES
from subpoint.radio.itur_wheel import PACKAGE
from subpoint.serve import DEFAULT_PORT, SITE
from subpoint.tools.host import SharedFiles

_LAND = SITE / "land.json"


class NativeHost:
    shared_files: SharedFiles | None = None
    site_url = f"http://127.0.0.1:{DEFAULT_PORT}/"

    def wall_s(self) -> float:
        return time.time()

    def runtime(self, progress: Progress) -> Runtime:
        return Runtime(progress, solve)

    async def require(self, *packages: str) -> None:
        """Do nothing, since all these packages are dependencies of the wheel."""

    async def chart_to_svg(self, spec: Spec) -> str:
        import vl_convert

        return vl_convert.vegalite_to_svg(_with_land(spec), allowed_base_urls=[])

    async def chart_to_png(self, spec: Spec) -> bytes:
        import vl_convert

        return vl_convert.vegalite_to_png(_with_land(spec), scale=2, allowed_base_urls=[])

    async def climate_maps(self, progress: Progress) -> dict[str, bytes]:
        return installed_maps()

    async def download(self, url: str) -> tuple[int, bytes]:
        return await asyncio.to_thread(_get, url)


def installed_maps() -> dict[str, bytes]:
    """Return the ITU's maps from the installed `itur`, which is not imported."""
    try:
        package = metadata.distribution(PACKAGE)
        return {name: Path(str(package.locate_file(name))).read_bytes() for name in MAP_FILES}
    except (metadata.PackageNotFoundError, OSError):
        raise UnavailableError(
            "This needs the ITU's maps. In a clone, install them with: pip install '.[itur]'"
        ) from None


def _with_land(spec: Spec) -> Spec:
    """Add the coastlines to a chart. A clone that has not been built has none."""
    land = json.loads(_LAND.read_bytes())["features"] if _LAND.is_file() else []
    return spec | {"datasets": {"land": land}}


def _get(url: str) -> tuple[int, bytes]:
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()
    except OSError as error:
        raise UnavailableError(f"Could not reach {url}: {error}.") from None
