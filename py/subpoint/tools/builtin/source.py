"""The text of a file, given outright or as an attachment's name."""

import re
from collections.abc import Sequence

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Validated
from subpoint.formats.remarks import Rejection
from subpoint.formats.text import refuse_past_size
from subpoint.scene.lookup import unknown_name
from subpoint.tools.context import Context

# This is UTF-8's byte order mark, or the zeros of UTF-16, read one byte at a time.
_MISDECODED = re.compile(r"ï»¿|.{0,3}([ -~]\0){4}")


class Source(Validated):
    """The arguments that give a file's text.

    It is not a `Frozen`, whose method `replace` would clash with an argument of that name.
    """

    text: str | None = argument(None, description="The file's content.", control="file")
    attachment: str | None = argument(
        None, description="In place of text: an attached file's name.", control="none"
    )

    def content(self, context: Context, *, limited: bool = True) -> str:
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


def with_rejections(message: str, rejected: Sequence[Rejection]) -> str:
    return f"{message} {len(rejected):,} rejected." if rejected else message


def rejection_lines(rejected: Sequence[Rejection]) -> list[str]:
    return [f"Rejected, line {rejection.line}: {rejection.reason}" for rejection in rejected]
