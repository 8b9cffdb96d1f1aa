"""What the tools that list and save artifacts have in common."""

from subpoint.core.times import iso
from subpoint.core.wording import counted
from subpoint.library.artifact import Entry, Kind
from subpoint.library.library import Damage
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome


def listed_entries(
    entries: list[Entry], damaged: list[Damage], noun: str, key: str, limit: int | None = None
) -> Outcome:
    """Return an outcome that lists up to `limit` entries under `key`, and warns of damaged ones."""
    shown = entries[:limit]
    rows = [
        {"id": e.id, "kind": e.kind, "name": e.name, "about": e.gist, "updated": iso(e.updated_s)}
        for e in shown
    ]
    return Outcome(
        f"{counted(len(entries), noun)}.",
        {"count": len(entries), key: rows},
        [f"{entry.name}: {entry.gist}" for entry in shown],
        [
            f"{damage.key} cannot be listed, and is kept as it is. {damage.reason}"
            for damage in damaged
        ],
    )


async def list_kind(context: Context, kind: Kind, key: str) -> Outcome:
    return listed_entries(*await context.library.listing(kind), kind, key)


def kept_note(context: Context) -> list[str]:
    if context.library.store.durable:
        return []
    return ["There is no storage here, so this lasts only for the visit. Export it to keep it."]
