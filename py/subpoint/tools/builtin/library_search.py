"""Searching the library. It reads only entries, so it can answer while the page still loads."""

from subpoint.core.arguments import argument
from subpoint.core.values import Frozen
from subpoint.library.artifact import ID_PREFIXES, Kind, matching
from subpoint.tools.builtin.listing import listed_entries
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome
from subpoint.tools.tool import tool

GROUP = "Library"


class SearchLibrary(Frozen):
    query: str = argument("", synonyms="for, about, mention")
    kind: Kind | None = None
    trashed: bool = argument(
        False, description="Look in the trash instead.", synonyms="trash, deleted"
    )
    limit: int = argument(20, ge=1, le=10_000, synonyms="first, top, row")


@tool(GROUP, "Search library", effect="reads")
async def search_library(context: Context, args: SearchLibrary) -> Outcome:
    """Find captured results and other saved artifacts, newest first.

    Synonyms: search library, find saved, saved work, library, in trash
    Examples: Search the library for Troll
    """
    kinds = [args.kind] if args.kind else list(ID_PREFIXES)
    # A model's summary may quote the notes, which an agent from outside must not reach.
    kinds = [kind for kind in kinds if kind != "summary" or not context.caller.is_agent]
    entries, damaged = await context.library.listings(kinds, trashed=args.trashed)
    return listed_entries(
        matching(entries, args.query), damaged, "artifact", "artifacts", args.limit
    )
