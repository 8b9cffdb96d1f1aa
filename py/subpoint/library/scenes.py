"""Scenes and catalogues, named by their content so that each is kept only once."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from subpoint.core.errors import DamagedError
from subpoint.library.records import MIGRATIONS, Record, fields_added, restore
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
MIGRATIONS["subpoint.catalogue", 2] = fields_added
_UNPRICED = 3.0
"""Up to version 2, a gateway without prices held this price. A flag marked a real one."""


def _with_empty_prices(record: dict[str, Any]) -> dict[str, Any]:
    """Migrate a scene of version 2, in which a gateway without prices held a stand-in price."""

    def lifted(gateway: dict[str, Any]) -> dict[str, Any]:
        own = {"price_per_min": _UNPRICED, **gateway}
        is_priced = own.pop("is_priced", False) or own.get("price_per_pass")
        has_none = own["price_per_min"] == _UNPRICED and not is_priced
        return own | {"price_per_min": None} if has_none else own

    scene = {"gateways": (), **record["scene"]}
    return record | {"scene": scene | {"gateways": [*map(lifted, scene["gateways"])]}}


MIGRATIONS["subpoint.scene", 2] = _with_empty_prices


def has_hash(scene: Scene, stated: str) -> bool:
    """Return whether this is the scene's hash, today or in the version that stored it."""
    if scene.hash == stated:
        return True
    content = scene.model_dump(mode="json", exclude_defaults=True)
    alike = [g for g in content.get("gateways", ()) if g.get("price_per_min") == _UNPRICED]
    for gateway in alike:
        del gateway["price_per_min"]
    # Beside a price for each pass, the flag was not always set.
    for flagged in ([g for g in alike if not g.get("price_per_pass")], alike):
        for gateway in flagged:
            gateway["is_priced"] = True
        if scene.hash_of(content) == stated:
            return True
    return False


def catalogues_needed(scene_record: dict[str, Any]) -> list[str]:
    """List the hashes of the element sets that a stored scene refers to."""
    try:
        return [
            str(constellation["elements"])
            for constellation in scene_record["scene"].get("constellations", ())
        ]
    except (KeyError, TypeError, AttributeError):
        raise DamagedError("Its scene is damaged.") from None


class FileWithScenes(Record):
    """A file that brings the scenes it needs, as records with versions of their own."""

    scenes: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    catalogues: dict[str, dict[str, Any]] = {}  # noqa: RUF012

    @classmethod
    def carrying(cls, by_hash: Mapping[str, Scene], **fields: Any) -> Self:
        """Make the file with each scene under the hash by which its other parts name it."""
        catalogues = {k: v for scene in by_hash.values() for k, v in scene.catalogues.items()}
        return cls(
            scenes={k: SceneRecord(scene=v).model_dump(mode="json") for k, v in by_hash.items()},
            catalogues={k: CatalogueRecord.of(v).model_dump() for k, v in catalogues.items()},
            **fields,
        )

    def open_scenes(self) -> dict[str, Scene]:
        """Restore the file's scenes with their catalogues, and return them by hash."""
        catalogues = {
            key: restore(CatalogueRecord, record).columns.to_elements()
            for key, record in self.catalogues.items()
        }
        return {
            key: restore(SceneRecord, record, catalogues=catalogues).scene
            for key, record in self.scenes.items()
        }
