"""Server-sent events, however the network cuts them up."""

import codecs
import re
from collections.abc import AsyncIterator

from subpoint.assistant.messages import Wire
from subpoint.assistant.providers.failures import ProviderError, cut_stream
from subpoint.core.progress import Progress
from subpoint.core.wording import shortened
from subpoint.formats import shallow_json

DONE: Wire = {"type": "[DONE]"}

_LINE_END = re.compile(r"\r\n|\n|\r(?!\Z)")
_MOST_BYTES = 50_000_000


async def _lines(chunks: AsyncIterator[bytes]) -> AsyncIterator[str]:
    """Yield a stream's lines, however its chunks divide them, and then an empty one."""
    decoder = codecs.getincrementaldecoder("utf-8-sig")("replace")
    rest, received = "", 0
    async for chunk in chunks:
        received += len(chunk)
        if received > _MOST_BYTES:
            raise ProviderError("The model's answer ran past 50 MB, and was stopped.")
        *lines, rest = _LINE_END.split(rest + decoder.decode(chunk))
        for line in lines:
            yield line
    yield rest.rstrip("\r")
    yield ""


async def read_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[Wire]:
    """Yield a stream's events. A body that is one JSON object counts as one event."""
    data: list[str] = []
    other: list[str] = []
    progress, any_event = Progress(), False
    async for line in _lines(chunks):
        if line.startswith("data:"):
            data.append(line[5:].strip())
        elif not line and data:
            text, data, any_event = "\n".join(data), [], True
            if text:
                yield DONE if text == "[DONE]" else _parsed(text)
            # A fast server never makes us wait, and a cancel must still get through.
            await progress.advance(0)
        elif not any_event and line and not line.startswith((":", "event:", "id:", "retry:")):
            other.append(line)
    if other and not any_event:
        text = "\n".join(other)
        if not text.lstrip().startswith(("{", "[")):
            raise ProviderError(
                f"The address does not answer as a model's server does: “{shortened(text, 80)}”. "
                "Check it in Settings; it usually ends in /v1."
            )
        yield _parsed(text)


def _parsed(text: str) -> Wire:
    """Read an event's JSON. Text that is not JSON means that the stream was cut."""
    try:
        event = shallow_json.loads(text)
    except ValueError:
        raise cut_stream() from None
    event = event[0] if isinstance(event, list) and event else event
    return event if isinstance(event, dict) else {}
