"""A searched and paged list of artifacts, as every tab has one."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from subpoint.library.artifact import Artifact, Entry, Kind, matching
from subpoint.library.library import Damage
from subpoint.views.page import Page


@dataclass(frozen=True)
class Shelf:
    name: str
    query: str
    entries: list[Entry]
    matches: int
    total: int
    topics: list[str]
    topic: str
    damaged: list[Damage]


@dataclass
class ListingState:
    ticked: set[str] = field(default_factory=set)
    """The ticked results, which stay ticked through any search."""


async def shelf(
    page: Page, name: str, *kinds: Kind, step: int = 25, trashed: bool = False
) -> Shelf:
    listings = [await page.workbench.library.listing(kind, trashed=trashed) for kind in kinds]
    entries = [entry for listing in listings for entry in listing.entries]
    entries.sort(key=lambda entry: entry.updated_s, reverse=True)
    query, topic = page.filters.get(name, ""), page.filters.get(f"{name}-topic", "")
    found = matching([entry for entry in entries if topic in ("", entry.topic)], query)
    return Shelf(
        name=name,
        query=query,
        entries=found[: page.limit(name, step)],
        matches=len(found),
        total=len(entries),
        topics=sorted({entry.topic for entry in entries}),
        topic=topic,
        damaged=[] if trashed else [damage for listing in listings for damage in listing.damaged],
    )


async def ticked_ids(page: Page, values: Mapping[str, str]) -> list[str]:
    """Return the ticked results and summaries that are still in the library, oldest first."""
    listings = [await page.workbench.library.listing(kind) for kind in ("result", "summary")]
    ticked = [e for listing in listings for e in listing.entries if values.get(e.id) == "true"]
    ticked.sort(key=lambda entry: entry.updated_s, reverse=True)
    return [entry.id for entry in reversed(ticked)]


def mark_open(page: Page, artifact: Artifact) -> None:
    """Note that the operator has an artifact open, so that the assistant's snapshot names it."""
    page.workbench.open_artifact = artifact.kind, artifact.id, artifact.name
