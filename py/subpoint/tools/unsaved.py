"""Which of the scene's work would be gone after a reload."""

from subpoint.scene.scene import Scene


class SavedWork:
    def __init__(self, start: Scene) -> None:
        self._scene_hashes: set[str] = set()
        self._imports: set[object] = set()
        self.add(start)

    def add(self, scene: Scene) -> None:
        """This scene can be had again: it is a preset, or in the library."""
        self._scene_hashes.add(scene.hash)
        self._imports.update(_imports(scene))

    def holds(self, scene: Scene) -> bool:
        return scene.hash in self._scene_hashes

    def imports_lost(self, old: Scene, new: Scene | None) -> list[str]:
        """Names of the operator's own unsaved assets that `old` has and `new` has not."""
        if new is None:
            return []
        kept_ids = {i for each in new.constellations for i in each.elements.index_of}
        kept = {*self._imports, *_imports(new)}
        kept.update(
            each.elements.content_hash
            for each in old.constellations
            if kept_ids.issuperset(each.elements.index_of) and not each.synthetic
        )
        return [name for identity, name in _imports(old).items() if identity not in kept]


def _imports(scene: Scene) -> dict[object, str]:
    own: dict[object, str] = {
        each.elements.content_hash: each.name
        for each in scene.constellations
        if not (each.preset or each.injected)
    }
    return own | {
        (each.id, each.lat_deg, each.lon_deg): each.name
        for each in scene.gateways
        if not (each.preset or each.injected)
    }
