"""Element sets as JSON. A scene names them by hash, so that each is stored only once."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    Field,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)

from subpoint.core.limits import FILE_OBJECTS
from subpoint.core.values import Frozen
from subpoint.motion.elements import ELEMENT_DTYPE, ElementSets
from subpoint.scene.stored_orbits import StoredOrbit, stored_orbit


class Catalogue(Frozen):
    """Element sets as columns in an OMM's units, with epochs in Unix microseconds."""

    id: list[Annotated[int, Field(ge=0, lt=2**31)]] = Field(max_length=FILE_OBJECTS)
    name: list[str]
    designator: list[str]
    epoch_us: list[Annotated[int, Field(gt=-(2**53), lt=2**53)]]
    mean_motion_rev_day: list[float]
    eccentricity: list[float]
    inclination_deg: list[float]
    raan_deg: list[float]
    arg_perigee_deg: list[float]
    mean_anomaly_deg: list[float]
    bstar: list[float]
    mean_motion_dot: list[float]
    mean_motion_ddot: list[float]
    own: list[StoredOrbit | None] = Field(
        [],
        description="Empty, or for each satellite the orbit that holds in place of its elements.",
    )
    decay_s: list[Annotated[float, Field(gt=-4e9, lt=8e9)] | None] = Field(
        [], description="Empty, or for each satellite the Unix time of its recorded re-entry."
    )

    @model_validator(mode="after")
    def _equal_lengths(self) -> Self:
        if any(
            len(column) != len(self.id)
            for key, column in self
            if column or key not in ("own", "decay_s")
        ):
            raise ValueError("the columns of a catalogue differ in length")
        return self

    @classmethod
    def of(cls, elements: ElementSets) -> "Catalogue":
        """Return element sets as columns of plain values, without validating them again."""
        columns = {field: elements.rows[field].tolist() for field in ELEMENT_DTYPE.names or ()}
        return cls.model_construct(
            name=list(elements.names),
            designator=list(elements.designators),
            own=[stored_orbit(orbit) if orbit else None for orbit in elements.own],
            decay_s=list(elements.decays_s),
            **columns,
        )

    def to_elements(self) -> ElementSets:
        rows = np.zeros(len(self.id), ELEMENT_DTYPE)
        for field in ELEMENT_DTYPE.names or ():
            rows[field] = getattr(self, field)
        own = tuple(orbit.to_orbit() if orbit else None for orbit in self.own)
        return ElementSets(rows, tuple(self.name), tuple(self.designator), own, tuple(self.decay_s))


def _by_hash(value: Any, info: ValidationInfo) -> ElementSets:
    """Look up the element sets that a stored scene names by their hash."""
    if isinstance(value, ElementSets):
        return value
    catalogues: dict[str, ElementSets] = (info.context or {}).get("catalogues", {})
    if not isinstance(value, str) or value not in catalogues:
        raise ValueError("its element sets are missing")
    return catalogues[value]


Elements = Annotated[
    ElementSets,
    PlainValidator(_by_hash),
    PlainSerializer(lambda elements: elements.content_hash, return_type=str),
    WithJsonSchema({"type": "string", "description": "A key of `catalogues`."}),
]
