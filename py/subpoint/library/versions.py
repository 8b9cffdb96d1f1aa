"""Adds a version to a scenario."""

from subpoint.bookings.record import OperationsRecord
from subpoint.library.artifact import new_id
from subpoint.library.library import Library, Writes
from subpoint.library.operations import record_key, stage_record
from subpoint.library.scenario import SavedState, Scenario
from subpoint.library.upkeep import inventory
from subpoint.scene.scene import Scene

AUTOMATIC_VERSIONS_KEPT = 50
_THINNED_AT = 75


async def stage_version(
    library: Library,
    writes: Writes,
    target: Scenario | str,
    state: SavedState,
    scene: Scene,
    record: OperationsRecord | None,
) -> Scenario:
    """Add a version to a scenario in a transaction. Given a name, it begins a new scenario."""
    state = state.replace(
        record_hash=await stage_record(library, writes, record) if record else "",
        number=None if isinstance(target, str) else target.last_version + 1,
    )
    heads = {"record_id": record.id if record else "", "record_head": record.head if record else ""}
    if isinstance(target, str):
        scenario = Scenario(id=new_id("scenario"), name=target, states=(state,)).replace(**heads)
    else:
        earlier = await _thinned(library, writes, target)
        scenario = target.replace(states=(*earlier, state), **heads)
    await library.stage(writes, scenario, [scene])
    return scenario


async def _thinned(library: Library, writes: Writes, scenario: Scenario) -> list[SavedState]:
    """Return the versions to keep: the operator's own, and the newest of the automatic ones.

    Each holds a fortnight of contacts, so a year of them would take hundreds of megabytes.
    """
    automatic = [number for number, state in scenario.versions.items() if state.is_automatic]
    if len(automatic) < _THINNED_AT:
        return [*scenario.states]
    going = set(automatic[:-AUTOMATIC_VERSIONS_KEPT])
    kept = [state.replace(number=n) for n, state in scenario.versions.items() if n not in going]
    entries, has_damage = await inventory(library)
    others = [entry for entry in entries if entry.id != scenario.id]
    needed = {name for other in others for name in (*other.scene_hashes, *other.record_hashes)}
    needed |= {name for state in kept for name in (state.scene_hash, state.record_hash)}
    # What a damaged record needs is unknown, so then nothing that is shared may go.
    for state in () if has_damage else (scenario.versions[number] for number in going):
        if state.scene_hash not in needed:
            writes.setdefault(f"scene/{state.scene_hash}", None)
        if state.record_hash not in needed:
            writes.setdefault(record_key(state.record_hash), None)
    return kept
