"""Which of the scene's work would be gone after a reload."""

from subpoint.library.library import Library
from subpoint.scene.scene import Scene


class SavedWork:
    def __init__(self, start: Scene) -> None:
        self.names: dict[str, str] = {}
        """These are the scenarios of this visit that are still in the library, by id."""
        self._parts: dict[str, set[object]] = {}
        self.add(start)

    def add(self, scene: Scene, scenario_id: str = "") -> None:
        """Note that a scene can be had again, from that scenario or else as a preset."""
        self._parts.setdefault(scenario_id, set()).update([scene.hash, *_imports(scene)])

    async def follow(self, library: Library) -> None:
        """Take in the renames, deletes and restores of scenarios, whichever tab made them."""
        if self.names or len(self._parts) > 1:
            entries = (await library.listing("scenario")).entries
            known = {*self.names, *self._parts}
            self.names = {entry.id: entry.name for entry in entries if entry.id in known}

    def _recoverable(self) -> set[object]:
        return {part for owner in ("", *self.names) for part in self._parts.get(owner, ())}

    def holds(self, scene: Scene) -> bool:
        return scene.hash in self._recoverable()

    def imports_lost(self, old: Scene, new: Scene | None) -> list[str]:
        """Name the operator's own unsaved assets that `old` has and `new` has not."""
        if new is None:
            return []
        kept_ids = {
            i for constellation in new.constellations for i in constellation.elements.index_of
        }
        kept = {*self._recoverable(), *_imports(new)}
        kept.update(
            constellation.elements.content_hash
            for constellation in old.constellations
            if kept_ids.issuperset(constellation.elements.index_of) and not constellation.synthetic
        )
        return [name for identity, name in _imports(old).items() if identity not in kept]


def _imports(scene: Scene) -> dict[object, str]:
    """Return the names of the assets that the operator has imported, by what identifies each."""
    own: dict[object, str] = {
        constellation.elements.content_hash: constellation.name
        for constellation in scene.constellations
        if not (constellation.preset or constellation.injected)
    }
    return own | {
        (gateway.id, gateway.lat_deg, gateway.lon_deg): gateway.name
        for gateway in scene.gateways
        if not (gateway.preset or gateway.injected)
    }
