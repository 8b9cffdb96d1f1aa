"""What CPython lends to the tools."""

import asyncio
import time
import urllib.error
import urllib.request
from http.client import HTTPException
from importlib import metadata
from pathlib import Path

from subpoint.analysis.declaration import Runtime
from subpoint.core.errors import UnavailableError
from subpoint.core.pool import WorkerPool
from subpoint.core.progress import Progress
from subpoint.documents.vega import Spec
from subpoint.native.charts import drawn
from subpoint.native.solver import solve
from subpoint.native.workers import CREW, usual_workers
from subpoint.radio.climate_maps import MAP_FILES
from subpoint.radio.itur_wheel import PACKAGE
from subpoint.serve import DEFAULT_PORT
from subpoint.tools.host import SharedFiles


class NativeHost:
    shared_files: SharedFiles | None = None
    site_url = f"http://127.0.0.1:{DEFAULT_PORT}/"
    workers: int | None = None

    def wall_s(self) -> float:
        return time.time()

    def runtime(self, progress: Progress) -> Runtime:
        return Runtime(progress, solve, pool=WorkerPool(CREW, self.workers or usual_workers()))

    async def require(self, *packages: str) -> None:
        """Do nothing, since all these packages are dependencies of the wheel."""

    async def chart_to_svg(self, spec: Spec) -> str:
        return (await drawn(spec, "svg")).decode()

    async def chart_to_png(self, spec: Spec) -> bytes:
        return await drawn(spec, "png")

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


def _get(url: str) -> tuple[int, bytes]:
    """Download an address, and return the status and the body even of a refusal."""
    try:
        with urllib.request.urlopen(url, timeout=60) as response:
            return response.status, response.read()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read()
    except (OSError, HTTPException) as error:
        raise UnavailableError(f"Could not reach {url}: {error}.") from None
