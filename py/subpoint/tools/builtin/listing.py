"""What the tools that list and save artifacts have in common."""

from subpoint.library.artifact import Entry, Kind
from subpoint.library.library import Damage
from subpoint.scene.lookup import folded
from subpoint.scene.times import iso
from subpoint.scene.wording import counted
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome


def matching(entries: list[Entry], query: str) -> list[Entry]:
    """Those that hold every word of the query."""
    words = folded(query).split()
    if not words:
        return entries
    texts = (folded(f"{e.name} {e.gist} {e.topic} {e.id}") for e in entries)
    return [e for e, text in zip(entries, texts, strict=True) if all(w in text for w in words)]


def listed_entries(
    entries: list[Entry], damaged: list[Damage], noun: str, key: str, limit: int | None = None
) -> Outcome:
    shown = entries[:limit]
    rows = [
        {"id": e.id, "kind": e.kind, "name": e.name, "about": e.gist, "updated": iso(e.updated)}
        for e in shown
    ]
    return Outcome(
        f"{counted(len(entries), noun)}.",
        {"count": len(entries), key: rows},
        [f"{entry.name}: {entry.gist}" for entry in shown],
        [f"{each.key} cannot be listed, and is kept as it is. {each.reason}" for each in damaged],
    )


async def list_kind(context: Context, kind: Kind, key: str) -> Outcome:
    return listed_entries(*await context.library.listing(kind), kind, key)


def kept_note(context: Context) -> list[str]:
    if context.library.store.durable:
        return []
    return ["There is no storage here, so this lasts only for the visit. Export it to keep it."]
