"""The text of a file, given outright or as an attachment's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError, Offer
from subpoint.core.values import Validated
from subpoint.formats.remarks import Rejection
from subpoint.formats.text import refuse_past_size
from subpoint.scene.lookup import unknown_name
from subpoint.scene.scene import Scene
from subpoint.tools.context import Context
from subpoint.tools.outcome import Outcome

# This is UTF-8's byte order mark, or the zeros of UTF-16, read one byte at a time.
_MISDECODED = re.compile(r"ï»¿|.{0,3}([ -~]\0){4}")


COLUMNS = argument(
    None,
    description="Where headers are ambiguous: the header to use for each field.",
    control="none",
)
IN_BASELINE = argument(True, "Part of the baseline", description="Otherwise they are a what-if.")


class Source(Validated):
    """The arguments that give a file's text.

    It is not a `Frozen`, whose method `replace` would clash with an argument of that name.
    """

    text: str | None = argument(None, description="The file's content.", control="file")
    attachment: str | None = argument(
        None, description="In place of text: an attached file's name.", control="none"
    )

    def content(self, context: Context, *, limited: bool = True) -> str:
        """Return the attachment's text or the given text, refusing one that was badly decoded.

        If `limited`, a text over the size limit of a file is refused too.
        """
        attachments = context.caller.attachments
        if self.attachment and self.attachment not in attachments:
            raise unknown_name(
                "attachment on the latest message called", self.attachment, attachments
            )
        text = attachments[self.attachment] if self.attachment else self.text
        if text is None:
            raise InputError("text is required: the content of the file.")
        if limited:
            refuse_past_size(len(text))
        if _MISDECODED.match(text):
            raise InputError(
                "This text was decoded in the wrong encoding, or is UTF-16 that was cut off. Drop "
                "the whole file on the page, or save it as UTF-8."
            )
        return text


class TableSource(Source):
    """The arguments that give a table, whose headers may leave a column in doubt."""

    columns: dict[str, str] | None = COLUMNS


def import_outcome(
    scene: Scene,
    rejected: Sequence[Rejection],
    message: str,
    data: Mapping[str, Any],
    lines: Sequence[str] = (),
    warnings: Sequence[str] = (),
    offers: Sequence[Offer] = (),
) -> Outcome:
    """Return the outcome of an import, with its rejected records counted and listed."""
    message += f" {len(rejected):,} rejected." if rejected else ""
    lines = [*lines, *(f"Rejected, line {bad.line}: {bad.reason}" for bad in rejected)]
    data = {**data, "rejected": [*map(asdict, rejected)]}
    return Outcome(message, data, lines, warnings, offers, scene=scene)
