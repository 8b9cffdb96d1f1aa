"""What the commands show on a terminal."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from subpoint.core.progress import time_left

_BAR = "{percentage:3.0f}% |{bar:30}| {desc}"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Return text that cannot move the cursor, nor stop a console that lacks its letters."""
    encoding = sys.stdout.encoding or "utf-8"
    return _CONTROLS.sub(" ", text).encode(encoding, "replace").decode(encoding)


@contextmanager
def progress_bar() -> Iterator[Callable[[float, str], None] | None]:
    """Yield a callback that draws progress on standard error, or None if that is no terminal."""
    if not sys.stderr.isatty():
        yield None
        return

    from tqdm import tqdm

    with tqdm(total=1, leave=False, bar_format=_BAR) as bar:
        began_s = time.monotonic()

        def show(done: float, label: str) -> None:
            nonlocal began_s
            # One bar serves call after call.
            if done < bar.n / 2:
                began_s = time.monotonic()
            words = printable(label)[:40], time_left(done, time.monotonic() - began_s)
            bar.set_description_str(": ".join(filter(None, words)), refresh=False)
            bar.update(done - bar.n)

        yield show
