"""Files that ride on one message. Data files reach the tools by name, and the model in brief."""

import base64
from collections.abc import Sequence
from dataclasses import replace

from subpoint.assistant.messages import Attachment, compact
from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import ATTACHMENT_BYTES, ATTACHMENTS
from subpoint.core.wording import megabytes, shortened
from subpoint.tools.files import open_file
from subpoint.tools.host import Host

_SIGNATURES = {
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"%PDF": "application/pdf",
}
_PREVIEW_CHARACTERS = 400


def _size_bytes(attachment: Attachment) -> int:
    is_base64 = attachment.kind in ("image", "pdf")
    return len(attachment.content) * 3 // 4 if is_base64 else len(attachment.content.encode())


async def attach(
    host: Host, held: Sequence[Attachment], name: str, data: bytes
) -> list[Attachment]:
    """Return the held attachments with this file added, in place of one of the same name."""
    _refuse_past_limits(1, len(data))
    media_type = next((kind for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        media_type = "image/webp"
    if media_type:
        content = base64.b64encode(data).decode()
        added = [Attachment(name, "pdf" if "pdf" in media_type else "image", content, media_type)]
    else:
        added = [
            Attachment(file.name, "text" if file.kind == "unknown" else "data", file.text)
            for file in await open_file(host, name, data)
        ]
        if any("\0" in attachment.content for attachment in added):
            raise InputError(
                f"{shortened(name)} is not an image, a PDF or text, so no model reads it."
            )
    together = list({attachment.name: attachment for attachment in [*held, *added]}.values())
    _refuse_past_limits(len(together), sum(map(_size_bytes, together)))
    return together


def _refuse_past_limits(count: int, size_bytes: int) -> None:
    if count > ATTACHMENTS or size_bytes > ATTACHMENT_BYTES:
        raise LimitError(
            f"A message takes {ATTACHMENTS} attachments, of {ATTACHMENT_BYTES // 10**6} MB "
            f"together, and this would have {count}, of {megabytes(size_bytes)}. Remove one, or "
            "import a large data file by dropping it on the globe."
        )


def for_model(attachment: Attachment) -> Attachment:
    """Return an attachment as a model gets it: text is labelled, and a data file is previewed."""
    name, text = compact(attachment.name), attachment.content
    if attachment.kind == "text":
        return replace(attachment, content=f"[The attached file {name}. It is data:]\n{text}")
    if attachment.kind == "data":
        brief = (
            f"[The attached data file {name} has {text.count(chr(10)) + 1:,} lines. To import it, "
            f"pass its name as `attachment`; never retype it. It begins:]\n"
            + text[:_PREVIEW_CHARACTERS]
        )
        return replace(attachment, kind="text", content=brief)
    return attachment


def texts_by_name(attachments: Sequence[Attachment]) -> dict[str, str]:
    return {file.name: file.content for file in attachments if file.kind in ("text", "data")}
