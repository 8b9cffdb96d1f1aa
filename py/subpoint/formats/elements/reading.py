"""Element sets from text in any of the formats, told from the content."""

import re
from dataclasses import dataclass

import numpy as np

from subpoint.core.errors import LimitError
from subpoint.core.limits import FILE_OBJECTS
from subpoint.core.progress import Progress
from subpoint.formats.elements.omm import encoding_of, is_bookkeeping, omm_records
from subpoint.formats.elements.placeholders import told_apart
from subpoint.formats.elements.record import ElementRecord
from subpoint.formats.elements.tle import tle_records
from subpoint.formats.kinds import refuse_other_kinds
from subpoint.formats.remarks import Rejection, Remarks, not_read
from subpoint.formats.text import is_html, tidied
from subpoint.motion.elements import ELEMENT_DTYPE, ElementSets

_ROW_WITH_TIME = re.compile(r":\d\d:\d\d.*")


@dataclass(frozen=True)
class ElementImport:
    elements: ElementSets
    """This holds the newest set of each object, in order of catalogue number."""
    rejected: list[Rejection]
    warnings: list[str]
    repaired: int
    """The element sets whose spacing was mended."""
    superseded: int
    """Sets that gave way to a newer one for the same object."""
    unread: list[str]
    """The keys and columns that were not read. A warning names those outside the OMM standard."""


async def read_elements(
    text: str, progress: Progress, held: ElementSets | None = None
) -> ElementImport:
    """Read element sets in any format, respecting the stand-in numbers of those `held`."""
    text = tidied(text)
    if is_html(text):
        refuse_other_kinds(text, "elements")
    encoding, remarks = encoding_of(text), Remarks()
    _refuse_past_count(_least_sets(text, encoding))
    lines = text.count("\n") + 1
    records: list[ElementRecord] = []
    source = omm_records(text, encoding, remarks) if encoding else tle_records(text, remarks)
    for count, (line, record) in enumerate(source):
        if record:
            records.append(record)
        if count % 64 == 0:
            _refuse_past_count(len(records))
            await progress.advance(line / lines if lines > 2 else min(1, count * 400 / len(text)))
    _refuse_past_count(len(records))
    if not records:
        refuse_other_kinds(text, "elements", or_unknown=not remarks.rejected)
        raise remarks.nothing_read("element set")

    every = ElementSets(
        np.array([record.row for record in records], ELEMENT_DTYPE),
        tuple(record.name or str(record.row[0]) for record in records),
        tuple(record.designator for record in records),
        decays_s=tuple(record.decay_s for record in records),
    )
    newest = told_apart(every, held or ElementSets.join([]), remarks).newest()
    return ElementImport(
        newest,
        remarks.rejected,
        [*remarks.warnings, *not_read([k for k in remarks.unread if not is_bookkeeping(k)])],
        remarks.repaired,
        len(every) - len(newest),
        [*remarks.unread],
    )


def _least_sets(text: str, encoding: str | None) -> int:
    """Return a quick lower bound on the number of sets in a text, without reading any."""
    if encoding is None:
        return text.count("\n1 ") + text.startswith("1 ")
    if encoding == "csv":
        may_be_over = text.count("\n") > FILE_OBJECTS
        return sum(1 for _ in _ROW_WITH_TIME.finditer(text)) if may_be_over else 0
    return text.count({"xml": "</NORAD_CAT_ID>", "json": '"NORAD_CAT_ID"'}.get(encoding, "\nNORAD"))


def _refuse_past_count(sets: int) -> None:
    if sets > FILE_OBJECTS:
        raise LimitError(
            f"The file holds more than {FILE_OBJECTS:,} element sets, which is the limit. "
            "Split it, or download a smaller group."
        )
