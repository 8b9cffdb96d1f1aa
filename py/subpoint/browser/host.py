"""What the page lends to the tools and the views."""

import time
from typing import TYPE_CHECKING, Any

from subpoint.browser import bridge, wheels
from subpoint.browser.transport import download
from subpoint.core.errors import StorageError, UnavailableError
from subpoint.core.progress import Progress
from subpoint.tools.host import SharedFiles

if TYPE_CHECKING:
    from subpoint.analysis.declaration import Runtime
    from subpoint.documents.vega import Spec


class _SharedFiles:
    async def read(self, record_id: str) -> str | None:
        text: str | None = await self._ask("readSharedFile", record_id)
        return text

    async def write(self, record_id: str, text: str) -> None:
        await self._ask("writeSharedFile", {"id": record_id, "text": text})

    async def _ask(self, name: str, payload: Any) -> Any:
        """Ask the page's handler of shared files, and explain a failure as one of storage."""
        try:
            return await bridge.ask(name, payload)
        except UnavailableError as error:
            raise StorageError(
                f"The shared file cannot be reached. {error} Try again from Bookings, or stop "
                "sharing there."
            ) from None


class BrowserHost:
    def __init__(self) -> None:
        self.shared_files: SharedFiles | None = _SharedFiles()
        self.site_url = bridge.site_url()
        self.workers: int | None = None

    def wall_s(self) -> float:
        return time.time()

    def runtime(self, progress: Progress) -> "Runtime":
        """Return what an analysis runs with in the page: progress, the solver and the workers."""
        from subpoint.analysis.declaration import Runtime
        from subpoint.browser.solver import solve
        from subpoint.browser.workers import CREW, usual_workers
        from subpoint.core.pool import WorkerPool

        return Runtime(progress, solve, pool=WorkerPool(CREW, self.workers or usual_workers()))

    async def require(self, *packages: str) -> None:
        await wheels.require(*packages)

    async def chart_to_svg(self, spec: "Spec") -> str:
        return str(await bridge.ask("chartToSvg", spec))

    async def chart_to_png(self, spec: "Spec") -> bytes:
        return bytes(await bridge.ask("chartToPng", spec))

    async def climate_maps(self, progress: Progress) -> dict[str, bytes]:
        from subpoint.browser.climate_maps import fetch_maps

        return await fetch_maps(progress)

    async def download(self, url: str) -> tuple[int, bytes]:
        return await download(url)


class MainThread:
    """The page as the views reach it, through the bridge."""

    send, ask = staticmethod(bridge.notify), staticmethod(bridge.ask)
