"""A table's columns, compressed without loss and named by their content."""

import base64
import hashlib
import zlib
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from subpoint.core.errors import DamagedError
from subpoint.core.limits import TABLE_ROWS
from subpoint.library.records import Record
from subpoint.results.table import Column, above_least

_SAMPLE_BYTES = 4096
# From here on, a float no longer holds every multiple of its last published digit.
_EXACT_BELOW = 2.0**50


class ColumnRecord(Record):
    """A column that is stored as whole multiples of its last published digit.

    Each row's number, less `low`, is split into byte planes, and each plane is deflated alone: the
    high planes hardly vary, and the lowest is noise that is not worth the time.
    """

    format: Literal["subpoint.column"] = "subpoint.column"
    count: int = Field(ge=0, le=TABLE_ROWS)
    coding: Literal["units", "steps", "bits"] = Field(
        description="Units of the last digit, their differences from the row before, or IEEE 754."
    )
    first: int = Field(0, ge=-(2**63), lt=2**63, description="Where the steps start from.")
    low: int = Field(ge=-(2**63), lt=2**63)
    planes: list[str] = Field(max_length=8, description="Lowest first: zlib, then Base64.")
    missing: str = Field("", description="A bit for each row without a value, coded as a plane.")
    labels: list[str] = Field([], description="What a text column's numbers stand for.")

    @classmethod
    def of(cls, column: Column) -> Self:
        """Encode a column without loss, as deflated byte planes of its units, steps or bits."""
        fields: dict[str, Any] = {"coding": "units", "labels": list(column.labels)}
        values = column.values
        if values.dtype.kind == "f":
            if (is_missing := np.isnan(values)).any():
                fields["missing"] = _deflated(np.packbits(is_missing))
                values = np.where(is_missing, np.nanmin(values, initial=0), values)
            units = replace(column, values=values).units()
            if max(units.max(initial=0), -units.min(initial=0)) < _EXACT_BELOW:
                values = units.astype(np.int64)
            else:
                fields["coding"], values = "bits", values.view(np.int64)
        if column.kind == "time" and fields["coding"] == "units" and len(values):
            # Rows come in order of time, so one time is near the one before.
            fields |= {"coding": "steps", "first": int(values[0])}
            values = np.diff(values, prepend=values[0])
        low, offsets = above_least(values)
        row_bytes = offsets.view(np.uint8).reshape(-1, offsets.itemsize)
        needed = (int(offsets.max(initial=0)).bit_length() + 7) // 8
        planes = [_deflated(row_bytes[:, at]) for at in range(needed)]
        return cls(count=len(values), low=low, planes=planes, **fields)

    def values(self, decimals: int) -> NDArray[Any]:
        """Unpack the values as whole numbers, unless `decimals` or a missing value needs floats."""
        row_bytes = np.zeros((self.count, 8), np.uint8)
        for at, plane in enumerate(self.planes):
            row_bytes[:, at] = _inflated(plane, self.count)
        values: NDArray[Any] = row_bytes.view("<i8")[:, 0] + self.low
        if self.coding == "steps":
            values = np.cumsum(values) + self.first
        if self.coding == "bits":
            values = values.view(np.float64)
        elif decimals or self.missing:
            values = values / 10.0**decimals
        if self.missing:
            bits = np.unpackbits(_inflated(self.missing, (self.count + 7) // 8), count=self.count)
            values[bits.view(np.bool_)] = np.nan
        return values


def content_hash(record_text: str) -> str:
    return hashlib.sha256(record_text.encode()).hexdigest()[:32]


def _deflated(plane: NDArray[np.uint8]) -> str:
    """Return a byte plane as zlib in Base64, uncompressed if a sample of it looks like noise."""
    data = plane.tobytes()
    sample = data[len(data) // 2 :][:_SAMPLE_BYTES]
    is_noise = len(zlib.compress(sample, 1)) > 0.8 * _SAMPLE_BYTES
    packer = zlib.compressobj(0 if is_noise else 1, strategy=zlib.Z_RLE)
    return base64.b64encode(packer.compress(data) + packer.flush()).decode()


def _inflated(text: str, count: int) -> NDArray[np.uint8]:
    """Return the `count` bytes of a plane from zlib in Base64, or raise `DamagedError`."""
    try:
        data = zlib.decompressobj().decompress(base64.b64decode(text), count + 1)
    except (ValueError, zlib.error):
        data = b""
    if len(data) != count:
        raise DamagedError("A column of its table is cut off or altered.")
    return np.frombuffer(data, np.uint8)
