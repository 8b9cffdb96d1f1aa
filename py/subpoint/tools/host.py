"""What differs between the page and CPython."""

from typing import TYPE_CHECKING, Protocol

from subpoint.core.progress import Progress

if TYPE_CHECKING:
    from subpoint.analysis.declaration import Runtime
    from subpoint.documents.vega import Spec


class SharedFiles(Protocol):
    """The files in shared folders to which operations records are tied, by the record's id."""

    async def read(self, record_id: str) -> str | None:
        """Return the file's text, or None if the record is tied to no file."""

    async def write(self, record_id: str, text: str) -> None: ...


class Host(Protocol):
    shared_files: SharedFiles | None
    site_url: str
    """This is the page's address, for links to it."""
    workers: int | None
    """The most workers that one call may use, or None to follow the cores and the memory."""

    def wall_s(self) -> float: ...

    def runtime(self, progress: Progress) -> "Runtime": ...

    async def require(self, *packages: str) -> None:
        """Make packages importable that are loaded on first use."""

    async def chart_to_svg(self, spec: "Spec") -> str: ...

    async def chart_to_png(self, spec: "Spec") -> bytes: ...

    async def climate_maps(self, progress: Progress) -> dict[str, bytes]:
        """Return the files of the ITU's maps from the `itur` package, by their paths in it."""

    async def download(self, url: str) -> tuple[int, bytes]:
        """Make one GET request, which is never repeated, and return its status and body."""
