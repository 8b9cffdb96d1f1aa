"""Takes a colleague's copy of an operations record into the library, without losing either side."""

from subpoint.bookings.archive import descends_from
from subpoint.bookings.merging import record_on_top, scene_on_top
from subpoint.bookings.record import Deed, OperationsRecord
from subpoint.core.errors import Offer
from subpoint.core.wording import shortened
from subpoint.library.library import Writes
from subpoint.library.operations import read_record
from subpoint.library.scenario import SavedState, Scenario
from subpoint.library.versions import stage_version
from subpoint.scene.description import contents
from subpoint.scene.lookup import folded
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.record_keeping import diverged

_ON_IMPORT = [
    Offer("Re-plan on top of the file", "import_scenario", {"if_diverged": "replan"}),
    Offer("Keep the file as a separate scenario", "import_scenario", {"if_diverged": "separate"}),
]


async def take_in(
    context: Context,
    name: str,
    state: SavedState,
    scene: Scene,
    record: OperationsRecord,
    may_merge: bool,
    offers: list[Offer] = _ON_IMPORT,
) -> Scenario | None:
    """Add a file as the next version of the scenario that holds its record, if one does.

    If that scenario has changes that the file lacks, they are put on top of the file, or it stops.
    """
    library = context.library

    async def add(writes: Writes) -> Scenario | None:
        entries = (await library.listing("scenario")).entries
        same = [entry for entry in entries if entry.record_state[0] == record.id]
        if not same:
            return None
        stored = await library.read(
            Scenario, max(same, key=lambda e: folded(e.name) == folded(name)).id
        )
        last = stored.state()
        is_same_state = (last.scene_hash, last.clock) == (scene.hash, state.clock)
        if is_same_state and stored.record_head == record.head:
            return stored
        if descends_from(record, stored.record_head):
            own = state.replace(is_automatic=True)
            return await stage_version(library, writes, stored, own, scene, record)
        mine = await read_record(library, last.record_hash)
        if not may_merge:
            raise diverged(
                f"the saved record “{shortened(stored.name)}”", mine, record, offers, "The file"
            )
        my_scene = await library.scene(last.scene_hash, context.scene)
        if descends_from(mine, record.head):
            return stored
        merged = scene_on_top(scene, my_scene, with_facts=True)
        deed = Deed("change", "Joined two copies.", author=context.workbench.settings.author)
        time_s = max(record.log[-1].time_s, mine.log[-1].time_s)
        joined = record_on_top(record, mine).after(deed, merged.hash, time_s, context.host.wall_s())
        own = state.replace(scene_hash=merged.hash, contents=contents(merged))
        return await stage_version(library, writes, stored, own, merged, joined)

    return await library.transact(add)
