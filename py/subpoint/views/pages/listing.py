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
    """Return as many of a list's artifacts as it shows, by its search and its topic."""
    entries, damaged = await page.workbench.library.listings(kinds, trashed=trashed)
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
        damaged=[] if trashed else damaged,
    )


async def ticked_ids(page: Page, values: Mapping[str, str]) -> list[str]:
    """Return the ticked results and summaries that are still in the library, oldest first."""
    entries, _ = await page.workbench.library.listings(["result", "summary"])
    return [entry.id for entry in reversed(entries) if values.get(entry.id) == "true"]


def mark_open(page: Page, artifact: Artifact) -> None:
    """Note that the operator has an artifact open, so that the assistant's snapshot names it."""
    page.workbench.open_artifact = artifact.kind, artifact.id, artifact.name
