"""The text of a file, given outright or as an attachment's name."""

from collections.abc import Sequence

from subpoint.core.arguments import argument
from subpoint.core.errors import InputError
from subpoint.core.values import Validated
from subpoint.formats.remarks import Rejection
from subpoint.formats.text import refuse_past_size
from subpoint.scene.lookup import unknown_name
from subpoint.tools.context import Context


class Source(Validated):
    """Not a `Frozen`, whose method `replace` would clash with an argument of that name."""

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
        if text.startswith(("ï»¿", "ÿþ", "þÿ")) or "\0" in text[:4]:
            raise InputError(
                "This text was decoded in the wrong encoding, or is not text. Drop the file on the "
                "page, or read it in its own encoding, which may be UTF-8 or UTF-16."
            )
        return text


def with_rejections(message: str, rejected: Sequence[Rejection]) -> str:
    return f"{message} {len(rejected):,} rejected." if rejected else message


def rejection_lines(rejected: Sequence[Rejection]) -> list[str]:
    return [f"Rejected, line {rejection.line}: {rejection.reason}" for rejection in rejected]
