"""Scenes and catalogues, named by their content so that each is kept only once."""

from collections.abc import Iterable
from typing import Any, Literal, Self

from subpoint.library.records import MIGRATIONS, DamagedError, Record, fields_added, restore
from subpoint.motion.elements import ElementSets
from subpoint.scene.catalogue import Catalogue
from subpoint.scene.scene import Scene


class CatalogueRecord(Record):
    format: Literal["subpoint.catalogue"] = "subpoint.catalogue"
    version: int = 3
    columns: Catalogue

    @classmethod
    def of(cls, elements: ElementSets) -> Self:
        return cls(columns=Catalogue.of(elements))


class SceneRecord(Record):
    format: Literal["subpoint.scene"] = "subpoint.scene"
    version: int = 3
    scene: Scene


MIGRATIONS["subpoint.catalogue", 1] = MIGRATIONS["subpoint.scene", 1] = fields_added
MIGRATIONS["subpoint.catalogue", 2] = MIGRATIONS["subpoint.scene", 2] = fields_added


def catalogues_needed(scene_record: dict[str, Any]) -> list[str]:
    try:
        return [str(each["elements"]) for each in scene_record["scene"].get("constellations", ())]
    except (KeyError, TypeError, AttributeError):
        raise DamagedError("Its scene is damaged.") from None


class FileWithScenes(Record):
    """A file that brings the scenes it needs. They are records with versions of their own."""

    scenes: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    catalogues: dict[str, dict[str, Any]] = {}  # noqa: RUF012

    @classmethod
    def carrying(cls, scenes: Iterable[Scene], **fields: Any) -> Self:
        by_hash = {scene.hash: scene for scene in scenes}
        catalogues = {k: v for scene in by_hash.values() for k, v in scene.catalogues.items()}
        return cls(
            scenes={k: SceneRecord(scene=v).model_dump(mode="json") for k, v in by_hash.items()},
            catalogues={k: CatalogueRecord.of(v).model_dump() for k, v in catalogues.items()},
            **fields,
        )

    def open_scenes(self) -> dict[str, Scene]:
        catalogues = {
            key: restore(CatalogueRecord, record).columns.to_elements()
            for key, record in self.catalogues.items()
        }
        return {
            key: restore(SceneRecord, record, catalogues=catalogues).scene
            for key, record in self.scenes.items()
        }
