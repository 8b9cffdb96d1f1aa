"""CelesTrak, within its usage policy: on the operator's word, cached, and never retried."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal
from urllib.parse import urlencode

from subpoint.core.arguments import argument
from subpoint.core.errors import DamagedError, StorageError, SubpointError
from subpoint.core.times import readable
from subpoint.core.values import (
    Frozen,
    Moment,
)
from subpoint.core.wording import shortened
from subpoint.formats.kinds import kind_of
from subpoint.library.records import MIGRATIONS, Record, fields_added, restore
from subpoint.library.store import DOWNLOADS
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

CELESTRAK_URL = "https://celestrak.org/NORAD/elements/gp.php"

# Its data changes no faster, and it blocks addresses that ask again sooner.
_FRESH_FOR = timedelta(hours=2)


class DownloadRefusedError(SubpointError):
    def __init__(self, reason: str, url: str) -> None:
        super().__init__(f"{reason} You can download {url} yourself and drop the file here.")
        self.url = url


class Refusal(Frozen):
    time: Moment
    status: int
    text: str


class CachedDownload(Record):
    """The last good download, or the last answer if none has been good."""

    format: Literal["subpoint.download"] = "subpoint.download"
    version: int = 2
    fetched: Moment
    status: int
    text: str
    refusal: Refusal | None = None
    """A later answer that held no element sets."""

    @property
    def is_good(self) -> bool:
        return self.status == 200 and kind_of(self.text) == "elements"


MIGRATIONS["subpoint.download", 1] = fields_added


class FetchCelestrak(Frozen):
    group: str = argument(
        suggestions=(
            "stations",
            "starlink",
            "oneweb",
            "planet",
            "iridium-NEXT",
            "gps-ops",
            "active",
        ),
        pattern=r"^[A-Za-z0-9_-]{1,40}$",
        description="Such as stations, starlink, oneweb, planet, iridium-NEXT, gps-ops or active; "
        "or one catalogue number.",
    )
    update_only: bool = argument(
        False,
        description="Refresh the scene's satellites, and add none.",
        synonyms="refresh, update",
    )


@tool("Import", "Fetch from CelesTrak", reach="operator")
async def fetch_celestrak(context: Context, args: FetchCelestrak) -> Outcome:
    """Download a group of current element sets from celestrak.org, and import it.

    Synonyms: CelesTrak, fetch, latest TLE, pull, fetch TLE, current TLE, grab TLE
    Examples: Fetch oneweb from CelesTrak
    """
    query = {"CATNR" if args.group.isdecimal() else "GROUP": args.group, "FORMAT": "json"}
    url = f"{CELESTRAK_URL}?{urlencode(query)}"
    download, warnings = await _download(context, args.group.lower(), url)
    if download.status != 200:
        raise DownloadRefusedError(_refused(download.status, download.fetched, download.text), url)
    if refusal := download.refusal:
        reason = _refused(refusal.status, refusal.time, refusal.text)
        warnings.append(f"{reason} The download of {readable(download.fetched)} was used instead.")
    if args.update_only:
        outcome = await context.call("update_fleet", {"text": download.text})
    else:
        arguments = {"text": download.text, "constellation": args.group}
        outcome = await context.call("import_elements", arguments)
    return Outcome(
        outcome.message,
        outcome.data,
        [f"Downloaded {readable(download.fetched)}.", *outcome.lines],
        [*warnings, *outcome.warnings],
        outcome.offers,
    )


def _refused(status: int, time: datetime, text: str) -> str:
    """Say what CelesTrak answered, and when it will next be asked."""
    return (
        f"CelesTrak answered {status} at {readable(time)}: “{shortened(text, 240)}”. As its policy "
        f"asks, Subpoint will not ask again before {readable(time + _FRESH_FOR)}."
    )


async def _download(context: Context, group: str, url: str) -> tuple[CachedDownload, list[str]]:
    """Return a group's elements from the cache or from CelesTrak, with any warnings."""
    store, key = context.library.store, DOWNLOADS + group
    # A double click must not become two requests.
    async with context.workbench.download_turn:
        [row] = await store.get([key])
        cached = None
        with suppress(DamagedError):
            cached = restore(CachedDownload, row.text) if row else None
        asked = cached and (cached.refusal.time if cached.refusal else cached.fetched)
        if cached and asked and abs(context.wall_time - asked) < _FRESH_FOR:
            return cached, []
        try:
            status, body = await context.host.download(url)
        except SubpointError:
            raise DownloadRefusedError(
                "CelesTrak could not be reached: you may be offline, or it may have refused "
                "this browser.",
                url,
            ) from None
        text = body.decode(errors="replace")
        download = CachedDownload(fetched=context.wall_time, status=status, text=text)
        if cached and cached.is_good and not download.is_good:
            refusal = Refusal(time=context.wall_time, status=status, text=shortened(text, 240))
            download = cached.replace(refusal=refusal)
        try:
            await store.commit({key: download.model_dump_json()})
        except StorageError as error:
            return download, [f"The download was not cached. {error}"]
        return download, []
