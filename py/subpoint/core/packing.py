"""Text made small, and safe in a URL's fragment or an HTML page."""

import base64
import zlib

from subpoint.core.errors import DamagedError, LimitError
from subpoint.core.limits import FILE_BYTES


def pack(text: str) -> str:
    return base64.urlsafe_b64encode(zlib.compress(text.encode(), 3)).decode().rstrip("=")


def unpack(packed: str) -> str:
    """Return the text that `pack` compressed, and refuse one that is damaged or too large."""
    unpacker = zlib.decompressobj()
    try:
        data = unpacker.decompress(base64.urlsafe_b64decode(packed + "=="), FILE_BYTES)
        if unpacker.unconsumed_tail:
            raise LimitError(f"It unpacks to more than {FILE_BYTES // 10**6} MB, the limit.")
        if unpacker.eof:
            return data.decode()
    except (ValueError, zlib.error):
        pass
    raise DamagedError("Its data is cut off or altered. Ask for it to be sent again.")
