"""What a reader has to say about a file."""

from bisect import insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from subpoint.core.errors import InputError, LimitError
from subpoint.core.limits import FILE_OBJECTS
from subpoint.core.wording import listed, shortened

_WARNINGS_OF_A_KIND = 10
_MOST_UNREAD = 500


@dataclass(frozen=True)
class Rejection:
    """This says why a record was left out, and on which line, counting from 1."""

    line: int
    reason: str


class RecordError(InputError):
    """One record is bad. The rest of the file may still be read."""


def not_read(keys: Sequence[str]) -> list[str]:
    """Return a warning that names the unread keys, or no warning if there are none."""
    quoted = [f"“{shortened(key, 58)}”" for key in keys]
    return [f"Not read: {listed(quoted, len(keys))}."] if keys else []


class Remarks:
    def __init__(self) -> None:
        self.rejected: list[Rejection] = []
        self.repaired = 0
        self.unread: dict[str, None] = {}
        """The keys and columns that were not read, in order."""
        self._warnings: list[str] = []
        self._counts: Counter[str] = Counter()

    def reject(self, line: int, reason: object) -> None:
        if len(self.rejected) == FILE_OBJECTS:
            raise LimitError(f"Over {FILE_OBJECTS:,} records are bad. {self._first_rejections()}")
        insort(self.rejected, Rejection(line, str(reason)), key=lambda rejection: rejection.line)

    @contextmanager
    def rejecting(self, line: int) -> Iterator[None]:
        """Reject the record on this line if the work on it is refused, and carry on."""
        try:
            yield
        except InputError as error:
            self.reject(line, error)

    def leave_unread(self, keys: Iterable[str]) -> None:
        for key in keys:
            self.unread[key if len(self.unread) < _MOST_UNREAD else "further keys"] = None

    def warn(self, kind: str, text: str) -> None:
        """Add a warning. After the first ten of one `kind`, the rest become "12 more <kind>"."""
        self._counts[kind] += 1
        if self._counts[kind] <= _WARNINGS_OF_A_KIND:
            self._warnings.append(text)

    @property
    def warnings(self) -> list[str]:
        """The warnings that were kept, and then a count of the rest of each kind."""
        return self._warnings + [
            f"{count - _WARNINGS_OF_A_KIND:,} more {kind}."
            for kind, count in self._counts.items()
            if count > _WARNINGS_OF_A_KIND
        ]

    @property
    def all_warnings(self) -> list[str]:
        """The warnings, followed by one that names any keys and columns that were not read."""
        return [*self.warnings, *not_read([*self.unread])]

    def nothing_read(self, what: str) -> InputError:
        return InputError(f"No {what} could be read. {self._first_rejections()}".strip())

    def _first_rejections(self) -> str:
        """Say why the first three lines were rejected, and how many more were."""
        sentences = [
            f"Line {rejection.line}: {rejection.reason}" for rejection in self.rejected[:3]
        ]
        if len(self.rejected) > 3:
            sentences.append(f"({len(self.rejected) - 3:,} more were rejected.)")
        return " ".join(sentences)
