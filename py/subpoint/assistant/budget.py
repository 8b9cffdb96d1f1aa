"""How a model's context is shared out."""

from dataclasses import dataclass

from subpoint.core.limits import HISTORY_BYTES, RESULT_SUMMARY_BYTES, SNAPSHOT_BYTES

# Prose takes about 4. Tool results are JSON full of digits, which take fewer.
BYTES_PER_TOKEN = 2.8

_SMALL_TOKENS = 16_384
_DIGITS, _NOT_ASCII = b"0123456789", bytes(range(128, 256))


@dataclass(frozen=True)
class Budget:
    """The room for each part of a request to a model, in bytes of UTF-8 JSON.

    `request` is None where the size of the model's context is not known.
    """

    request: int | None = None
    snapshot: int = SNAPSHOT_BYTES
    result: int = RESULT_SUMMARY_BYTES
    tools: int | None = None
    is_small: bool = False
    """Whether the context is small. Such a model often runs on a laptop, where tokens cost time."""

    @classmethod
    def for_context(cls, tokens: int | None) -> "Budget":
        """Share out a context of `tokens`, less room for the answer. None gives the defaults."""
        if tokens is None:
            return cls()
        request = int((tokens - min(tokens // 8, 8192)) * BYTES_PER_TOKEN)
        return cls(
            request=request,
            snapshot=min(SNAPSHOT_BYTES, max(900, request // 7)),
            result=min(RESULT_SUMMARY_BYTES, max(600, request // 10)),
            tools=request // 3,
            is_small=tokens <= _SMALL_TOKENS,
        )

    def history(self, other_bytes: int = 0) -> int:
        """Return the bytes that are left for history beside the rest of a request."""
        if self.request is None:
            return HISTORY_BYTES
        return max(0, min(HISTORY_BYTES, self.request - other_bytes))


def tokens_at_most(data: bytes) -> int:
    """Return a cautious count of tokens. Many tokenisers spend one on each digit or rare byte."""
    digits = len(data) - len(data.translate(None, _DIGITS))
    not_ascii = len(data) - len(data.translate(None, _NOT_ASCII))
    return int(digits + 0.8 * not_ascii + (len(data) - digits - not_ascii) / 3.4)
