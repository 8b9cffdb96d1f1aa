"""What the commands show on a terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_BAR_WIDTH = 30
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """A name from a file must not move the cursor, nor stop a console that lacks its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return

    def show(done: float, label: str) -> None:
        bar = ("#" * round(_BAR_WIDTH * done)).ljust(_BAR_WIDTH, "-")
        print(f"\r[{bar}] {done:4.0%} {printable(label)[:40]}\x1b[K", end="", file=sys.stderr)

    try:
        yield show
    finally:
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
